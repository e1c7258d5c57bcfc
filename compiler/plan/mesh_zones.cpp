#include "compiler/plan/mesh_zones.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "compiler/geo/grid.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/geo/snapping.hpp"
#include "compiler/plan/refinement.hpp"
#include "compiler/source/fit/fitting.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

/// In metres. A wheel then stays in one cell for many ticks, and a ray meets few faces in each.
constexpr double kMeshSpacing = 2;
/// A mesh that would need more pages than this at that spacing starts at a wider one.
constexpr double kMostFirstPages = 4096;
/// These keep a page quick to load, and a cell far below the format's limits.
constexpr size_t kMostPageFaces = 4096, kMostCellFaces = 256;

class MeshZoner {
 public:
  MeshZoner(BuildInput input, std::vector<LevelRect>& out)
      : lattice_(input.lattice),
        margin_(margin_cells(input.settings.surface)),
        finest_(std::max(finest_numbered_level(input),
                         lattice_.level_for(input.settings.min_spacing.value_or(kLeastTolerance)))),
        out_(out) {}

  void add(const Source& mesh, const std::vector<Detail>& details) {
    double area = 0;
    for (const Detail& detail : details) area += detail.box.width() * detail.box.height();
    const double spacing =
        std::max(kMeshSpacing, 2 * std::sqrt(area / kMostFirstPages) / kPageCells);
    const int level =
        std::clamp(lattice_.level_for(spacing), finest_, std::max(finest_, kMaxLevel));
    std::set<uint64_t> keys;
    for (const Detail& detail : details) {
      for_each_in(cells_over(lattice_, level, detail.box).coarsened(kPageShift),
                  [&](int32_t i, int32_t j) {
                    keys.insert(PageKey{level, i, j}.packed());
                  });
    }
    std::vector<MeshFace> faces;
    for (const uint64_t packed : keys) {
      const PageKey key = PageKey::unpack(packed);
      faces.clear();
      mesh.add_faces(lattice_.box(level, key.cells()), faces);
      std::vector<Box> boxes;
      for (const MeshFace& face : faces) {
        if (face.is_stored()) boxes.push_back(box_around(face.corners));
      }
      add_page(key, std::move(boxes));
    }
  }

  /// One zone in each page that the places have, at the spacing that each needs.
  void add_needs(const std::vector<Detail>& needs) {
    std::map<uint64_t, Box> pages;
    for (const Detail& need : needs) {
      const int level =
          std::clamp(lattice_.level_for(need.spacing), finest_, std::max(finest_, kMaxLevel));
      for_each_in(cells_over(lattice_, level, need.box).coarsened(kPageShift),
                  [&](int32_t i, int32_t j) {
                    const PageKey key{level, i, j};
                    Box& all = pages.try_emplace(key.packed(), kNoBox).first->second;
                    all = all.joined(overlap_of(need.box, lattice_.box(level, key.cells())));
                  });
    }
    for (const auto& [packed, box] : pages) request(PageKey::unpack(packed), box);
  }

  /// Keeps the cells over a network no wider than its own spacing. In a wider cell, more roads
  /// could meet than a page has sheets for.
  void add_network(const std::vector<Detail>& details) {
    const int level = std::max(lattice_.level_for(details.front().spacing), finest_);
    for (const Detail& detail : details) {
      if (detail.spacing == details.front().spacing)
        out_.push_back({level, cells_over(lattice_, level, detail.box)});
    }
  }

 private:
  /// `faces` are the boxes around them.
  void add_page(PageKey key, std::vector<Box> faces) {
    const Box page = lattice_.box(key.level, key.cells());
    std::erase_if(faces, [&](const Box& face) { return !face.touches(page); });
    if (faces.empty()) return;
    Box all = kNoBox;
    const CellGrid grid(page, lattice_.spacing(key.level));
    Grid<uint32_t> counts(kPageCells + 1, kPageCells + 1);
    std::array<bool, 4> is_crowded{};
    size_t inside = 0;
    for (const Box& face : faces) {
      all = all.joined(face);
      // Finer cells would not thin out faces that are larger than the page, so only those count
      // whose middle is in it.
      const Point middle{(face.xmin + face.xmax) / 2, (face.ymin + face.ymax) / 2};
      if (!page.contains(middle)) continue;
      ++inside;
      const int i = grid.column_of(middle.x), j = grid.row_of(middle.y);
      const bool is_small = std::max(face.width(), face.height()) < 2 * grid.cell;
      if (is_small && ++counts(i, j) > kMostCellFaces)
        is_crowded[(i < kPageCells / 2 ? 0 : 1) + (j < kPageCells / 2 ? 0 : 2)] = true;
    }
    const bool is_full = inside > kMostPageFaces && key.level > finest_;
    if (!is_full) request(key, overlap_of(all, page));
    for (int quarter = 0; quarter < 4 && key.level > finest_; ++quarter) {
      if (is_full || is_crowded[quarter])
        add_page({key.level - 1, 2 * key.i + quarter % 2, 2 * key.j + quarter / 2}, faces);
    }
  }

  /// A zone gets a margin, which would spill into eight more pages if the zone filled this one.
  void request(PageKey key, const Box& box) {
    const CellRect cells = cells_over(lattice_, key.level, box).clipped(key.cells());
    const CellRect inner = cells.clipped(widened(key.cells(), -margin_, -margin_));
    if (!cells.empty()) out_.push_back({key.level, inner.empty() ? cells : inner});
  }

  const Lattice& lattice_;
  int margin_, finest_;
  std::vector<LevelRect>& out_;
};

}  // namespace

std::vector<LevelRect> mesh_zones(BuildInput input) {
  std::vector<LevelRect> zones;
  MeshZoner zoner(input, zones);
  for (const Source* part : input.source.parts()) {
    const std::vector<Detail> details = part->details();
    if (details.empty()) continue;
    if (details.front().kind == Detail::Kind::network && input.settings.tolerance)
      zoner.add_network(details);
    if (details.front().kind != Detail::Kind::triangles) continue;
    if (input.settings.tolerance || !details.front().requested_spacing) zoner.add(*part, details);
  }
  for (const Joint& joint : input.source.joints()) {
    if (joint.fitting) zoner.add_needs(joint.fitting->needs);
  }
  return zones;
}

}  // namespace underfoot
