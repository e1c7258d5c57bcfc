#include "runtime/soil/soil_step.hpp"

namespace underfoot {

namespace {

constexpr double kSmallestSoilWheel = 1e-3, kLargestSoilWheel = 1e3;
constexpr double kLongestStep = 1, kFastestHub = 1e4, kFastestSpin = 1e6;
/// The cosine of 80 degrees. A wheel that leans further lies on its side, which has no tread.
constexpr double kLeastAxleLevel = 0.1736;

/// These bound a step's work, in spacings. A longer move is a jump, and leaves no rut on its way.
constexpr double kLongestFootprint = 1024, kWidestFootprint = 256, kLongestSweep = 256;

bool is_within(double value, double least, double most) noexcept {
  return std::isgreaterequal(value, least) && std::islessequal(value, most);
}

bool has_sound_numbers(const uf_soil_wheel& wheel, double dt) noexcept {
  const auto is_speed = [](double speed) { return is_within(speed, -kFastestHub, kFastestHub); };
  return is_within(wheel.radius, kSmallestSoilWheel, kLargestSoilWheel) &&
         is_within(wheel.width, kSmallestSoilWheel, kLargestSoilWheel) &&
         is_within(wheel.spin, -kFastestSpin, kFastestSpin) && is_within(dt, 0, kLongestStep) &&
         dt > 0 && std::all_of(wheel.velocity, wheel.velocity + 3, is_speed);
}

bool can_press(const Cursor& cursor, const SoilWheel& wheel,
               const WheelFootprint& footprint) noexcept {
  if (!footprint.is_soft) return true;
  const RutGrid& grid = cursor.ruts.soil.grid;
  const Box plan = wheel.plan(footprint.back, footprint.front);
  const Point at = wheel.place(plan.xmin, plan.ymin);
  return plan.width() <= kLongestFootprint * grid.spacing &&
         plan.height() <= kWidestFootprint * grid.spacing && RutGrid::holds(grid.nodes(at.x, at.y));
}

uf_soil_force refuse_step(Cursor& cursor) noexcept {
  cursor.record->queries.add(1);
  cursor.record->bad_input.add(1);
  return {0, {}, {}, NAN, UF_BAD_INPUT};
}

/// Of the wheel that was nearest to where this one's velocity says it came from. One that is not
/// near, or is beside that place as the twin of a dual wheel is, is another wheel. Then this is a
/// new one, and takes the place of the wheel that has been idle for longest.
WheelMemory& recall(SoilStepper& stepper, const SoilWheel& wheel, const Vec3& move) noexcept {
  WheelMemory *nearest = nullptr, *idlest = stepper.wheels.data();
  double least = wheel.radius * wheel.radius / 4;
  for (WheelMemory& memory : stepper.wheels) {
    if (memory.turn < idlest->turn) idlest = &memory;
    if (memory.turn == 0) break;
    const Vec3 miss = wheel.own(wheel.hub + memory.hub * -1) + move * -1;
    if (dot(miss, miss) < least && std::abs(dot(miss, wheel.axle())) < wheel.width / 2) {
      nearest = &memory, least = dot(miss, miss);
    }
  }
  if (nearest == nullptr) *(nearest = idlest) = {.hub = wheel.hub};
  nearest->turn = ++stepper.turns;
  return *nearest;
}

Sweep sweep_of(const SoilWheel& wheel, const Vec3& moved, double longest) noexcept {
  const double ahead = moved.x, up = dot(moved, wheel.spoke());
  if (!(std::abs(ahead) > std::abs(up) / 2) || std::abs(ahead) > longest) return {};
  // The swept tread is the line along the move that touches the wheel from below.
  const double slope = up / ahead, secant = std::sqrt(1 + slope * slope);
  const double touch = wheel.radius * slope / secant;
  return {std::min(touch, touch - ahead), std::max(touch, touch - ahead),
          wheel.radius * (1 - secant), slope};
}

float wetness_of_weather(const Cursor& cursor, uint32_t& status) noexcept {
  for (int attempt = 0; attempt < 2; ++attempt) {
    const OverlayStamp stamp = cursor.overlay_stamp();
    if (!stamp.active()) return 0;
    const OverlayBuffer& buffer = cursor.view.overlays[stamp.buffer()];
    const float wetness = buffer.head->wetness.get();
    if (buffer.holds(stamp)) return wetness;
  }
  status |= UF_OVERLAY_UNKNOWN;
  return 0;
}

/// 1 - exp(-x), for x from 0.
double saturation(double x) noexcept {
  const double y = std::min(x, 1e3) / 4;
  const double root = 1 + y * (1 + y * (1.0 / 2 + y * (1.0 / 6 + y / 24)));
  return 1 - 1 / (root * root * root * root);
}

Mobilised blend(Mobilised from, Mobilised to, double share) noexcept {
  const auto part = static_cast<float>(share);
  return {from.along + (to.along - from.along) * part,
          from.across + (to.across - from.across) * part};
}

/// What the last step left at this distance ahead of its hub.
Mobilised mobilised_at(const WheelMemory& memory, double ahead) noexcept {
  const double place = std::clamp((ahead - memory.first_ahead) * memory.strips_per_metre, 0.0,
                                  double{kShearStrips - 1});
  const int strip = std::min(static_cast<int>(place), kShearStrips - 2);
  return blend(memory.strips[strip], memory.strips[strip + 1], place - strip);
}

/// Adds Janosi and Hanamoto's shear. Soil enters the footprint unsheared, and each bit of sliding
/// takes its stress a share of the rest of the way to its strength. That is their law while the
/// sliding keeps its direction, and it holds a wheel that stands on a slope.
void add_shear(const SoilWheel& wheel, const WheelFootprint& footprint, double travel, Point slide,
               WheelMemory& memory, Pressed& pressed) noexcept {
  const double length = (footprint.front - footprint.back) / kShearStrips;
  const double first = footprint.back + length / 2;
  const double slid = std::sqrt(slide.x * slide.x + slide.y * slide.y);
  const Mobilised full =
      slid > 0 ? Mobilised{static_cast<float>(-slide.x / slid), static_cast<float>(-slide.y / slid)}
               : Mobilised{};
  const double in_moduli = slid / pressed.shear_modulus, share = saturation(in_moduli);
  std::array<Mobilised, kShearStrips> strips{};
  // Sums by ahead, axle and spoke. Along the track the stress follows the tread, so its lever about
  // the axle is the radius.
  Vec3 along, twist, across_lever;
  double across = 0;
  for (int k = 0; k < kShearStrips; ++k) {
    const double ahead = first + k * length;
    const double inside = travel >= 0 ? pressed.front - ahead : ahead - pressed.back;
    if (inside < -length / 2) continue;
    if (inside > pressed.front - pressed.back + length + std::abs(travel)) continue;
    const double entered = std::max(inside, 0.0);
    strips[k] = entered < std::abs(travel)
                    ? blend({}, full, saturation(in_moduli * entered / std::abs(travel)))
                    : blend(mobilised_at(memory, ahead + travel), full, share);
    if (pressed.strips[k].force == 0) continue;
    const auto [force, moment] = pressed.strips[k];
    const double drop = wheel.drop(ahead), sideways = strips[k].across;
    along = along + Vec3{drop, wheel.radius * wheel.radius, ahead} * (strips[k].along * force);
    twist = twist + Vec3{ahead, 0, -drop} * (strips[k].along * moment);
    across += sideways * force;
    across_lever = across_lever + Vec3{ahead * force, moment, -drop * force} * sideways;
  }
  const double per_radius = 1 / wheel.radius;
  pressed.force =
      pressed.force + wheel.point(along.x, 0, along.z) * per_radius + footprint.across * across;
  pressed.moment =
      pressed.moment + wheel.point(twist.x, -along.y, twist.z) * per_radius +
      cross(wheel.point(across_lever.x, across_lever.y, across_lever.z), footprint.across);
  memory.first_ahead = first, memory.strips_per_metre = 1 / length;
  memory.strips = strips;
}

}  // namespace

uf_soil_force step_in_soil(Cursor& cursor, SoilStepper& stepper, const uf_soil_wheel& given,
                           double dt) noexcept {
  const auto hub = placed_in_database(cursor.frame, Vec3::of(given.hub));
  const auto axle = direction_of(Vec3::of(given.axle));
  if (!hub || !axle || !has_sound_numbers(given, dt)) return refuse_step(cursor);
  const double level = std::sqrt(axle->x * axle->x + axle->y * axle->y);
  if (level < kLeastAxleLevel) return refuse_step(cursor);

  const Point forward{axle->y / level, -axle->x / level};
  const double to_top = given.radius * level;
  const SoilWheel wheel{.hub = *hub,
                        .forward = cursor.frame.turned(forward.x, forward.y),
                        .z_limit = hub->z + std::clamp(cursor.allowance - to_top, 0.0, to_top),
                        .level = level,
                        .tilt = axle->z,
                        .radius = given.radius,
                        .width = given.width};
  const double* v = given.velocity;
  const Vec3 velocity{v[0] * forward.x + v[1] * forward.y, v[1] * forward.x - v[0] * forward.y,
                      v[2]};
  const WithoutAllowance exact_limit(cursor);
  const WheelFootprint footprint = find_footprint(cursor, wheel);
  if (!can_press(cursor, wheel, footprint)) return refuse_step(cursor);

  WheelMemory& memory = recall(stepper, wheel, velocity * dt);
  uf_soil_force out{0, {}, {}, footprint.sinkage, footprint.status};
  Pressed pressed;
  if (!footprint.is_empty()) {
    const Vec3 moved = wheel.own(wheel.hub + memory.hub * -1);
    pressed = stepper.press_columns(
        cursor, wheel, footprint,
        {sweep_of(wheel, moved, kLongestSweep * cursor.ruts.soil.grid.spacing),
         -dot(velocity, footprint.normal),
         footprint.is_flooded ? 1 : wetness_of_weather(cursor, out.status)});
  }
  memory.hub = wheel.hub;
  if (pressed.shear_modulus > 0) {
    // The whole tread slides as its lowest line does, so a wheel that rolls true has no shear.
    const double travel = dot(velocity, footprint.along) * dt;
    const Point slide{travel - given.spin * given.radius * dt,
                      dot(velocity, footprint.across) * dt};
    add_shear(wheel, footprint, travel, slide, memory, pressed);
  } else {
    memory.strips = {};
  }

  const auto to_frame = [&](const Vec3& own) {
    return Vec3{own.x * forward.x - own.y * forward.y + 0.0,
                own.x * forward.y + own.y * forward.x + 0.0, own.z};
  };
  to_frame(pressed.force).store(out.force);
  to_frame(pressed.moment).store(out.moment);
  out.status |= pressed.status;
  return out;
}

}  // namespace underfoot
