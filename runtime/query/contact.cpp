#include "runtime/query/contact.hpp"

#include "runtime/query/contact_models.hpp"

namespace underfoot {

namespace {

constexpr double kSmallestRadius = 1e-3, kLargestSize = 1e3;
/// In radii. Even a thin disc needs two points apart to find the slope across it.
constexpr double kLeastHalfWidth = 0.01;
/// An axle whose level part is shorter than this points straight up, and any direction is forward.
constexpr double kUprightAxle = 1e-9;

bool is_wheel(const uf_wheel& wheel) noexcept {
  return wheel.radius >= kSmallestRadius && wheel.radius <= kLargestSize && wheel.width >= 0 &&
         wheel.width <= kLargestSize && wheel.model >= UF_CONTACT_SINGLE_POINT &&
         wheel.model <= UF_CONTACT_ENVELOPING;
}

Touch touch_by_model(PlacedWheel& wheel, int model) noexcept {
  const WithoutAllowance exact_limit(wheel.cursor);
  if (model == UF_CONTACT_ENVELOPING) return touch_enveloping(wheel);
  return model == UF_CONTACT_FOUR_POINT ? touch_four_points(wheel) : touch_single_point(wheel);
}

}  // namespace

uf_contact wheel_contact(Cursor& cursor, const uf_wheel& given) noexcept {
  const auto hub = placed_in_database(cursor.frame, Vector::of(given.hub));
  const auto axle = direction_of(Vector::of(given.axle));
  if (!hub || !axle || !is_wheel(given)) {
    auto refusal = refuse_question<uf_contact>(cursor);
    refusal.penetration = NAN;
    return refusal;
  }
  const double level = std::sqrt(axle->x * axle->x + axle->y * axle->y);
  const Point forward =
      level > kUprightAxle ? Point{axle->y / level, -axle->x / level} : Point{1, 0};
  const double to_top = given.radius * level;
  PlacedWheel wheel{.cursor = cursor,
                    .hub = *hub,
                    .forward = cursor.frame.turned(forward.x, forward.y),
                    .z_limit = hub->z + std::clamp(cursor.allowance - to_top, 0.0, to_top),
                    .spoke_y = -axle->z,
                    .spoke_z = level,
                    .radius = given.radius,
                    .half_width = std::max(given.width / 2, kLeastHalfWidth * given.radius)};
  const Touch touch = touch_by_model(wheel, given.model);

  const auto to_frame = [&](const Vector& v) {
    return Vector{v.x * forward.x - v.y * forward.y + 0.0, v.x * forward.y + v.y * forward.x + 0.0,
                  v.z};
  };
  uf_contact contact{};
  (Vector::of(given.hub) + to_frame(touch.point)).store(contact.point);
  to_frame(touch.normal).store(contact.normal);
  contact.penetration = given.radius - touch.distance;
  contact.error = wheel.error;
  contact.status = wheel.status;
  describe_surface(touch.sample, contact);
  return contact;
}

}  // namespace underfoot
