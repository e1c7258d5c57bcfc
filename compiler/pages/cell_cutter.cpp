#include "compiler/pages/cell_cutter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "compiler/geo/grid.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/pages/piece_probe.hpp"
#include "compiler/pages/pixel_cutter.hpp"
#include "compiler/pages/segments.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

Box box_of_cells(const CellRect& cells) {
  return {1.0 * cells.x0, 1.0 * cells.y0, 1.0 * cells.x1, 1.0 * cells.y1};
}

class CellCutter {
 public:
  CellCutter(BuildInput input, const PageFrame& frame, HeldHeights& stored, int most_depth,
             int pixel_depth)
      : input_(input),
        cover_(input.source.land_cover()),
        frame_(frame),
        least_(std::min(kLeastCut / frame.spacing(), 0.01)),
        most_depth_(most_depth),
        pixel_depth_(pixel_depth),
        probe_(input, frame, stored),
        pixels_(cover_, input.lattice.base_spacing, frame, draft_,
                [this](uint16_t material) { return probed_piece(material); }) {}

  void add(const ZonePart& part) {
    part_ = &part;
    add_block(part.whole_cells(), segments_of(part.lines, frame_, part.cells.grown(2 * least_)));
  }

  Draft finish() {
    for (const auto& [cell, trees] : shared_cells_) draft_.roots[cell] = joined(trees);
    return std::move(draft_);
  }

 private:
  /// The tree of the part of a cell that one zone has.
  struct PartTree {
    Box box;
    CutLink tree;
  };

  Box shown(const CellRect& cells) const { return overlap_of(box_of_cells(cells), part_->cells); }

  void set_tree(int i, int j, CutLink tree) {
    const Box box = shown(only(i, j));
    if (box.width() == 1 && box.height() == 1) {
      draft_.roots[j * kPageCells + i] = tree;
    } else {
      shared_cells_[j * kPageCells + i].push_back({box, tree});
    }
  }

  /// Halves the cells until they are all alike, so that open ground costs one sample.
  void add_block(const CellRect& cells, const Segments& near) {
    const Box box = shown(cells);
    const Segments segments = segments_in(near, box.grown(2 * least_));
    if (cells.area() == 1) return set_tree(cells.x0, cells.y0, tree_of_cell(box, segments));
    if (segments.empty()) {
      probe_.look_at(outline_of(box));
      if (probe_.is_uniform() && !(needs_cover() && pixels_.may_divide(box))) return fill(cells);
    }
    CellRect low = cells, high = cells;
    if (cells.x1 - cells.x0 > cells.y1 - cells.y0) {
      low.x1 = high.x0 = (cells.x0 + cells.x1) / 2;
    } else {
      low.y1 = high.y0 = (cells.y0 + cells.y1) / 2;
    }
    add_block(low, segments);
    add_block(high, segments);
  }

  bool needs_cover() const {
    return cover_.has_layers() &&
           std::ranges::count(probe_.column(), kNoMaterial, &Surface::material) > 0;
  }

  /// Gives every cell the probe's column, with the land cover at its own centre.
  void fill(const CellRect& cells) {
    std::vector<uint16_t> materials(cells.area(), kDefaultMaterial);
    if (needs_cover()) {
      std::vector<Point> centres;
      centres.reserve(materials.size());
      for_each_in(cells, [&](int i, int j) {
        const Box box = shown(only(i, j));
        centres.push_back(
            frame_.in_metres(Point{(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2}));
      });
      cover_.sample(centres, materials);
    }
    size_t next = 0;
    CutLink piece = 0;
    for_each_in(cells, [&](int i, int j) {
      if (next == 0 || materials[next] != materials[next - 1])
        piece = probed_piece(materials[next]);
      ++next;
      set_tree(i, j, piece);
    });
  }

  CutLink tree_of_cell(const Box& box, const Segments& segments) {
    cell_heights_.reset();
    CutLink tree = 0;
    // A cell with too many pieces is cut again, to a depth at which it cannot have them. Land cover
    // gives way first, so that it never costs a height.
    constexpr int kSafeDepth = std::bit_width(kMaxCellPieces) - 1;
    const int fewer_pixels = std::min(pixel_depth_, kSafeDepth - 1);
    for (const auto& [depth, pixel_depth] : {std::pair{most_depth_, pixel_depth_},
                                             {most_depth_, fewer_pixels},
                                             {std::min(most_depth_, kSafeDepth), fewer_pixels}}) {
      splits_left_ = kMostSplits;
      depth_not_for_pixels_ = std::max(0, depth - pixel_depth);
      pixels_.begin_cell();
      tree = tree_of(outline_of(box), segments_in(segments, box), depth);
      if (splits_left_ > 0 && !pixels_.gave_up() && draft_.size_of(tree).pieces <= kMaxCellPieces)
        break;
    }
    if (pixels_.fell_short()) draft_.cells_short_of_pixels.push_back(middle_of(outline_of(box)));
    return segments.empty() ? tree : with_border_edges(tree, outline_of(box), segments);
  }

  CutLink tree_of(const Outline& outline, Segments segments, int depth_left) {
    std::erase_if(segments,
                  [&](const Segment& segment) { return !divides(segment.line, outline, least_); });
    std::optional<CutLine> line;
    if (segments.empty()) {
      probe_.look_at(outline);
      line = probe_.threshold_line();
      if (!line && needs_cover())
        return pixels_.tree_of(outline, depth_left - depth_not_for_pixels_);
      if (!line) return probed_piece(kDefaultMaterial);
    }
    const Box box = box_around(outline);
    const bool is_within_tolerance =
        std::hypot(box.width(), box.height()) < std::min(kLeastTolerance / frame_.spacing(), 0.125);
    if (is_within_tolerance || depth_left == 0 || splits_left_ == 0) {
      probe_.look_at(outline);
      return is_within_tolerance ? probed_piece() : inexact_piece(box);
    }
    --splits_left_;
    if (!line) line = best_split(segments, outline, frame_, least_);
    std::array<Outline, 2> sides;
    std::array<CutLink, 2> trees{};
    for (const int side : {0, 1}) {
      const double sign = 2 * side - 1;
      sides[side] = part_where(outline, [&](Point p) { return sign * line->distance_to(p); });
      trees[side] =
          tree_of(sides[side], segments_beside(segments, *line, sign, least_), depth_left - 1);
    }
    return node_of(*line, trees, {middle_of(sides[0]), middle_of(sides[1])});
  }

  /// A side with no terrain takes its height from the other. Each of `places` lies in its side.
  CutLink node_of(const CutLine& line, std::array<CutLink, 2> trees,
                  const std::array<Point, 2>& places) {
    for (const int side : {0, 1}) {
      if (trees[side] != Draft::kNoTerrain || trees[1 - side] == Draft::kNoTerrain) continue;
      DraftSurface outside = draft_.column_at(trees[1 - side], places[1 - side]).front();
      // A steep plane would soon lead far from any terrain.
      if (std::hypot(outside.plane.rise_x, outside.plane.rise_y) > frame_.spacing()) {
        outside.plane = level_plane(outside.plane.height_at(places[1 - side]));
      }
      outside = {outside.field, outside.plane, 0,
                 uint16_t((outside.cell & cell::kMaterialMask) | cell::kOutside), 0};
      trees[side] = draft_.piece({&outside, 1});
    }
    return draft_.split(line, trees[0], trees[1]);
  }

  CutPlane level_plane(double z) const { return frame_.plane({z, 0, 0}); }

  CutLink probed_piece() {
    uint16_t material = kDefaultMaterial;
    const Point at = frame_.in_metres(probe_.middle());
    if (needs_cover()) cover_.sample({&at, 1}, {&material, 1});
    return probed_piece(material);
  }

  static uint16_t code_of(const Surface& surface, uint16_t cover) {
    return (surface.material == kNoMaterial ? cover : surface.material) | surface.flags;
  }

  CutLink probed_piece(uint16_t cover) {
    column_.clear();
    for (const Surface& surface : probe_.column()) {
      column_.push_back({surface.field, frame_.plane(surface.plane), 0, code_of(surface, cover),
                         uint16_t(surface.on_face ? CutSurface::kOnFace : 0)});
    }
    return draft_.piece(column_);
  }

  /// The probe's surfaces, made level, with an error that covers anything in the cell.
  CutLink inexact_piece(const Box& piece) {
    if (!cell_heights_) cell_heights_ = heights_in_cell(piece);
    Interval heights = *cell_heights_;
    column_.clear();
    for (const Surface& surface : probe_.column()) {
      heights.widen(surface.z);
      column_.push_back(
          {nullptr, level_plane(surface.z), 0, code_of(surface, kDefaultMaterial), 0});
    }
    if (heights.empty()) return Draft::kNoTerrain;
    if (column_.empty())
      column_.push_back({nullptr, level_plane(heights.low), 0, kDefaultMaterial, 0});
    for (DraftSurface& surface : column_)
      surface.error = static_cast<float>(heights.high - heights.low + kLeastTolerance);
    return draft_.piece(column_);
  }

  /// Of every face over the cell that holds `piece`, and of its fields at their posts.
  Interval heights_in_cell(const Box& piece) const {
    const auto i = static_cast<int32_t>((piece.xmin + piece.xmax) / 2),
               j = static_cast<int32_t>((piece.ymin + piece.ymax) / 2);
    const Box box = frame_.in_metres(shown(only(i, j)));
    Interval heights;
    for (const MeshFace& face : part_->faces) {
      if (!box.touches(box_around(face.corners))) continue;
      for (const Vec3& corner : face.corners) heights.widen(corner.z);
    }
    std::vector<Point> points = outline_of(box);
    input_.source.add_landmarks(box, kCellsPerPage, points);
    Columns columns;
    input_.source.sample(points, columns);
    for (const Surface& surface : columns.all()) heights.widen(surface.z);
    return heights;
  }

  /// An edge along a cell's border divides nothing, but readers of the page must still find it.
  CutLink with_border_edges(CutLink tree, const Outline& cell, const Segments& segments) {
    for (size_t side = 0; side < cell.size(); ++side) {
      const Point a = cell[side], b = cell[(side + 1) % cell.size()];
      const CutLine border = frame_.line(a, {b.y - a.y, a.x - b.x});
      const auto is_edge_there = [&](const Segment& segment) {
        const double off = std::max(std::abs(border.distance_to(segment.from)),
                                    std::abs(border.distance_to(segment.to)));
        if (off > 3 * least_ ||
            std::hypot(segment.to.x - segment.from.x, segment.to.y - segment.from.y) < 8 * least_)
          return false;
        const Point at = along(segment.from, segment.to, 0.5),
                    step{border.a * 6 * least_, border.b * 6 * least_};
        return probe_.is_edge_between({at.x - step.x, at.y - step.y},
                                      {at.x + step.x, at.y + step.y});
      };
      if (std::ranges::any_of(segments, is_edge_there))
        tree = draft_.with_border_edge(border, tree);
    }
    return tree;
  }

  /// One tree for the parts that several zones have of a cell. The rest of it is never asked about.
  CutLink joined(const std::vector<PartTree>& parts) {
    if (parts.size() == 1) return parts.front().tree;
    const bool by_x = std::ranges::any_of(parts, [&](const PartTree& part) {
      return std::ranges::any_of(
          parts, [&](const PartTree& other) { return other.box.xmax <= part.box.xmin; });
    });
    const auto low = by_x ? &Box::xmin : &Box::ymin, high = by_x ? &Box::xmax : &Box::ymax;
    std::vector<double> starts;
    starts.reserve(parts.size());
    for (const PartTree& part : parts) starts.push_back(part.box.*low);
    std::ranges::sort(starts);
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    const double at = starts[starts.size() / 2];
    std::array<std::vector<PartTree>, 2> sides;
    for (const PartTree& part : parts) {
      if (part.box.*low < at)
        sides[0].push_back(part), sides[0].back().box.*high = std::min(part.box.*high, at);
      if (part.box.*high > at)
        sides[1].push_back(part), sides[1].back().box.*low = std::max(part.box.*low, at);
    }
    return node_of(
        by_x ? CutLine{1, 0, -at} : CutLine{0, 1, -at}, {joined(sides[0]), joined(sides[1])},
        {middle_of(outline_of(sides[0].front().box)), middle_of(outline_of(sides[1].front().box))});
  }

  /// Bounds the work in one cell. Many splits are undone, because both sides turn out alike.
  static constexpr uint32_t kMostSplits = 16 * kMaxCellPieces;

  BuildInput input_;
  const LandCover& cover_;
  const PageFrame& frame_;
  double least_;  ///< kLeastCut, in cells.
  int most_depth_, pixel_depth_, depth_not_for_pixels_ = 0;
  PieceProbe probe_;
  Draft draft_;
  PixelCutter pixels_;
  const ZonePart* part_ = nullptr;
  std::map<int, std::vector<PartTree>> shared_cells_;
  std::vector<DraftSurface> column_;
  uint32_t splits_left_ = 0;
  std::optional<Interval> cell_heights_;
};

}  // namespace

Draft cut_cells(BuildInput input, const PageFrame& frame, HeldHeights& stored,
                std::span<const ZonePart> parts, int most_depth, int pixel_depth) {
  CellCutter cutter(input, frame, stored, most_depth, pixel_depth);
  for (const ZonePart& part : parts) cutter.add(part);
  return cutter.finish();
}

}  // namespace underfoot
