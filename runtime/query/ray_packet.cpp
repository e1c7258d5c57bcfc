// Searches for the hits of up to 32 rays together, four to a vector.
//
// Rays that start near each other and head the same way form a *beam*. A beam goes from page to
// page, and in each down the height pyramid, so that one comparison clears a square for all of its
// rays. In a cell that is not clear, each ray gets the operations of a single cast, in the same
// order. A ray that meets anything unusual, or passes too near a corner for its way to be certain,
// is *left* for a single cast. So a batch cannot differ from single casts.
#include "runtime/query/ray_packet.hpp"

#include "runtime/query/four_lane_targets.hpp"
#include "runtime/query/ray_gaps.hpp"
#include "runtime/query/ray_hit.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/query/ray_packet.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "runtime/query/ray_packet_faces.hpp"
#include "runtime/query/ray_packet_posts.hpp"

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE::lanes {
namespace {

/// The rays of a beam differ by at most this in each component of their unit directions, and by so
/// many metres in each coordinate of their origins.
constexpr double kBeamSpread = 0.2, kBeamWidth = 2;

/// Cell (i, j) of the current page. What it finds counts only if the page is intact afterwards.
template <SurfaceKind kSurface>
HWY_NOINLINE void search_cell(Packet& packet, uint32_t i, uint32_t j, RaySet rays) noexcept {
  const Cursor& cursor = packet.cursor;
  const CurrentPage& page = cursor.page;
  const int32_t size = 1 << page.shift;
  const int32_t x = cell_of(page.corner.x) + static_cast<int32_t>(i) * size,
                y = cell_of(page.corner.y) + static_cast<int32_t>(j) * size;
  const CellRect rect = CellRect{x, y, x + size, y + size}.clipped(packet.part);
  if (rect.empty()) return;
  if (rect.clipped(packet.open) != rect) return packet.leave(rays);

  const uint32_t at = j * kPageCells + i;
  const ResidentCuts cuts = current_cuts(cursor);
  if (const uint32_t number = cuts.exist() ? cuts.cell_number(at) : 0) {
    if (!is_among_faces(packet, cuts, at, rect)) return packet.leave(rays);
    return search_faces(packet, cuts, cuts.cell(number), rect, rays);
  }
  PlainCell cell{rect, {1.0 * x, 1.0 * y}, nullptr, cell::kAbsent};
  for (uint32_t sheet = 0, slot = page.slot; sheet < kMaxSheets && slot < cursor.slots.slots;
       ++sheet, slot = cursor.slots.heads[slot].next.get()) {
    const uint16_t code = read_racing(cells_of_slot(cursor.slots, slot).at(at));
    if ((code & cell::kAbsent) != 0) continue;
    if (cell.post != nullptr) return packet.leave(rays);
    cell.post = cursor.slots.sheets[slot].posts.data() + Sheet::post_index(i, j), cell.code = code;
  }
  if ((cell.code & kNotPlainGround) != 0) return packet.leave(rays);
  if constexpr (kSurface == SurfaceKind::linear) {
    search_linear_cell(packet, cell, rays);
  } else {
    search_smooth_cell(packet, cell, rays);
  }
}

/// Bounds on all the rays of a beam, along one axis of the plan.
struct BeamAxis {
  double front, back;  ///< The origins that are furthest along the rays' way, and least far.
  double soon, late;   ///< Metres along a ray for each cell: nearest to 0, and furthest.

  UF_INLINE BeamAxis(bool rises, Doubles least_origin, Doubles most_origin, Doubles least_pace,
                     Doubles most_pace) noexcept
      : front(rises ? most(most_origin) : least(least_origin)),
        back(rises ? least(least_origin) : most(most_origin)),
        soon(rises ? least(least_pace) : most(most_pace)),
        late(rises ? most(most_pace) : least(least_pace)) {}
  BeamAxis() = default;
};

template <SurfaceKind kSurface>
class BeamSearch {
 public:
  /// The rays all head into one quadrant.
  UF_INLINE BeamSearch(Packet& packet, RaySet rays) noexcept
      : packet_(packet), cursor_(packet.cursor) {
    const uint32_t first = std::countr_zero(rays);
    const RayQuad& quad = packet.quads[first / kLanes];
    packet.heads_east = quad.step.x[first % kLanes] > 0;
    packet.heads_north = quad.step.y[first % kLanes] > 0;
    packet.searching = rays;
  }

  /// Each round takes the first ray out of its page, and the ray's budget bounds how many it
  /// enters.
  UF_INLINE void run() noexcept {
    while (packet_.searching != 0) {
      const uint32_t first = std::countr_zero(packet_.searching);
      const RayQuad& quad = packet_.quads[first / kLanes];
      const Position p =
          PositionScale::position({quad.place_x[first % kLanes], quad.place_y[first % kLanes]});
      const RecentZone* zone = zone_at(cursor_, p);
      if (zone != nullptr && reach_page(cursor_, *zone, p)) {
        search_page();
      } else {
        packet_.searching &= packet_.searching - 1;
      }
    }
  }

 private:
  /// Takes the rays that are now in the current page through its part of their zone.
  UF_INLINE void search_page() noexcept {
    const CurrentPage& page = cursor_.page;
    const HeightPyramid& pyramid = current_pyramid(cursor_);
    packet_.part = cells_of(page);
    corner_x_ = cell_of(page.corner.x), corner_y_ = cell_of(page.corner.y);
    const Edges edges = packet_.edges_of(packet_.part);
    const double top = read_racing(&pyramid.page) * kHeightUnit;
    // A single cast takes at most this many steps in a cell.
    const double steps = 2 + 1.0 * read_racing(&pyramid.most_parts) / kPartsPerCell;

    RaySet inside = 0, low = 0, ended = 0, unsure = 0;
    Doubles near = all(INFINITY), far = all(0);
    for (RaySet set = packet_.searching; set != 0;) {
      const Quad some = take_quad(set);
      RayQuad& quad = packet_.quads[some.first / kLanes];
      const CellRect& part = packet_.part;
      const Mask here = mask_of(some.bits) & (quad.place_x >= all(part.x0)) &
                        (quad.place_x < all(part.x1)) & (quad.place_y >= all(part.y0)) &
                        (quad.place_y < all(part.y1));
      if (bits_of(here) == 0) continue;
      inside |= some.rays(here);

      const Doubles by_x = (edges.far_x - quad.origin.x) * quad.pace_x;
      const Doubles by_y = (edges.far_y - quad.origin.y) * quad.pace_y;
      const Doubles exit = min(by_x, by_y), from = quad.reached, to = max(min(exit, quad.to), from);
      low |= some.rays(here & (quad.lowest_between(from, to) <= top));
      const Doubles cells =
          (abs(quad.step.x) + abs(quad.step.y)) * (to - from) * per_size_of(page) + 3;
      quad.budget = choose(here, quad.budget - cells * steps, quad.budget);

      const Mask leaves_by_x = by_x <= by_y, ends = quad.to < exit - kSlack;
      const Doubles x = quad.origin.x + quad.step.x * to, y = quad.origin.y + quad.step.y * to;
      const Mask is_near_corner = (to > 0) & is_near_border(choose(leaves_by_x, y, x));
      unsure |= some.rays(here & ((quad.budget < 0) | (to > kLongestBeam) |
                                  (~ends & (is_near_corner | (quad.to < exit + kSlack)))));
      ended |= some.rays(here & ends);
      quad.place_x =
          choose(here,
                 choose(leaves_by_x, all(edges.far_x + (packet_.heads_east ? 0.5 : -0.5)),
                        min(x, all(part.x1 - 0.5))),
                 quad.place_x);
      quad.place_y = choose(here,
                            choose(leaves_by_x, min(y, all(part.y1 - 0.5)),
                                   all(edges.far_y + (packet_.heads_north ? 0.5 : -0.5))),
                            quad.place_y);
      near = min(near, choose(here, from, near)), far = max(far, choose(here, to, far));
      quad.entered = from;
      quad.reached = choose(here, to, from);
    }
    // The first ray is always inside, unless rounding to a position has moved it across a border.
    if ((inside & packet_.searching & -packet_.searching) == 0)
      unsure |= packet_.searching & -packet_.searching;
    packet_.searching &= ~unsure;

    if ((low &= packet_.searching) != 0) {
      if (low != bounded_) bound_beam(low);
      near_ = least(near), far_ = most(far) + kSlack;
      search_square<4>(0, 0, low);
    }
    packet_.misses |= ended & packet_.searching;
    packet_.searching &= ~ended;
    if (!page.is_intact()) [[unlikely]] {
      packet_.searching &= ~inside, packet_.misses &= ~inside, packet_.hits &= ~inside;
    }
  }

  UF_INLINE void bound_beam(RaySet rays) noexcept {
    bounded_ = rays;
    const Doubles big = all(INFINITY);
    Vectors least_origin{big, big, big}, least_pace = least_origin, most_origin{-big, -big, -big},
                                         most_pace = most_origin;
    while (rays != 0) {
      const Quad some = take_quad(rays);
      const RayQuad& quad = packet_.quads[some.first / kLanes];
      const Mask in = mask_of(some.bits);
      const Vectors pace{quad.pace_x, quad.pace_y, quad.step.z};
      least_origin = choose(in, min(least_origin, quad.origin), least_origin);
      most_origin = choose(in, max(most_origin, quad.origin), most_origin);
      least_pace = choose(in, min(least_pace, pace), least_pace);
      most_pace = choose(in, max(most_pace, pace), most_pace);
    }
    x_ = {packet_.heads_east, least_origin.x, most_origin.x, least_pace.x, most_pace.x};
    y_ = {packet_.heads_north, least_origin.y, most_origin.y, least_pace.y, most_pace.y};
    z_ = least(least_origin.z), climb_ = least(least_pace.z);
  }

  /// The tops of four squares of 2^kShift cells, from cell (i, j) eastwards, in kHeightUnit.
  template <int kShift>
  UF_INLINE Doubles tops_of_row(uint32_t i, uint32_t j) const noexcept {
    const HeightPyramid& pyramid = current_pyramid(cursor_);
    if constexpr (kShift > 0) {
      return widen(reinterpret_cast<four::Ints>(four::four_posts(pyramid.top_at<kShift>(i, j))));
    } else {
      const int32_t square = read_racing(pyramid.top_at<2>(i, j));
      if (const ResidentCuts cuts = current_cuts(cursor_); cuts.exist()) {
        uint16_t words[kLanes];
        copy_racing(words, &cuts.tops()[j * kPageCells + i], kLanes);
        return all(square) - widen((four::Ints{words[0], words[1], words[2], words[3]} >> 1) *
                                   cell_top::kDropUnit);
      }
      if (kSurface == SurfaceKind::smooth || cursor_.page.cells.cells == nullptr ||
          square == HeightPyramid::kUnbounded)
        return all(square);
      const int32_t* post = cursor_.page.posts + Sheet::post_index(i, j);
      const four::Ints south = higher(posts_from(post), posts_from(post + 1));
      const four::Ints north =
          higher(posts_from(post + kPageStride), posts_from(post + kPageStride + 1));
      return widen(higher(south, north)) + HeightPyramid::kMargin;
    }
  }
  static UF_INLINE four::Ints posts_from(const int32_t* post) noexcept {
    return reinterpret_cast<four::Ints>(four::four_posts(post));
  }
  static UF_INLINE four::Ints higher(four::Ints a, four::Ints b) noexcept { return a > b ? a : b; }

  /// Searches the 4 x 4 squares of 2^kShift cells from cell (i, j), for those of the `rays` that
  /// are still searching. Going by rows in the beam's own directions, every ray meets the squares
  /// in its order.
  template <int kShift>
  HWY_NOINLINE void search_square(uint32_t i, uint32_t j, RaySet rays) noexcept {
    const uint32_t shift = cursor_.page.shift;
    const double side = 1 << (kShift + shift);
    const bool east = packet_.heads_east, north = packet_.heads_north;
    constexpr Doubles kEach{0, 1, 2, 3};
    const Doubles west = (corner_x_ + static_cast<int32_t>(i << shift)) + kEach * side;
    const Doubles south = (corner_y_ + static_cast<int32_t>(j << shift)) + kEach * side;
    const Doubles near_x = east ? west : west + side, far_x = east ? west + side : west;
    const Doubles near_y = north ? south : south + side, far_y = north ? south + side : south;
    const Doubles from_x = max((near_x - x_.front) * x_.soon, all(near_));
    const Doubles to_x = min((far_x - x_.back) * x_.late + kSlack, all(far_));
    const Doubles from_y = max((near_y - y_.front) * y_.soon, all(near_));
    const Doubles to_y = min((far_y - y_.back) * y_.late + kSlack, all(far_));

    for (uint32_t rows = bits_of(from_y <= to_y); rows != 0;) {
      const uint32_t row = take_next(rows, north), own_j = j + (row << kShift);
      const Doubles from = max(from_x, all(from_y[row])), to = min(to_x, all(to_y[row]));
      const Doubles tops = tops_of_row<kShift>(i, own_j) * kHeightUnit;
      const Doubles lowest = z_ + climb_ * (climb_ < 0 ? to : from);
      for (uint32_t columns = bits_of((from <= to) & (lowest <= tops)); columns != 0;) {
        const uint32_t column = take_next(columns, east), own_i = i + (column << kShift);
        const RaySet low = rays_under({near_x[column], far_x[column], near_y[row], far_y[row]},
                                      tops[column], rays);
        if (low == 0) continue;
        if constexpr (kShift > 0) {
          search_square<kShift - 2>(own_i, own_j, low);
        } else {
          search_cell<kSurface>(packet_, own_i, own_j, low);
        }
        if ((rays &= packet_.searching) == 0) return;
      }
    }
  }

  static UF_INLINE uint32_t take_next(uint32_t& bits, bool lowest_first) noexcept {
    const uint32_t next = lowest_first ? std::countr_zero(bits) : std::bit_width(bits) - 1;
    bits ^= 1U << next;
    return next;
  }

  /// Those of the rays that may pass through a square at or below its top.
  UF_INLINE RaySet rays_under(const Edges& edges, double top, RaySet rays) const noexcept {
    RaySet under = 0;
    while (rays != 0) {
      const Quad some = take_quad(rays);
      const RayQuad& quad = packet_.quads[some.first / kLanes];
      const Doubles from = max(max((edges.near_x - quad.origin.x) * quad.pace_x,
                                   (edges.near_y - quad.origin.y) * quad.pace_y),
                               quad.entered);
      const Doubles to = min(min((edges.far_x - quad.origin.x) * quad.pace_x,
                                 (edges.far_y - quad.origin.y) * quad.pace_y),
                             quad.reached);
      under |= some.rays((from <= to + kSlack) & (quad.lowest_between(from, to) <= top));
    }
    return under;
  }

  Packet& packet_;
  Cursor& cursor_;
  int32_t corner_x_ = 0, corner_y_ = 0;  ///< Of the current page.
  RaySet bounded_ = 0;                   ///< The rays that the bounds below hold.
  BeamAxis x_{}, y_{};
  /// No ray is lower than z_ + climb_ * distance, between these two distances.
  double z_ = 0, climb_ = 0, near_ = 0, far_ = 0;
};

/// Repeats aim_ray() and between_heights() for four rays. Returns the bits of those that a beam can
/// take.
UF_INLINE uint32_t aim_quad(const Cursor& cursor, const uf_ray& a, const uf_ray& b, const uf_ray& c,
                            const uf_ray& d, RayQuad& out) noexcept {
  const Vectors given{{a.origin[0], b.origin[0], c.origin[0], d.origin[0]},
                      {a.origin[1], b.origin[1], c.origin[1], d.origin[1]},
                      {a.origin[2], b.origin[2], c.origin[2], d.origin[2]}};
  const Vectors way{{a.direction[0], b.direction[0], c.direction[0], d.direction[0]},
                    {a.direction[1], b.direction[1], c.direction[1], d.direction[1]},
                    {a.direction[2], b.direction[2], c.direction[2], d.direction[2]}};
  const Doubles length{a.length, b.length, c.length, d.length},
      start{a.start, b.start, c.start, d.start};
  const Mask sizes{int64_t(a.struct_size), int64_t(b.struct_size), int64_t(c.struct_size),
                   int64_t(d.struct_size)};

  const Frame& frame = cursor.frame;
  const Vectors origin{frame.x + (frame.cos * given.x - frame.sin * given.y),
                       frame.y + (frame.sin * given.x + frame.cos * given.y), given.z + frame.z};
  const Doubles largest = max(max(abs(way.x), abs(way.y)), abs(way.z));
  const Vectors small = choose(largest <= 2, way, Vectors{});
  const Doubles excess = dot(small, small) - 1;
  const Mask is_nearly_unit = abs(excess) < kNearlyUnit;
  out.given = given;
  out.direction = small * (1 + excess * (0.375 * excess - 0.5));
  if (bits_of(~is_nearly_unit) != 0) {
    out.direction = choose(is_nearly_unit, out.direction,
                           Vectors{way.x / largest, way.y / largest, way.z / largest}.unit());
  }
  const double scale = cursor.scale.cells_per_metre;
  out.origin = {(origin.x - cursor.scale.origin.x) * scale,
                (origin.y - cursor.scale.origin.y) * scale, origin.z};
  const Vectors step{(frame.cos * out.direction.x - frame.sin * out.direction.y) * scale,
                     (frame.sin * out.direction.x + frame.cos * out.direction.y) * scale,
                     out.direction.z};

  // Each comparison fails for a NaN, which is what any bad direction has become.
  constexpr double kLeastStep = 1e-100;
  const Mask is_level = step.z == 0;
  Mask is_usual = (sizes == int64_t{sizeof(uf_ray)}) & (abs(origin.x) <= kFurthestMetres) &
                  (abs(origin.y) <= kFurthestMetres) & (abs(origin.z) <= kFurthestMetres) &
                  (abs(step.x) > kLeastStep) & (abs(step.y) > kLeastStep) &
                  (is_level | (abs(step.z) > kLeastStep)) & (length > 0) & (start >= 0) &
                  (start <= length);
  // The other lanes get harmless numbers, so that they raise no floating-point exception later.
  out.origin = choose(is_usual, out.origin, Vectors{});
  out.step = choose(is_usual, {step.x, step.y, choose(is_level, all(0), step.z)},
                    {all(1), all(1), all(0)});
  const Doubles per_area = 1 / (out.step.x * out.step.y);
  out.pace_x = out.step.y * per_area, out.pace_y = out.step.x * per_area;

  const Doubles climb = choose(out.step.z == 0, all(kLeastStep), out.step.z);
  const Doubles first = (cursor.lowest - out.origin.z) / climb,
                second = (cursor.highest - out.origin.z) / climb;
  const Doubles from = max(start, min(first, second)), to = min(length, max(first, second));
  is_usual &= (from < to) & (from < kLongestBeam) & (out.origin.z != cursor.lowest) &
              (out.origin.z != cursor.highest);
  out.from = out.entered = out.reached = choose(is_usual, from, all(0));
  out.to = choose(is_usual, min(to, all(2 * kLongestBeam)), all(0));
  out.place_x = out.origin.x + out.step.x * out.from,
  out.place_y = out.origin.y + out.step.y * out.from;
  // A single cast rounds its first point to a position, which may lie across a border.
  const Mask is_exact = out.from == 0;
  is_usual &=
      (~is_near_border(out.place_x) | (is_exact & (out.place_x >= nearest_border(out.place_x)))) &
      (~is_near_border(out.place_y) | (is_exact & (out.place_y >= nearest_border(out.place_y))));

  const four::Ints cells =
      reinterpret_cast<four::Ints>(four::Words{a.max_cells, b.max_cells, c.max_cells, d.max_cells});
  const Doubles asked = widen(cells < 0 ? four::Ints{} + INT32_MAX : cells);
  out.budget = choose(asked == 0, all(UF_RAY_DEFAULT_CELLS), asked);
  return bits_of(is_usual);
}

/// The first of the rays, and those near it. It looks no further than a quad that has none.
UF_INLINE RaySet beam_of_first(const Packet& packet, RaySet rays) noexcept {
  const uint32_t first = std::countr_zero(rays), lane = first % kLanes;
  const RayQuad& own = packet.quads[first / kLanes];
  const double width = kBeamWidth * packet.cursor.scale.cells_per_metre;
  RaySet beam = 0;
  for (RaySet near = 1; rays != 0 && near != 0; beam |= near) {
    const Quad some = take_quad(rays);
    const RayQuad& quad = packet.quads[some.first / kLanes];
    const Doubles turn = max(max(abs(quad.direction.x - own.direction.x[lane]),
                                 abs(quad.direction.y - own.direction.y[lane])),
                             abs(quad.direction.z - own.direction.z[lane]));
    near = some.rays((turn <= kBeamSpread) & (quad.step.x * own.step.x[lane] > 0) &
                     (quad.step.y * own.step.y[lane] > 0) &
                     (max(abs(quad.origin.x - own.origin.x[lane]),
                          abs(quad.origin.y - own.origin.y[lane])) <= width));
  }
  return beam;
}

template <SurfaceKind kSurface>
PacketResult cast_packet(Cursor& cursor, uint32_t count, size_t stride, const uf_ray* rays,
                         uf_ray_hit* out) noexcept {
  Packet packet(cursor, stride, rays, out);
  RaySet waiting = 0;
  for (uint32_t first = 0; first < count; first += kLanes) {
    const uint32_t last = count - 1;
    const uint32_t bits =
        aim_quad(cursor, packet.ray(first), packet.ray(std::min(first + 1, last)),
                 packet.ray(std::min(first + 2, last)), packet.ray(std::min(first + 3, last)),
                 packet.quads[first / kLanes]);
    waiting |= RaySet{bits} << first;
  }
  for (waiting &= first_rays(count); waiting != 0;) {
    const RaySet beam = beam_of_first(packet, waiting);
    waiting &= ~beam;
    if (static_cast<uint32_t>(std::popcount(beam)) >= kLeastPacketRays)
      BeamSearch<kSurface>(packet, beam).run();
  }
  const RaySet answered = packet.hits | packet.misses;
  // The first earthwork may have come during the search.
  if (answered == 0 || cursor.overlay_stamp().has_earthworks()) return {};

  for (RaySet left = packet.misses; left != 0; left &= left - 1) {
    const uint32_t at = std::countr_zero(left);
    write_miss(packet.ray(at).length, 0, packet.hit(at));
  }
  uint32_t status = 0;
  for (RaySet left = packet.hits & packet.flagged; left != 0; left &= left - 1)
    status |= packet.hit(std::countr_zero(left)).status;
  const uint32_t last = std::bit_width(answered) - 1;
  note_rays(cursor, packet.aimed(last).line, std::popcount(answered));
  return {answered, status};
}

}  // namespace
}  // namespace underfoot::HWY_NAMESPACE::lanes

namespace underfoot::HWY_NAMESPACE {

PacketKernel packet_kernel_of_target(SurfaceKind surface) {
  return surface == SurfaceKind::linear ? lanes::cast_packet<SurfaceKind::linear>
                                        : lanes::cast_packet<SurfaceKind::smooth>;
}

}  // namespace underfoot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace underfoot {

PacketKernel packet_kernel_for(SurfaceKind surface) {
  return UNDERFOOT_FOR_PROCESSOR(packet_kernel_of_target)(surface);
}

}  // namespace underfoot
#endif
