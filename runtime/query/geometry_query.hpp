// What wheel contact and ray casts have in common.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "runtime/query/cursor.hpp"

namespace underfoot {

/// The unit vector along one of any size; none if that is zero or not finite.
inline std::optional<Vec3> direction_of(const Vec3& v) noexcept {
  const double largest = std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
  if (!std::isfinite(v.x) || !std::isfinite(v.y) || !std::isfinite(v.z) || largest == 0) return {};
  return Vec3{v.x / largest, v.y / largest, v.z / largest}.unit();
}

/// Further out than this, a double no longer resolves a micrometre.
inline constexpr double kFurthestMetres = 1e9;

/// A point of the cursor's frame in the database's coordinates; none if it is too far or no number.
inline std::optional<Vec3> placed_in_database(const Frame& frame, const Vec3& point) noexcept {
  const Point plan = frame.placed(point.x, point.y);
  const Vec3 placed{plan.x, plan.y, point.z + frame.z};
  const auto is_near = [](double metres) { return std::abs(metres) <= kFurthestMetres; };
  if (!is_near(placed.x) || !is_near(placed.y) || !is_near(placed.z)) return {};
  return placed;
}

/// While it lives, a query's z_ref is itself the limit of the query's reach.
class WithoutAllowance {
 public:
  explicit WithoutAllowance(Cursor& cursor) noexcept
      : cursor_(cursor), allowance_(std::exchange(cursor.allowance, 0)) {}
  WithoutAllowance(const WithoutAllowance&) = delete;
  WithoutAllowance& operator=(const WithoutAllowance&) = delete;
  ~WithoutAllowance() { cursor_.allowance = allowance_; }

 private:
  Cursor& cursor_;
  double allowance_;
};

/// Copies what a query says of a surface, apart from its shape, to a uf_contact or a uf_ray_hit.
template <class Answer>
void describe_surface(const uf_sample& sample, Answer& out) noexcept {
  out.friction = sample.friction;
  out.water_depth = sample.water_depth;
  out.material = sample.material;
  out.layer = sample.layer;
  out.overlay = sample.overlay;
  out.generation = sample.generation;
}

/// A uf_contact or a uf_ray_hit that has no point.
template <class Answer>
Answer answer_without_point(uint32_t status) noexcept {
  Answer answer{};
  Vec3{NAN, NAN, NAN}.store(answer.point);
  answer.normal[2] = 1;
  answer.status = status;
  return answer;
}

template <class Answer>
Answer refuse_question(Cursor& cursor) noexcept {
  cursor.record->queries.add(1);
  cursor.record->bad_input.add(1);
  return answer_without_point<Answer>(UF_BAD_INPUT);
}

}  // namespace underfoot
