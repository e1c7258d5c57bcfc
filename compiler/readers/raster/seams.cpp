#include "compiler/readers/raster/seams.hpp"

#include <algorithm>
#include <optional>

#include "compiler/geo/hull_index.hpp"
#include "compiler/readers/raster/seam_source.hpp"
#include "format/convex.hpp"

namespace underfoot {
namespace {

using SeamEdge = RasterSeams::Edge;

/// Widths are compared with this much to spare, since headers round and projections stretch.
constexpr double kSeamSpare = 1.05;
/// No seam is wider than this many of the shorter sides of a pixel, however oblong that is.
constexpr double kWidestSeam = 16;
/// Rims that are closer than this touch, and a shorter strip is left to its neighbours.
constexpr double kLeastStrip = 1e-5;
/// Where a strip is probed for other ground, as shares of its width.
constexpr std::array kPlacesAcross{0.02, 0.5, 0.98};

double length_of(const BreakLine& line) {
  return std::hypot(line.to.x - line.from.x, line.to.y - line.from.y);
}

Point way_of(const BreakLine& line) {
  return {(line.to.x - line.from.x) / length_of(line), (line.to.y - line.from.y) / length_of(line)};
}

Box seam_reach_of(const Source& raster) {
  return raster.bounds().grown(kWidestSeam / 2 * raster.details().front().spacing);
}

std::optional<Surface> surface_at(const Source& raster, Point p) {
  Columns columns;
  raster.sample({&p, 1}, columns);
  return columns[0].empty() ? std::nullopt : std::optional(columns[0].front());
}

/// The surface in the cell on the left of a piece of a raster's rim.
std::optional<Surface> surface_beside(const Source& raster, const BreakLine& rim) {
  const Point way = way_of(rim), middle = along(rim.from, rim.to, 0.5);
  const double inward = length_of(rim) / kWidestSeam / 4;
  return surface_at(raster, {middle.x - way.y * inward, middle.y + way.x * inward});
}

/// The strip from `near` to the part of `far` that faces it, if no more than a pixel is missing.
std::optional<SeamStrip> strip_between(const SeamEdge& near, const SeamEdge& far) {
  SeamStrip strip{near.line.from, way_of(near.line), 0, 0, 0, near.field, far.field};
  const Point a = strip.in_frame(far.line.to), b = strip.in_frame(far.line.from);
  if (b.x - a.x < length_of(far.line) / 2) return {};
  const double abutting = (near.pixel + far.pixel) / 2;
  const double widest = kSeamSpare * (abutting + std::min(near.pixel, far.pixel));
  const Interval part = clip_segment(a, b, {0, 0, length_of(near.line), widest});
  if (part.empty()) return {};
  const Point first = along(a, b, part.low), last = along(a, b, part.high);
  if (std::min(last.x - first.x, std::max(first.y, last.y)) < kLeastStrip) return {};
  strip.start = strip.place(first.x, 0);
  strip.length = last.x - first.x;
  strip.first_width = first.y;
  strip.last_width = last.y;
  strip.is_filled = std::max(first.y, last.y) > kSeamSpare * abutting;
  return strip;
}

}  // namespace

const std::vector<SeamEdge>& RasterSeams::rim_of(size_t index) {
  Known& known = known_[index];
  if (!known.rim.empty()) return known.rim;
  std::vector<BreakLine> lines;
  known.raster->add_break_lines(known.raster->bounds(), lines);
  const std::optional<Surface> inside =
      lines.empty() ? std::nullopt : surface_beside(*known.raster, lines.front());
  if (!inside) return known.rim;
  // Each piece of the rim is a side of a pixel. The first gives the length of one side, and any
  // piece at right angles to it gives that of the other.
  const auto lies_along_first = [&](const BreakLine& line) {
    const Point own = way_of(line), first = way_of(lines.front());
    return std::abs(own.x * first.x + own.y * first.y) > 0.9;
  };
  const auto across = std::ranges::find_if_not(lines, lies_along_first);
  const double first_side = length_of(lines.front()),
               other_side = across != lines.end() ? length_of(*across) : first_side;
  for (const BreakLine& line : lines)
    known.rim.push_back(
        {line, inside->field, lies_along_first(line) ? other_side : first_side, index});
  return known.rim;
}

SourcePtr RasterSeams::joined(SourcePtr raster) {
  const size_t own = known_.size();
  known_.push_back({raster, std::move(raster), {}, {}, own, nullptr});
  const std::set<size_t> groups = add_seams();
  known_[own].shown = std::make_shared<JoinableRaster>(known_[own].with_seams);
  if (groups.empty()) return known_[own].shown;
  std::vector<JoinedPart> parts;
  for (Known& known : known_) {
    if (groups.contains(known.group)) known.group = own;
    if (known.group == own) parts.push_back({known.with_seams, known.rim.front().field});
  }
  const std::shared_ptr<const Field> field = joined_field(std::move(parts));
  for (const Known& known : known_) {
    if (known.group == own) known.shown->take_field(field);
  }
  return known_[own].shown;
}

std::set<size_t> RasterSeams::add_seams() {
  const size_t own = known_.size() - 1;
  SourcePtr& raster = known_[own].with_seams;
  const Box reach = seam_reach_of(*raster);
  // The later of two rasters shows, so its edges come first.
  std::vector<size_t> neighbours;
  std::vector<Edge> facing;
  for (size_t k = own; k-- > 0;) {
    if (!seam_reach_of(*known_[k].raster).touches(reach)) continue;
    neighbours.push_back(k);
    facing.insert(facing.end(), rim_of(k).begin(), rim_of(k).end());
    facing.insert(facing.end(), known_[k].seam_ends.begin(), known_[k].seam_ends.end());
  }
  if (facing.empty() || rim_of(own).empty()) return {};
  const HullIndex index(
      facing.size(), [&](uint32_t id) { return facing[id].line.hull(); }, 0);
  const double far_pixel = std::ranges::max(facing, {}, &Edge::pixel).pixel;
  const double own_pixel = std::ranges::max(rim_of(own), {}, &Edge::pixel).pixel;
  const uint16_t material = surface_beside(*raster, rim_of(own).front().line).value().material;

  // Ground that is already between two rims stays, unless it lies under both.
  const auto is_free = [&](const SeamStrip& strip, const Edge& far) {
    const double x = strip.length / 2;
    return std::ranges::none_of(kPlacesAcross, [&](double share) {
      const Point p = strip.place(x, share * strip.width_at(x));
      return surface_at(*raster, p) || std::ranges::any_of(neighbours, [&](size_t k) {
               return k >= far.raster && surface_at(*known_[k].with_seams, p);
             });
    });
  };
  // The second round goes on from the ends of the first one's strips, to close the corner where
  // three or four rasters meet.
  std::vector<Edge> edges = rim_of(own);
  std::set<size_t> groups;
  for (int round = 0; round < 2; ++round) {
    std::vector<SeamStrip> strips;
    for (const Edge& near : edges) {
      const Box box = box_around(std::array{near.line.from, near.line.to});
      for (const uint32_t id :
           index.in(box.grown(kSeamSpare * (far_pixel / 2 + 1.5 * own_pixel)))) {
        const std::optional<SeamStrip> strip = strip_between(near, facing[id]);
        if (!strip || !is_free(*strip, facing[id])) continue;
        strips.push_back(*strip);
        groups.insert(known_[facing[id].raster].group);
      }
    }
    if (strips.empty()) break;
    const SeamedRaster seamed = with_strips(raster, std::move(strips), material);
    raster = seamed.source;
    edges.clear();
    for (const BreakLine& end : seamed.ends) edges.push_back({end, seamed.field, own_pixel, own});
    known_[own].seam_ends.insert(known_[own].seam_ends.end(), edges.begin(), edges.end());
  }
  return groups;
}

}  // namespace underfoot
