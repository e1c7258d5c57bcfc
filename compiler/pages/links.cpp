#include "compiler/pages/links.hpp"

#include <algorithm>
#include <cmath>

namespace underfoot {
namespace {

struct Column {
  const SampleGrid& samples;
  const SampledColumn& sampled;

  SurfacePoint operator[](int layer) const { return samples.spot(sampled, layer); }
};

/// The layers of `column` that `spot` most likely continues into: by gradient, then by height.
std::array<int, 2> likely_layers(const SurfacePoint& spot, const Column& column) {
  const auto gap = [&](int layer) { return std::abs(column[layer].surface.z - spot.surface.z); };
  int by_gradient = 0, by_height = 0;
  for (int layer = 1; layer < column.sampled.count; ++layer) {
    if (mismatch(spot, column[layer]) < mismatch(spot, column[by_gradient])) by_gradient = layer;
    if (gap(layer) < gap(by_height)) by_height = layer;
  }
  return {by_gradient, by_height};
}

/// Whether `source` has the surface of `spot`, rather than lying under or over it.
bool lies_on(const Source& source, const SurfacePoint& spot, double bridged) {
  Columns columns;
  source.sample({&spot.at, 1}, columns);
  return std::any_of(columns[0].begin(), columns[0].end(), [&](const Surface& surface) {
    return std::abs(surface.z - spot.surface.z) <= bridged;
  });
}

/// For each layer of `a`, the layers of `b` that it continues into. There can be two, as where a
/// ramp leaves the ground.
std::array<LayerSet, kMaxSheets> match(const Column& a, const Column& b, double bridged) {
  std::array<LayerSet, kMaxSheets> joined{}, tried{};
  if (a.sampled.count == 0 || b.sampled.count == 0) return joined;
  LayerSet reached = 0;
  const auto join = [&](int p, int q) {
    const auto bit = static_cast<LayerSet>(1U << q);
    if ((tried[p] & bit) != 0) return false;
    tried[p] |= bit;
    if (b.sampled.source != a.sampled.source && !lies_on(*b.sampled.source, a[p], bridged))
      return false;
    if (!is_continuous(*b.sampled.source, a[p], b[q], bridged)) return false;
    joined[p] |= bit;
    reached |= bit;
    return true;
  };
  for (int p = 0; p < a.sampled.count; ++p) {
    for (const int q : likely_layers(a[p], b)) {
      if (join(p, q)) break;
    }
  }
  for (int q = 0; q < b.sampled.count; ++q) {
    if ((reached >> q & 1) != 0) continue;
    for (const int p : likely_layers(b[q], a)) {
      if (join(p, q)) break;
    }
  }
  return joined;
}

/// Writes each layer's matches to slot(layer). Returns whether they are that layer alone.
template <class Slot>
bool link(const Column& a, const Column& b, double bridged, Slot slot) {
  if (a.sampled.count == 1 && b.sampled.count == 1 && mismatch(a[0], b[0]) <= bridged) {
    slot(0) = 1;
    return true;
  }
  const auto joined = match(a, b, bridged);
  bool regular = a.sampled.count == b.sampled.count;
  for (int layer = 0; layer < a.sampled.count; ++layer) {
    slot(layer) = joined[layer];
    regular = regular && joined[layer] == 1U << layer;
  }
  return regular;
}

/// The straight path between the probes of cut cells can leave a deck at a bend of its edge. Joins
/// the surfaces of `a` and of `b`, to its east or north, that are left over and share a corner.
void link_through_corners(const SampledColumn& a, const SampledColumn& b, bool east,
                          std::vector<Links>& links) {
  if (a.shown != Shown::part && b.shown != Shown::part) return;
  const auto side = east ? &Links::east : &Links::north;
  const int across = east ? 1 : 2, along = 3 - across;
  LayerSet reached = 0;
  for (int p = 0; p < a.count; ++p) reached |= links[a.first + p].*side;
  for (int p = 0; p < a.count; ++p) {
    Links& from = links[a.first + p];
    for (int q = 0; q < b.count && from.*side == 0; ++q) {
      const Links& to = links[b.first + q];
      const int shared =
          (from.corners[across] & to.corners[0]) | (from.corners[3] & to.corners[along]);
      if (shared != 0 && (reached >> q & 1) == 0) from.*side = static_cast<LayerSet>(1U << q);
    }
  }
}

}  // namespace

LinkedCells link_cells(const CellSamples& samples, const Mask& cells, double bridged) {
  LinkedCells out{std::vector<Links>(samples.cells.surfaces.size()), Mask(cells.rect())};
  for_each_in(cells, [&](int32_t i, int32_t j) {
    const Column here{samples.cells, samples.cells.grid(i, j)};
    if (here.sampled.count == 0) return;
    Links* const links = &out.links[here.sampled.first];
    bool regular = true;
    for (int corner = 0; corner < 4; ++corner) {
      const Column post{samples.posts, samples.posts.grid(i + corner % 2, j + corner / 2)};
      regular &= post.sampled.source == here.sampled.source;
      regular &= link(here, post, bridged,
                      [&](int layer) -> LayerSet& { return links[layer].corners[corner]; });
    }
    const auto link_cell = [&](int32_t x, int32_t y, LayerSet Links::*side) {
      if (!cells.rect().contains(x, y) || cells(x, y) == 0) return;
      regular &= link(here, {samples.cells, samples.cells.grid(x, y)}, bridged,
                      [&](int layer) -> LayerSet& { return links[layer].*side; });
    };
    link_cell(i + 1, j, &Links::east);
    link_cell(i, j + 1, &Links::north);
    out.regular(i, j) = regular ? 1 : 0;
  });
  for_each_in(cells, [&](int32_t i, int32_t j) {
    if (out.regular(i, j) != 0) return;
    for (const bool east : {true, false}) {
      const int32_t x = east ? i + 1 : i, y = east ? j : j + 1;
      if (!cells.rect().contains(x, y) || cells(x, y) == 0) continue;
      link_through_corners(samples.cells.grid(i, j), samples.cells.grid(x, y), east, out.links);
    }
  });
  return out;
}

}  // namespace underfoot
