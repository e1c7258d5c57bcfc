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

/// How a wheel stands, in the cursor's frame.
struct Stance {
  Point forward;
  double spoke_y, spoke_z;  ///< As in PlacedWheel.
};

/// None if the axle is zero or not finite.
std::optional<Stance> stance_of(Vec3 axle) noexcept {
  // Only an axle whose squares would leave the range of a double has to be made a unit first.
  constexpr double kOrdinary = 1e100;
  const auto is_ordinary = [](double part) { return std::abs(part) < kOrdinary; };
  if (!is_ordinary(axle.x) || !is_ordinary(axle.y) || !is_ordinary(axle.z) ||
      std::abs(axle.x) + std::abs(axle.y) < 1 / kOrdinary) [[unlikely]] {
    const std::optional<Vec3> unit = direction_of(axle);
    if (!unit) return {};
    axle = *unit;
  }
  const double level_squared = axle.x * axle.x + axle.y * axle.y;
  const double level = std::sqrt(level_squared),
               length = std::sqrt(level_squared + axle.z * axle.z);
  return Stance{
      level > kUprightAxle * length ? Point{axle.y / level, -axle.x / level} : Point{1, 0},
      -axle.z / length, level / length};
}

Touch touch_by_model(PlacedWheel& wheel, int model) noexcept {
  // All of a wheel's queries are likely to be in one cell, whatever their turns.
  CellCache& cells = wheel.cursor.cells;
  cells.predictions.fill(&cells.place_of(wheel.cursor.scale.position(wheel.hub.x, wheel.hub.y)));
  const WithoutAllowance exact_limit(wheel.cursor);
  if (model == UF_CONTACT_ENVELOPING) return touch_enveloping(wheel);
  return model == UF_CONTACT_FOUR_POINT ? touch_four_points(wheel) : touch_single_point(wheel);
}

/// `hub` is in the database's coordinates.
UF_INLINE uf_contact find_contact(Cursor& cursor, const uf_wheel& given, const Vec3& hub,
                                  const Stance& stance) noexcept {
  const Point forward = stance.forward;
  const double to_top = given.radius * stance.spoke_z;
  PlacedWheel wheel{.cursor = cursor,
                    .hub = hub,
                    .forward = cursor.frame.turned(forward.x, forward.y),
                    .z_limit = hub.z + std::clamp(cursor.allowance - to_top, 0.0, to_top),
                    .spoke_y = stance.spoke_y,
                    .spoke_z = stance.spoke_z,
                    .radius = given.radius,
                    .half_width = std::max(given.width / 2, kLeastHalfWidth * given.radius)};
  const Touch touch = touch_by_model(wheel, given.model);

  const auto to_frame = [&](const Vec3& v) {
    return Vec3{v.x * forward.x - v.y * forward.y + 0.0, v.x * forward.y + v.y * forward.x + 0.0,
                v.z};
  };
  uf_contact contact{};
  (Vec3::of(given.hub) + to_frame(touch.point)).store(contact.point);
  to_frame(touch.normal).store(contact.normal);
  contact.penetration = given.radius - touch.distance;
  contact.error = wheel.error;
  contact.status = wheel.status;
  describe_surface(touch.sample, contact);
  return contact;
}

}  // namespace

uf_contact wheel_contact(Cursor& cursor, const uf_wheel& given) noexcept {
  const auto hub = placed_in_database(cursor.frame, Vec3::of(given.hub));
  const auto stance = stance_of(Vec3::of(given.axle));
  if (hub && stance && is_wheel(given)) return find_contact(cursor, given, *hub, *stance);
  auto refusal = refuse_question<uf_contact>(cursor);
  refusal.penetration = NAN;
  return refusal;
}

}  // namespace underfoot
