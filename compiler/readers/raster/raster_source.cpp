#include "compiler/readers/raster/raster_source.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <array>

#include "compiler/geo/footprint.hpp"
#include "compiler/geo/grid.hpp"
#include "compiler/readers/raster/raster_outline.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

/// Metres within which a point is taken to be on a row or column of posts. A double resolves a
/// nanometre at a UTM northing, and headers round the pixel size.
constexpr double kSnap = 2e-7;
constexpr Surface kBlank;

/// A place along one axis: the cell, and how far through it.
struct Along {
  int cell;
  double part;
};

/// The heights at a cell's corners: (i, j), (i + 1, j), (i, j + 1) and (i + 1, j + 1).
using Corners = std::array<double, 4>;

bool is_whole(const Corners& z) {
  return !std::isnan((z[0] + z[1]) + (z[2] + z[3]));
}

double height_in(const Corners& z, Point part) {
  const double near = z[0] + part.x * (z[1] - z[0]), far = z[2] + part.x * (z[3] - z[2]);
  return near + part.y * (far - near);
}

class RasterSource final : public Source, public Field {
 public:
  RasterSource(HeightGrid heights, std::unique_ptr<GridMap> map, double spacing, uint16_t material)
      : heights_(std::move(heights)),
        store_(*heights_.store),
        map_(std::move(map)),
        posts_{1.0 * heights_.valid.x0, 1.0 * heights_.valid.y0, heights_.valid.x1 - 1.0,
               heights_.valid.y1 - 1.0},
        bounds_(map_->to_database(posts_)),
        spacing_(spacing),
        snap_(std::min(kSnap / spacing, 1e-3)),
        material_(material) {
    map_->cover(bounds_);
  }

  Box bounds() const override { return bounds_; }

  std::vector<Detail> details() const override {
    const Point middle{bounds_.xmin + bounds_.width() / 2, bounds_.ymin + bounds_.height() / 2};
    const GridPoint scale = map_->to_grid(middle);
    const double posts_in_bounds = std::abs(Affine{{}, scale.per_x, scale.per_y}.determinant()) *
                                   bounds_.width() * bounds_.height();
    double posts = 0;
    for (const uint16_t count : heights_.posts) posts += count;
    const double side = std::max(bounds_.width(), bounds_.height());
    if (posts > posts_in_bounds / 2 || side < 4 * kBlockSide * spacing_)
      return {{bounds_, Detail::Kind::grid, spacing_}};
    return corridor(std::max(kBlockSide * spacing_, side / 512));
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    auto& reader = readers_.local();
    const Box reach = bounds_.grown(kSnap);
    const Box posts = posts_.grown(snap_);
    out.clear();
    for (const Point p : points) {
      if (reach.contains(p)) {
        const GridPoint at = map_->to_grid(p);
        if (posts.contains(at.at)) add_surface(at, reader, out);
      }
      out.close_column();
    }
    // A cell is flagged if a filled post has a part in any of it, however coarse the cell is.
    if (out.around != nullptr && has_filled_posts(out.around->box)) {
      out.around->flags_vary = true;
      for (Surface& surface : out.all()) surface.flags = cell::kFilled;
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    const CellRect posts = posts_around(box, 1);
    if (posts.empty()) return;
    std::vector<Point> ends;
    RasterOutline(heights_, readers_.local()).add_rim(widened(posts, 1, 0), ends);
    if (ends.empty()) return;
    map_->to_database(ends);
    const GridPoint scale = map_->to_grid(ends.front());
    const size_t mirrored = Affine{{}, scale.per_x, scale.per_y}.determinant() < 0 ? 1 : 0;
    for (size_t k = 0; k < ends.size(); k += 2)
      out.push_back({ends[k + mirrored], ends[k + 1 - mirrored], true});
  }

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    auto& reader = readers_.local();
    const Box posts = posts_.grown(snap_);
    for (size_t k = 0; k < points.size(); ++k) {
      const Point at = map_->to_grid(points[k]).at;
      heights[k] = posts.contains(at) ? height_in_grid(at, reader) : NAN;
      if (!std::isnan(heights[k])) continue;
      heights[k] = height_past_rim(at, [&](Point p) { return nearest_on_surface(p, reader); });
    }
  }

  bool is_bilinear_on(const Lattice& lattice, int level) const override {
    if (!map_->is_affine()) return false;
    std::array<Point, 1> first{{{posts_.xmin, posts_.ymin}}};
    map_->to_database(first);
    const GridPoint scale = map_->to_grid(first[0]);
    const double spacing = lattice.spacing(level);
    return scale.per_x.y == 0 && scale.per_y.x == 0 &&
           are_lattice_lines(first[0].x, 1 / scale.per_x.x, lattice.origin.x, spacing) &&
           are_lattice_lines(first[0].y, 1 / scale.per_y.y, lattice.origin.y, spacing);
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    const CellRect posts = posts_around(box, map_->is_affine() ? snap_ : 1);
    if (posts.empty() || limit == 0) return;
    const auto count = [&](int64_t step) {
      return ((posts.x1 - posts.x0 + step - 1) / step) * ((posts.y1 - posts.y0 + step - 1) / step);
    };
    int step = 1;
    while (static_cast<size_t>(count(step)) > limit) step += 1 + step / 8;
    std::vector<Point> points;
    for (int j = posts.y0 + (posts.y1 - posts.y0 - 1) % step / 2; j < posts.y1; j += step) {
      for (int i = posts.x0 + (posts.x1 - posts.x0 - 1) % step / 2; i < posts.x1; i += step) {
        points.push_back({1.0 * i, 1.0 * j});
      }
    }
    map_->to_database(points);
    const Box reach = box.grown(kSnap);
    for (const Point p : points) {
      if (!reach.contains(p)) continue;
      out.push_back({std::clamp(p.x, box.xmin, box.xmax), std::clamp(p.y, box.ymin, box.ymax)});
    }
  }

 private:
  /// `c` lies within the snap of the posts, of which `last` is the last.
  Along along(double c, int last) const {
    const int cell = static_cast<int>(c + snap_);
    if (cell >= last) return {last - 1, 1};
    const double part = c - cell;
    return {cell, part <= snap_ ? 0 : part};
  }

  Corners corners_across_blocks(int i, int j, BlockStore::Reader& reader) const {
    return {reader.value(store_, i, j), reader.value(store_, i + 1, j),
            reader.value(store_, i, j + 1), reader.value(store_, i + 1, j + 1)};
  }

  [[gnu::always_inline]] Corners corners(int i, int j, BlockStore::Reader& reader) const {
    if ((i & kLastInBlock) == kLastInBlock || (j & kLastInBlock) == kLastInBlock)
      return corners_across_blocks(i, j, reader);
    const double* z =
        &reader.block(store_, i >> kBlockShift,
                      j >> kBlockShift)[(j & kLastInBlock) * kBlockSide + (i & kLastInBlock)];
    return {z[0], z[1], z[kBlockSide], z[kBlockSide + 1]};
  }

  /// Moves a point on the edge of a cell with a void to a neighbour with none, if there is one.
  bool move_to_whole_cell(Along& u, Along& v, Corners& z, BlockStore::Reader& reader) const {
    for (int back = 1; back < 4; ++back) {
      const bool left = (back & 1) != 0, up = (back & 2) != 0;
      if ((left && (u.part != 0 || u.cell == 0)) || (up && (v.part != 0 || v.cell == 0))) continue;
      z = corners(u.cell - left, v.cell - up, reader);
      if (!is_whole(z)) continue;
      if (left) u = {u.cell - 1, 1};
      if (up) v = {v.cell - 1, 1};
      return true;
    }
    return false;
  }

  /// NaN in a cell that has a void.
  [[gnu::always_inline]] double height_in_grid(Point at, BlockStore::Reader& reader) const {
    const Along u = along(at.x, heights_.valid.x1 - 1), v = along(at.y, heights_.valid.y1 - 1);
    return height_in(corners(u.cell, v.cell, reader), {u.part, v.part});
  }

  Vec3 nearest_on_surface(Point p, BlockStore::Reader& reader) const {
    const std::optional<CellRect> cell = RasterOutline(heights_, reader).cell_near(p);
    if (!cell) return {p.x, p.y, 0};
    const Point at{std::clamp<double>(p.x, cell->x0, cell->x1),
                   std::clamp<double>(p.y, cell->y0, cell->y1)};
    return {at.x, at.y,
            height_in(corners(cell->x0, cell->y0, reader), {at.x - cell->x0, at.y - cell->y0})};
  }

  bool has_filled_posts(const Box& box) const {
    const CellRect posts = heights_.filled > 0 ? posts_around(box, 0.999) : CellRect{};
    bool found = false;
    for_each_in(posts.empty() ? posts : posts.coarsened(kBlockShift), [&](int bx, int by) {
      if (found || heights_.voids.mask(bx, by) == nullptr) return;
      for_each_in(valid_part(bx, by).clipped(posts),
                  [&](int i, int j) { found |= heights_.voids.has(i, j); });
    });
    return found;
  }

  /// Whether a filled post has any part in the height.
  bool is_filled(Along u, Along v) const {
    const int i0 = u.cell + (u.part == 1), i1 = u.cell + (u.part != 0);
    const int j0 = v.cell + (v.part == 1), j1 = v.cell + (v.part != 0);
    const PostSet& filled = heights_.voids;
    return filled.has(i0, j0) || filled.has(i1, j0) || filled.has(i0, j1) || filled.has(i1, j1);
  }

  void add_surface(const GridPoint& at, BlockStore::Reader& reader, Columns& out) const {
    Along u = along(at.at.x, heights_.valid.x1 - 1), v = along(at.at.y, heights_.valid.y1 - 1);
    Corners z = corners(u.cell, v.cell, reader);
    if (!is_whole(z) && !move_to_whole_cell(u, v, z, reader)) return;
    const double rise_near = z[1] - z[0], rise_far = z[3] - z[2];
    const double near = z[0] + u.part * rise_near, far = z[2] + u.part * rise_far;
    const double per_u = rise_near + v.part * (rise_far - rise_near), per_v = far - near;
    // Copying a whole Surface that was just stored in parts stalls the processor.
    out.add(kBlank);
    Surface& surface = out.all().back();
    surface.material = material_;
    surface.field = this;
    surface.z = near + v.part * per_v;
    surface.dzdx = static_cast<float>(per_u * at.per_x.x + per_v * at.per_x.y);
    surface.dzdy = static_cast<float>(per_u * at.per_y.x + per_v * at.per_y.y);
    if (heights_.filled > 0 && is_filled(u, v)) surface.flags = cell::kFilled;
  }

  CellRect valid_part(int bx, int by) const {
    return heights_.valid.clipped(pixels_of_block(bx, by));
  }

  /// The posts within `margin` pixels of `box`.
  CellRect posts_around(const Box& box, double margin) const {
    if (!box.touches(bounds_.grown(kSnap))) return {};
    const int steps = map_->is_affine() ? 1 : 4;
    Box image = kNoBox;
    const Box part = overlap_of(box, bounds_.grown(kSnap));
    for (int j = 0; j <= steps; ++j) {
      for (int i = 0; i <= steps; ++i) {
        const Point p = map_->to_grid({std::lerp(part.xmin, part.xmax, 1.0 * i / steps),
                                       std::lerp(part.ymin, part.ymax, 1.0 * j / steps)})
                            .at;
        image = image.joined({p.x, p.y, p.x, p.y});
      }
    }
    return pixels_around(image, margin).clipped(heights_.valid);
  }

  /// Covers the blocks that have heights, for a raster that is mostly void or lies aslant.
  std::vector<Detail> corridor(double cell) const {
    Footprint footprint(bounds_, cell);
    for (int by = 0; by < store_.blocks_down(); ++by) {
      for (int bx = 0; bx < store_.blocks_across(); ++bx) {
        if (heights_.posts[store_.index(bx, by)] == 0) continue;
        const CellRect part = valid_part(bx, by);
        Hull hull = Hull::of(
            overlap_of({1.0 * part.x0, 1.0 * part.y0, 1.0 * part.x1, 1.0 * part.y1}, posts_));
        map_->to_database(hull.corners);
        footprint.add(
            map_->is_affine() ? hull : Hull::of(overlap_of(hull.box().grown(spacing_), bounds_)));
      }
    }
    return details_in(footprint.boxes(), Detail::Kind::grid, spacing_);
  }

  HeightGrid heights_;
  const BlockStore& store_;
  std::unique_ptr<GridMap> map_;
  Box posts_, bounds_;
  double spacing_, snap_;
  uint16_t material_;
  mutable tbb::enumerable_thread_specific<BlockStore::Reader> readers_;
};

}  // namespace

SourcePtr make_raster_source(HeightGrid heights, std::unique_ptr<GridMap> map, double spacing,
                             uint16_t material) {
  return std::make_shared<RasterSource>(std::move(heights), std::move(map), spacing, material);
}

}  // namespace underfoot
