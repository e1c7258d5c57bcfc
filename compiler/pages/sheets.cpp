#include "compiler/pages/sheets.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

namespace underfoot {
namespace {

/// A sheet that is being filled.
struct Canvas {
  Sheet sheet;
  PostMask used{};

  Canvas() { sheet.clear(); }
};

/// Places in the list of facets.
using Stretch = std::vector<uint32_t>;

class Packer {
 public:
  Packer(const NodeGraph& graph, std::span<const PageFacet> facets)
      : graph_(graph), facets_(facets) {
    heights_.reserve(graph.nodes.size());
    for (const Node& node : graph.nodes) heights_.push_back(to_height_units(node.z));
  }

  std::vector<Sheet> pack() {
    std::vector<Canvas> canvases(1);
    const bool single = std::all_of(facets_.begin(), facets_.end(), [&](const PageFacet& facet) {
      return try_put(canvases[0], facet);
    });
    if (single) return {canvases[0].sheet};

    canvases.clear();
    for (const Stretch& stretch : stretches()) {
      auto canvas = std::find_if(canvases.begin(), canvases.end(), [&](const Canvas& c) {
        return std::all_of(stretch.begin(), stretch.end(),
                           [&](uint32_t k) { return fits(c, facets_[k]); });
      });
      if (canvas == canvases.end()) canvas = canvases.emplace(canvases.end());
      for (const uint32_t k : stretch) try_put(*canvas, facets_[k]);
      if (canvases.size() > kMaxSheets) break;
    }
    std::vector<Sheet> sheets;
    sheets.reserve(canvases.size());
    for (const Canvas& canvas : canvases) sheets.push_back(canvas.sheet);
    return sheets;
  }

 private:
  /// Calls visit(place in Sheet::posts, height) for each post that a facet reads.
  template <class Visit>
  void for_each_post(const PageFacet& facet, Visit&& visit) const {
    const uint32_t* node =
        &graph_.facet_nodes[graph_.slot(facet.facet, -graph_.apron, -graph_.apron)];
    for_each_in(graph_.reach(), [&](int x, int y) {
      visit(Sheet::post_index(facet.i + x, facet.j + y), heights_[*node++]);
    });
  }

  bool fits(const Canvas& canvas, const PageFacet& facet) const {
    bool free = !canvas.sheet.has(facet.i, facet.j);
    for_each_post(facet, [&](int post, int32_t height) {
      free &= canvas.used[post] == 0 || canvas.sheet.posts[post] == height;
    });
    return free;
  }

  bool try_put(Canvas& canvas, const PageFacet& facet) const {
    if (!fits(canvas, facet)) return false;
    canvas.sheet.cell(facet.i, facet.j) = facet.cell;
    for_each_post(facet, [&](int post, int32_t height) {
      canvas.used[post] = 1;
      canvas.sheet.posts[post] = height;
    });
    return true;
  }

  std::pair<double, uint32_t> rank(uint32_t k) const {
    return {graph_.cells.surfaces[facets_[k].facet].z, k};
  }

  /// Floods from `seed`, lowest first, so that the ground is taken before a ramp can cover it.
  Stretch flood(uint32_t seed, Canvas& canvas) {
    using Ranked = std::pair<double, uint32_t>;
    std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> shore;
    Stretch stretch;
    for (shore.push(rank(seed)); !shore.empty();) {
      const uint32_t k = shore.top().second;
      shore.pop();
      if (!try_put(canvas, facets_[k])) continue;
      met_by_[k] = kTaken;
      stretch.push_back(k);
      const int i = facets_[k].i, j = facets_[k].j;
      for (const auto& [x, y] : {std::pair{i - 1, j}, {i + 1, j}, {i, j - 1}, {i, j + 1}}) {
        for (uint32_t next = by_cell_(x, y).first; next < by_cell_(x, y).second; ++next) {
          if (met_by_[next] == kTaken || met_by_[next] == seed) continue;
          met_by_[next] = seed;
          if (fits(canvas, facets_[next])) shore.push(rank(next));
        }
      }
    }
    return stretch;
  }

  /// Connected sets of facets that each fit one sheet, from the lowest up.
  std::vector<Stretch> stretches() {
    by_cell_ = Grid<std::pair<uint32_t, uint32_t>>({-1, -1, kPageCells + 1, kPageCells + 1});
    for (uint32_t k = 0; k < facets_.size(); ++k) {
      auto& range = by_cell_(facets_[k].i, facets_[k].j);
      range = {range.second == 0 ? k : range.first, k + 1};
    }
    std::vector<uint32_t> seeds(facets_.size());
    std::iota(seeds.begin(), seeds.end(), 0);
    std::sort(seeds.begin(), seeds.end(),
              [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });

    met_by_.assign(facets_.size(), kUnmet);
    std::vector<Stretch> all;
    Canvas canvas;
    for (const uint32_t seed : seeds) {
      if (met_by_[seed] == kTaken) continue;
      all.push_back(flood(seed, canvas));
      for (const uint32_t k : all.back()) {
        canvas.sheet.cell(facets_[k].i, facets_[k].j) = cell::kAbsent;
        for_each_post(facets_[k], [&](int post, int32_t) { canvas.used[post] = 0; });
      }
    }
    return all;
  }

  static constexpr uint32_t kUnmet = UINT32_MAX, kTaken = UINT32_MAX - 1;

  const NodeGraph& graph_;
  std::span<const PageFacet> facets_;
  std::vector<int32_t> heights_;  ///< By node.
  Grid<std::pair<uint32_t, uint32_t>> by_cell_;
  std::vector<uint32_t> met_by_;  ///< By facet: the seed of the last flood that reached it.
};

}  // namespace

std::vector<Sheet> pack_sheets(const NodeGraph& graph, std::span<const PageFacet> facets) {
  return Packer(graph, facets).pack();
}

}  // namespace underfoot
