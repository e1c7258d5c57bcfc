// What a source says about a point: its column of surfaces, and what each of them is made of.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/geometry.hpp"
#include "compiler/source/field.hpp"
#include "format/page.hpp"

namespace underfoot {

/// The source names no material here, so land cover decides.
inline constexpr uint16_t kNoMaterial = 0xFFFF;
/// A surface with neither of these flags is the outdoor ground.
inline constexpr uint16_t kOffGround = cell::kDeck | cell::kUnderground;

struct Plane {
  double z = 0;  ///< At x = y = 0.
  double dzdx = 0, dzdy = 0;

  static Plane through(const Vec3& point, double dzdx, double dzdy) {
    return {point.z - dzdx * point.x - dzdy * point.y, dzdx, dzdy};
  }
  double height_at(Point p) const { return z + dzdx * p.x + dzdy * p.y; }
  bool operator==(const Plane&) const = default;
};

/// One surface that a vehicle could stand on, at one point.
struct Surface {
  double z = 0;
  float dzdx = 0, dzdy = 0;
  uint16_t material = kNoMaterial;
  uint16_t flags = 0;   ///< Any of cell::kFilled, cell::kDeck and cell::kUnderground.
  uint32_t source = 0;  ///< The place in Source::parts() of the last one that shaped it.

  /// Around the point, its height is that of `plane` plus that of `field`, if it has one. A page
  /// holds the plane exactly, and samples the field at its posts.
  const Field* field = nullptr;
  Plane plane{};
  bool on_face = false;  ///< Source::add_faces() gives a face that this surface is a part of.

  bool has_shape_of(const Surface& other) const {
    return field == other.field && plane == other.plane;
  }
};

/// A comparison of two heights on which a column's make-up depends. The make-up may change where
/// their difference passes through 0.
struct Threshold {
  double difference;
  Point gradient;
  bool curved;  ///< A field is involved, so the gradient holds only at the point.
};

/// How far one point's column holds around it, apart from break lines.
struct Neighbourhood {
  Box box;  ///< The area that is asked about.
  std::vector<Threshold> thresholds{};
  /// These may differ from cell to cell in `box`.
  bool flags_vary = false, materials_vary = false;
  /// If this is set, it gives a surface the height and the gradient that its page will hold at a
  /// point. Two surfaces that must meet with no step are compared by those.
  std::function<Surface(const Surface&, Point)> as_stored{};
};

/// Whether `a` lies more than `by` above `b`. Both have a z, a gradient and a field, as a Surface
/// does. The comparison is noted in `around`, unless that is null.
template <class Height>
bool is_above(const Height& a, const Height& b, double by, Neighbourhood* around) {
  const double difference = a.z - b.z - by;
  if (around != nullptr) {
    around->thresholds.push_back(
        {difference, {double{a.dzdx} - b.dzdx, double{a.dzdy} - b.dzdy}, a.field != b.field});
  }
  return difference > 0;
}

template <class Height>
bool is_within(const Height& a, const Height& b, double distance, Neighbourhood* around) {
  return !is_above(a, b, distance, around) && !is_above(b, a, distance, around);
}

/// The surfaces over each of a list of points, lowest first. A point with none is outside.
class Columns {
 public:
  void clear() {
    surfaces_.clear();
    ends_.assign(1, 0);
  }
  /// Adds to the column being built, which close_column() ends.
  void add(const Surface& surface) { surfaces_.push_back(surface); }
  void close_column() { ends_.push_back(static_cast<uint32_t>(surfaces_.size())); }

  size_t size() const { return ends_.size() - 1; }
  std::span<const Surface> operator[](size_t point) const {
    return {surfaces_.data() + ends_[point], surfaces_.data() + ends_[point + 1]};
  }
  /// Every surface of every column, for a wrapper that changes them all alike.
  std::span<Surface> all() { return surfaces_; }

  /// If this is set, one point is sampled, and sources add to it what they know.
  Neighbourhood* around = nullptr;

 private:
  std::vector<Surface> surfaces_;
  std::vector<uint32_t> ends_{0};
};

}  // namespace underfoot
