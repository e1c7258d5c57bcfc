#include "compiler/readers/opendrive/profile.hpp"

#include <cmath>
#include <functional>
#include <map>

namespace underfoot::opendrive {
namespace {

/// In metres. Each band needs posts of its own, so the creases between closer ribs are left to
/// finer posts.
constexpr double kNarrowestBand = 0.75;
constexpr size_t kMostRibs = 32;
/// A change of slope that posts a metre apart hold to a quarter of a millimetre.
constexpr double kGentleCrease = 1e-3;

double across_strip(const Profile::Strip& strip, double s, double dt) {
  const auto& [a, b, c, d] = strip.coefficients;
  return Cubic{0, value_at(a, s), value_at(b, s), value_at(c, s), value_at(d, s)}.at(dt);
}

}  // namespace

bool Profile::has_strips() const {
  return inner_strips[kRight].exists || inner_strips[kLeft].exists;
}

void Profile::prepare() {
  for (Cubics& side : crossfall) {
    if (std::ranges::all_of(side, &Cubic::is_zero)) side.clear();
  }
  const auto is_zero = [](const Shape& s) {
    return std::ranges::all_of(s.across, &Cubic::is_zero);
  };
  if (std::ranges::all_of(shapes, is_zero)) shapes.clear();
  is_flat_ =
      crossfall[kRight].empty() && crossfall[kLeft].empty() && shapes.empty() && !has_strips();
  if (!has_strips()) return find_shape_ribs();
  if (outer_strips[kRight].exists) ribs_.push_back({0, -1});
  ribs_.emplace_back();
  if (outer_strips[kLeft].exists) ribs_.push_back({0, 1});
}

void Profile::find_shape_ribs() {
  constexpr double kSlopeOfAStep = 100;  // For each metre of it, so that steps come first.
  std::map<double, double> sharpness;
  if (!crossfall[kRight].empty() || !crossfall[kLeft].empty()) sharpness[0] = INFINITY;
  for (const Shape& shape : shapes) {
    Cubic before{0, shape.across.front().a};
    for (const Cubic& after : shape.across) {
      const double sharp = std::abs(after.b - before.slope_at(after.start)) +
                           kSlopeOfAStep * std::abs(after.a - before.at(after.start));
      if (sharp > kGentleCrease) sharpness[after.start] = std::max(sharpness[after.start], sharp);
      before = after;
    }
  }
  std::multimap<double, double, std::greater<>> sharpest_first;
  for (const auto& [t, sharp] : sharpness) sharpest_first.emplace(sharp, t);
  for (const auto& [sharp, t] : sharpest_first) {
    const double room = sharp > 0.2 ? 0.01 : kNarrowestBand, own = t;
    const auto is_near = [&](const Rib& rib) { return std::abs(rib.t - own) < room; };
    if (ribs_.size() < kMostRibs && std::ranges::none_of(ribs_, is_near)) ribs_.push_back({t});
  }
  std::ranges::sort(ribs_, {}, &Rib::t);
}

double Profile::rib_at(size_t rib, double s) const {
  const auto [t, sign] = ribs_[rib];
  if (!has_strips()) return t;
  const Cubics& width = inner_strips[sign > 0 ? kLeft : kRight].width;
  return value_at(strip_offset, s) + sign * std::max(0.0, value_at(width, s));
}

double Profile::strip_height_at(double s, double t) const {
  const double dt = t - value_at(strip_offset, s);
  const size_t side = dt > 0 ? kLeft : kRight;
  const Strip &inner = inner_strips[side], &outer = outer_strips[side];
  const double edge = sign_of_side(side) * std::max(0.0, value_at(inner.width, s));
  if (!outer.exists || std::abs(dt) <= std::abs(edge)) return across_strip(inner, s, dt);
  return across_strip(outer, s, dt - edge) + (outer.is_relative ? across_strip(inner, s, edge) : 0);
}

double Profile::shape_height_at(double s, double t) const {
  const Shape* shape = holding(shapes, s);
  if (shape == nullptr) return 0;
  const double near = held_value_at(shape->across, t);
  if (shape == &shapes.back()) return near;
  const Shape& next = shape[1];
  return near +
         (held_value_at(next.across, t) - near) * (s - shape->start) / (next.start - shape->start);
}

double Profile::height_at(double s, double t) const {
  if (is_flat_) return 0;
  const Cubics& fall = crossfall[t > 0 ? kLeft : kRight];
  return shape_height_at(s, t) + (has_strips() ? strip_height_at(s, t) : 0) -
         (fall.empty() ? 0 : std::abs(t) * std::tan(value_at(fall, s)));
}

void Profile::add_starts(std::vector<double>& out) const {
  const auto add = [&](const auto& records) {
    for (const auto& record : records) out.push_back(record.start);
  };
  add(shapes);
  add(strip_offset);
  for (const size_t side : {kRight, kLeft}) {
    add(crossfall[side]);
    for (const Strip* strip : {&inner_strips[side], &outer_strips[side]}) {
      add(strip->width);
      std::ranges::for_each(strip->coefficients, add);
    }
  }
}

}  // namespace underfoot::opendrive
