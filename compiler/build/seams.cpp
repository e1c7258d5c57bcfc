#include "compiler/build/seams.hpp"

#include <algorithm>
#include <array>

#include "compiler/build/limits.hpp"
#include "compiler/layout/zoning.hpp"

namespace underfoot {
namespace {

/// Coarser levels are built in blocks of 8 x 8 cells.
constexpr int kBlockShift = 3;
constexpr size_t kRememberedBlocks = 1024;

/// What a cell's posts, from -apron on, add to a finer post that lies at `t` across the cell.
/// `ratio` is the finer spacing over the cell's. A B-spline's coefficient is f - f'' h^2 / 6, which
/// is what repeated subdivision gives.
std::array<double, 4> weights(int apron, double t, double ratio) {
  const double s = 1 - t;
  if (apron == 0) return {s, t, 0, 0};
  const double bend = ratio * ratio;
  return {(s * s * s - bend * s) / 6, (4 - 6 * t * t + 3 * t * t * t - bend * (3 * t - 2)) / 6,
          (4 - 6 * s * s + 3 * s * s * s - bend * (3 * s - 2)) / 6, (t * t * t - bend * t) / 6};
}

double refine(const Patch& patch, uint32_t facet, Point within, double ratio) {
  const auto across = weights(patch.apron, within.x, ratio);
  const auto along = weights(patch.apron, within.y, ratio);
  double z = 0;
  for_each_in(patch.reach(), [&](int x, int y) {
    z += across[x + patch.apron] * along[y + patch.apron] *
         patch.nodes[patch.node_of(facet, x, y)].z;
  });
  return z;
}

}  // namespace

Patch Seams::settled_patch(const Surroundings& around, const Mask& wanted) {
  Patch patch = make_patch(scene_, around, wanted);
  const Grid<Tie> ties = around.ties(widened(wanted.rect(), patch.apron, 1 + patch.apron));
  const Rounding rounding(plan_.lattice.spacing(around.level()));
  for (Node& node : patch.nodes) {
    check_height(scene_, node.anchor.at, node.z);
    const Tie tie = ties(node.i, node.j);
    const auto tied = tie.level == Tie::kFree ? std::nullopt : blend(around.level(), node, tie);
    // Tied heights stay exact until they are stored, so errors do not add up from level to level.
    node.z = tied ? *tied : rounding.units(node.z) * kHeightUnit;
  }
  return patch;
}

std::optional<double> Seams::blend(int level, const Node& node, Tie tie) {
  std::vector<Candidate> found = candidates(level, node, tie.level);
  while (!found.empty()) {
    const auto nearest =
        std::min_element(found.begin(), found.end(), [&](const Candidate& a, const Candidate& b) {
          return std::abs(a.z - node.z) < std::abs(b.z - node.z);
        });
    if (continues_in(node, *nearest, tie.level)) {
      const double z = nearest->z + (node.z - nearest->z) * tie.distance / kFeatherCells;
      check_height(scene_, node.anchor.at, z);
      return z;
    }
    found.erase(nearest);
  }
  return std::nullopt;
}

void Seams::trim() {
  if (blocks_.size() > kRememberedBlocks) blocks_.clear();
}

const Patch& Seams::block_at(int level, int32_t i, int32_t j) {
  const uint64_t key = PageKey{level, i >> kBlockShift, j >> kBlockShift}.packed();
  if (const auto known = blocks_.find(key); known != blocks_.end()) return known->second;
  constexpr int kLast = (1 << kBlockShift) - 1;
  const CellRect cells = widened(only(i & ~kLast, j & ~kLast), 0, kLast);
  Patch patch = settled_patch(Surroundings(plan_, index_, level, cells), Mask(cells, 1));
  return blocks_.emplace(key, std::move(patch)).first->second;
}

std::vector<Seams::Candidate> Seams::candidates(int level, const Node& node, int coarser) {
  const int shift = coarser - level, apron = apron_of(plan_.surface);
  const double ratio = std::ldexp(1.0, -shift);
  std::vector<Candidate> found;
  const auto gather = [&](int further, bool shown) {
    bool any = false;
    const CellRect near = widened(only(node.i, node.j), 1 + apron + further, apron + further);
    for_each_in(near.coarsened(shift), [&](int32_t i, int32_t j) {
      const Patch& patch = block_at(coarser, i, j);
      const Site& site = patch.cells.grid(i, j);
      if (shown && site.shown == Shown::none) return;
      any = true;
      const Point within{node.i * ratio - i, node.j * ratio - j};
      for (uint32_t facet = site.first; facet < site.first + site.count; ++facet) {
        found.push_back({&patch, &site, facet, refine(patch, facet, within, ratio)});
      }
    });
    return any;
  };
  // Shown cells decide, since a hidden one may lie on another surface. They are carried across the
  // feather where that is a small part of a cell.
  if (!gather(0, true) && !(ratio * kFeatherCells < 0.5 && gather(kFeatherCells, true))) {
    gather(0, false);
  }
  return found;
}

bool Seams::continues_in(const Node& node, const Candidate& candidate, int coarser) const {
  const double bridged = highest_bridged_step(scene_, coarser);
  if (std::abs(candidate.z - node.z) <= bridged) return true;
  const Patch& patch = *candidate.patch;
  const auto reaches = [&](const Spot& spot) {
    return is_continuous(*scene_.surfaces, node.anchor, spot, bridged);
  };
  // Several paths, because a boulder may lie on one.
  bool reached = reaches({candidate.site->at, patch.cells.surfaces[candidate.facet]});
  for (int corner = 0; corner < 4 && !reached; ++corner) {
    reached = reaches(patch.nodes[patch.node_of(candidate.facet, corner % 2, corner / 2)].anchor);
  }
  return reached;
}

}  // namespace underfoot
