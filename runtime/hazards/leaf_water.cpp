#include "runtime/hazards/leaf_water.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace underfoot {
namespace {

/// In metres. Ground at the water's own height stays dry, however its sample was rounded.
constexpr float kLeastDepth = 1e-4F;
/// The bits of two opposite corners of a square.
constexpr uint32_t kRisingDiagonal = 9, kFallingDiagonal = 6;

double between(double from, double to, double share) {
  return from + (to - from) * share;
}

/// The share of a square that is under water. Its west and east sides each go under at most once,
/// and between those places the wet part of a row changes smoothly.
double wet_share_of(CornerDepths at) {
  // A sample on the border of two cells is of the north-eastern one, so the first corner says best
  // whether the square has ground.
  if (std::isnan(at[0])) return 0;
  for (float& depth : at) depth = std::isnan(depth) ? at[0] : depth;
  if (std::ranges::min(at) > 0) return 1;
  if (std::ranges::max(at) <= 0) return 0;
  const auto crossing = [](double from, double to) {
    return (from > 0) != (to > 0) ? from / (from - to) : 0;
  };
  const double west = crossing(at[0], at[2]), east = crossing(at[1], at[3]);
  const std::array<double, 4> bounds{0, std::min(west, east), std::max(west, east), 1};
  double share = 0;
  for (size_t part = 0; part + 1 < bounds.size(); ++part) {
    // Gauss's rule with two points.
    for (const double along : {0.211324865405187, 0.788675134594813}) {
      const double y = between(bounds[part], bounds[part + 1], along);
      const double a = between(at[0], at[2], y), b = between(at[1], at[3], y);
      if (a <= 0 && b <= 0) continue;
      share += (bounds[part + 1] - bounds[part]) / 2 * (std::max(a, 0.0) + std::max(b, 0.0)) /
               (std::abs(a) + std::abs(b));
    }
  }
  return share;
}

}  // namespace

float depth_in_square(const CornerDepths& at, double x, double y) {
  return static_cast<float>(between(between(at[0], at[1], x), between(at[2], at[3], x), y));
}

bool joins_diagonal(const CornerDepths& at) {
  const double rising = double{at[0]} * at[3], falling = double{at[1]} * at[2];
  return at[0] + at[3] > at[1] + at[2] ? rising > falling : falling > rising;
}

LeafWater::LeafWater(const CornerDepths& depths) : squares_(1) {
  for (uint32_t k = 0; k < 4; ++k) {
    depths_[k] = depths[k];
    open_[k / 2] |= depths[k] > 0 ? 1U << k % 2 : 0;
  }
}

void LeafWater::set(uint32_t x, uint32_t y, float depth) {
  depths_[y * (squares_ + 1) + x] = std::abs(depth) < kLeastDepth ? 0 : depth;
  open_[y] |= depth >= kLeastDepth ? 1U << x : 0;
}

void LeafWater::block(uint32_t x, uint32_t y) {
  has_blocks_ = has_blocks_ || (open_[y] >> x & 1) != 0;
  open_[y] &= ~(1U << x);
}

std::array<uint16_t, LeafWater::kMostSquares> LeafWater::blocked_parts() const {
  std::array<uint16_t, kMostSquares> rows{};
  for (uint32_t part = 0; has_blocks_ && part < kMostSquares * kMostSquares; ++part) {
    const uint32_t column = part % kMostSquares, row = part / kMostSquares;
    for (uint32_t k = 0; k < 4; ++k) {
      const auto [x, y] =
          corner_of({column * squares_ / kMostSquares, row * squares_ / kMostSquares}, k);
      if (depth(x, y) > 0 && (open_[y] >> x & 1) == 0) rows[row] |= 1U << column;
    }
  }
  return rows;
}

LeafIndex LeafWater::node_on(int side, uint32_t step) const {
  const uint32_t across = side < 2 ? squares_ : 0;
  return side % 2 == 0 ? LeafIndex{across, step} : LeafIndex{step, across};
}

void LeafWater::enter_corner(uint32_t corner) {
  if (has_reached_corner(corner)) return;
  enter({corner % 2 * squares_, corner / 2 * squares_});
  spread();
}

void LeafWater::enter_side(int side, Places places) {
  const Rows before = reached_;
  for (uint32_t step = 0; step <= squares_; ++step) {
    if ((places >> step * (kMostSquares / squares_) & 1) != 0) enter(node_on(side, step));
  }
  if (reached_ != before) spread();
}

void LeafWater::enter_deepest() {
  LeafIndex deepest;
  float most = 0;
  for (uint32_t y = 0; y <= squares_; ++y) {
    for (uint32_t left = open_[y]; left != 0; left &= left - 1) {
      const uint32_t x = std::countr_zero(left);
      if (depth(x, y) > most) most = depth(x, y), deepest = {x, y};
    }
  }
  enter(deepest);
  spread();
}

void LeafWater::enter_at(Point place) {
  const auto square_of = [&](double along) {
    return static_cast<uint32_t>(std::clamp(along * squares_, 0.0, squares_ - 0.5));
  };
  const LeafIndex square{square_of(place.x), square_of(place.y)};
  // The node that adds most to the depth at the place is in the same water.
  LeafIndex best = square;
  double most = -1;
  for (uint32_t k = 0; k < 4; ++k) {
    const auto [x, y] = corner_of(square, k);
    const double part = depth(x, y) * (1 - std::abs(place.x * squares_ - x)) *
                        (1 - std::abs(place.y * squares_ - y));
    if ((open_[y] >> x & 1) != 0 && part > most) most = part, best = {x, y};
  }
  enter(best);
  spread();
}

void LeafWater::spread() {
  for (bool has_gained = true; has_gained && !is_all_reached();) {
    has_gained = false;
    for (uint32_t turn = 0; turn <= 2 * squares_; ++turn) {
      const uint32_t y = turn <= squares_ ? turn : 2 * squares_ - turn;
      uint32_t row = open_[y] & (reached_[y - (y > 0 ? 1 : 0)] | reached_[y] |
                                 reached_[std::min(y + 1, squares_)]);
      for (uint32_t before = 0; row != before;)
        before = row, row |= (row << 1 | row >> 1) & open_[y];
      has_gained = has_gained || row != reached_[y];
      reached_[y] = row;
    }
    // The depths at the nodes do not show what has blocked one.
    if (!has_gained && !has_blocks_) has_gained = cross_saddles();
  }
}

bool LeafWater::cross_saddles() {
  bool has_gained = false;
  for (uint32_t y = 0; y < squares_; ++y) {
    if (reached_[y] == open_[y] && reached_[y + 1] == open_[y + 1]) continue;
    for (uint32_t x = 0; x < squares_; ++x) {
      const uint32_t open = bits_of(open_, x, y), reached = bits_of(reached_, x, y);
      if (reached == 0 || reached == open ||
          (open != kRisingDiagonal && open != kFallingDiagonal) ||
          !joins_diagonal(depths_of(x, y))) {
        continue;
      }
      for (uint32_t k = 0; k < 4; ++k) enter(corner_of({x, y}, k));
      has_gained = true;
    }
  }
  return has_gained;
}

bool LeafWater::has_reached_corner(uint32_t corner) const {
  return (reached_[size_t{corner / 2} * squares_] >> corner % 2 * squares_ & 1) != 0;
}

LeafWater::Places LeafWater::reached_on(int side) const {
  const uint32_t stride = kMostSquares / squares_;
  Places places = 0;
  bool was_reached = false;
  for (uint32_t step = 0; step <= squares_; ++step) {
    const auto [x, y] = node_on(side, step);
    const bool is_reached = (reached_[y] >> x & 1) != 0;
    if (is_reached) places |= 1U << step * stride;
    if (is_reached && was_reached) places |= ((1U << stride) - 1) << (step - 1) * stride;
    was_reached = is_reached;
  }
  return places;
}

float LeafWater::mark_dry_parts(DividedLeaf& out) const {
  const uint32_t parts = kMostSquares / squares_;
  float deepest = 0;
  for (uint32_t y = 0; y < squares_; ++y) {
    for (uint32_t x = 0; x < squares_; ++x) {
      const uint32_t reached = bits_of(reached_, x, y), missed = bits_of(open_, x, y) & ~reached;
      if (missed == 0) continue;
      const CornerDepths at = depths_of(x, y);
      const int corner = std::countr_zero(missed);
      deepest = std::max(deepest, at[corner]);
      CellRect dry{0, 0, int32_t(parts), int32_t(parts)};
      if (reached != 0) {
        // The two waters lie in opposite quarters about the saddle.
        const double twist = double{at[0]} - at[1] - at[2] + at[3];
        if (has_blocks_ || !(std::abs(twist) > 0)) continue;
        const auto part_at = [&](double share) {
          return static_cast<int32_t>(std::lround(std::clamp(share, 0.0, 1.0) * parts));
        };
        (corner % 2 == 0 ? dry.x1 : dry.x0) = part_at((at[0] - at[2]) / twist);
        (corner / 2 == 0 ? dry.y1 : dry.y0) = part_at((at[0] - at[1]) / twist);
      }
      for (int32_t row = dry.y0; row < dry.y1; ++row) {
        out.dry_rows[y * parts + row] |= ((1U << dry.x1) - (1U << dry.x0)) << x * parts;
      }
    }
  }
  return deepest;
}

double LeafWater::wet_share(const DividedLeaf& divided) const {
  const bool is_whole = divided.dry_rows == DividedLeaf{}.dry_rows;
  const uint32_t parts = is_whole ? 1 : kMostSquares / squares_, side = parts * squares_;
  double sum = 0;
  for (uint32_t y = 0; y < side; ++y) {
    for (uint32_t x = 0; x < side; ++x) {
      if (divided.is_dry(x, y)) continue;
      const CornerDepths square = depths_of(x / parts, y / parts);
      CornerDepths part = square;
      for (uint32_t k = 0; parts > 1 && k < 4; ++k) {
        const LeafIndex corner = corner_of({x % parts, y % parts}, k);
        part[k] = depth_in_square(square, double(corner.x) / parts, double(corner.y) / parts);
      }
      sum += wet_share_of(part);
    }
  }
  return sum / (side * side);
}

}  // namespace underfoot
