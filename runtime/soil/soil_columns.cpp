#include "runtime/soil/soil_columns.hpp"

#include "runtime/query/unrutted_query.hpp"
#include "runtime/soil/lanes.hpp"
#include "runtime/soil/soil_values.hpp"
#include "shm/rut_writer.hpp"

namespace underfoot {

namespace {

using lanes::all;
using lanes::Floats;
using lanes::Ints;
using lanes::Words;

constexpr size_t kQuadsInBlock = 32, kColumnsInBlock = 4 * kQuadsInBlock;
constexpr Floats kLaneNumbers{0, 1, 2, 3};
/// Vertical columns cannot bear on a vertical tread, so none counts as steeper than 78 degrees.
constexpr double kLeastTreadCosine = 0.2;
/// These keep a pressure finite. No wheel is deeper in the ground than the second.
constexpr float kShallowest = 1e-7F, kDeepest = 1e3F;
/// A longer move in one step, in spacings, is a jump and leaves no rut on its way.
constexpr double kLongestSweep = 256;
/// Rigid ground has no nodes, so its columns are laid out to suit the footprint.
constexpr double kRigidLength = 0.005;

/// The part of the way since the last step that the tread no longer covers. Between `back` and
/// `front`, the tread was at its lowest `sag + slope * ahead` above the lowest point it has now.
struct Sweep {
  double back = 0, front = 0, sag = 0, slope = 0;
};

Sweep sweep_of(const SoilWheel& wheel, const Vector& moved, double longest) noexcept {
  const double ahead = moved.x, up = dot(moved, wheel.spoke());
  if (!(std::abs(ahead) > std::abs(up) / 2) || std::abs(ahead) > longest) return {};
  // The swept tread is the line along the move that touches the wheel from below.
  const double slope = up / ahead, secant = std::sqrt(1 + slope * slope);
  const double touch = wheel.radius * slope / secant;
  return {std::min(touch, touch - ahead), std::max(touch, touch - ahead),
          wheel.radius * (1 - secant), slope};
}

/// In the wheel's coordinates.
Box plan_of(const SoilWheel& wheel, double back, double front) noexcept {
  const double least = wheel.drop(std::max(-back, front)) * wheel.tilt;
  const double most = wheel.drop(std::clamp(0.0, back, front)) * wheel.tilt;
  const double half = wheel.width / 2 * wheel.level;
  return {back, std::min(least, most) - half, front, std::max(least, most) + half};
}

/// Four columns, and where they are in the wheel's coordinates.
struct Quad {
  Floats ahead, left;
  Floats area;    ///< In plan. It is 0 for a node that the next tile has too.
  uint32_t node;  ///< Of the first, in its tile.
};

/// Gathers columns, and presses a block of them at a time.
class Press {
 public:
  Press(Cursor& cursor, const SoilWheel& wheel, const Footprint& footprint,
        const Stroke& stroke) noexcept
      : cursor_(cursor), wheel_(wheel), footprint_(footprint), stroke_(stroke) {
    z_ref_.fill(wheel.z_limit);
  }

  void press_nodes() noexcept;
  void press_rigid_ground() noexcept;
  Pressed result() noexcept;

 private:
  void press_tile(RutKey key, const Box& plan) noexcept;
  void add(const Quad& quad, Point first, Point step) noexcept;
  void press_block() noexcept;
  void look_up_ground() noexcept;
  void press_quads() noexcept;

  Cursor& cursor_;
  const SoilWheel& wheel_;
  const Footprint& footprint_;
  const Stroke& stroke_;
  Sweep sweep_;
  double column_length_ = 0, column_width_ = 0;
  PinnedTile* tile_ = nullptr;  ///< Of the block; null on rigid ground.

  size_t count_ = 0;
  std::array<Quad, kQuadsInBlock> quads_;
  std::array<double, kColumnsInBlock> x_, y_, z_, z_ref_;
  std::array<float, kColumnsInBlock> friction_;
  std::array<uint16_t, kColumnsInBlock> material_;
  std::array<uint32_t, kColumnsInBlock> status_;
  std::array<uint8_t, kColumnsInBlock> layer_;
  SoilLanes soil_;

  /// Of the pressure's force along the spoke and ahead, and each times its point's coordinates
  /// ahead, along the axle and down the spoke.
  struct Sums {
    Floats force{}, by_ahead{}, by_aside{}, by_drop{};
  } up_, forward_;
  Floats strength_{}, strength_by_modulus_{}, back_ = all(kDeepest), front_ = all(-kDeepest);
  Pressed out_;
};

void Press::press_nodes() noexcept {
  const RutGrid& grid = cursor_.ruts.soil.grid;
  column_length_ = column_width_ = grid.spacing;
  sweep_ = sweep_of(wheel_, stroke_.moved, kLongestSweep * grid.spacing);
  Box plan = plan_of(wheel_, footprint_.back, footprint_.front);
  if (sweep_.front > sweep_.back) {
    plan.xmin = std::min(plan.xmin, sweep_.back), plan.xmax = std::max(plan.xmax, sweep_.front);
  }
  plan.ymin -= grid.spacing / 2, plan.ymax += grid.spacing / 2;

  const Point middle = wheel_.place((plan.xmin + plan.xmax) / 2, (plan.ymin + plan.ymax) / 2);
  const double cos = std::abs(wheel_.forward.x), sin = std::abs(wheel_.forward.y);
  const Point reach{(plan.width() * cos + plan.height() * sin) / 2,
                    (plan.width() * sin + plan.height() * cos) / 2};
  const Point low = grid.nodes(middle.x - reach.x, middle.y - reach.y);
  const Point high = grid.nodes(middle.x + reach.x, middle.y + reach.y);
  const RutKey first = RutGrid::tile_of(static_cast<int64_t>(low.x), static_cast<int64_t>(low.y));
  const RutKey last = RutGrid::tile_of(static_cast<int64_t>(high.x), static_cast<int64_t>(high.y));
  for (uint32_t row = first.row(); row <= last.row(); ++row) {
    for (uint32_t column = first.column(); column <= last.column(); ++column) {
      press_tile(RutKey::of(column, row), plan);
    }
  }
  if ((out_.status & UF_RUT_LOST) != 0) cursor_.ruts.record->lost.add(1);
}

void Press::press_tile(RutKey key, const Box& plan) noexcept {
  const RutGrid& grid = cursor_.ruts.soil.grid;
  const Point corner = grid.metres(key.column() * double{kRutTileCells},  //
                                   key.row() * double{kRutTileCells});
  const Vector origin = wheel_.own({corner.x - wheel_.hub.x, corner.y - wheel_.hub.y, 0});
  const Vector east = wheel_.own({grid.spacing, 0, 0}), north = wheel_.own({0, grid.spacing, 0});
  // A row that runs along a side of the footprint is taken to cross it very slowly.
  const auto inverse = [](double step) { return 1 / (std::abs(step) > 1e-12 ? step : 1e-12); };
  const Point nodes_per{inverse(east.x), inverse(east.y)};
  const Floats area = all(grid.spacing * grid.spacing);

  PinnedTile tile(cursor_.ruts, key);
  tile_ = &tile;
  bool is_touched = false;
  for (uint32_t row = 0; row < kRutTileSide; ++row) {
    const Vector start = origin + north * row;
    const double a = (plan.xmin - start.x) * nodes_per.x, b = (plan.xmax - start.x) * nodes_per.x;
    const double c = (plan.ymin - start.y) * nodes_per.y, d = (plan.ymax - start.y) * nodes_per.y;
    const double from = std::max({std::min(a, b), std::min(c, d), -1.0});
    const double to = std::min({std::max(a, b), std::max(c, d), double{kRutTileCells}});
    if (to < std::max(from, 0.0)) continue;
    is_touched = true;
    const int first = static_cast<int>(from + 1), last = static_cast<int>(to);
    for (int next = first; next <= last; next += 4) {
      // The last four of a row are moved back into it. Those that come twice are left out.
      const int column = std::min<int>(next, kRutTileSide - 4);
      const Floats columns = kLaneNumbers + static_cast<float>(column);
      const Ints counts = (columns >= all(next)) & (columns < all(kRutTileCells));
      add({all(start.x) + all(east.x) * columns, all(start.y) + all(east.y) * columns,
           lanes::where(counts, row < kRutTileCells ? area : Floats{}),
           row * kRutTileSide + column},
          {corner.x + column * grid.spacing, corner.y + row * grid.spacing}, {grid.spacing, 0});
    }
  }
  press_block();
  tile_ = nullptr;
  if (is_touched && !tile.is_known()) out_.status |= UF_COARSE;
  if (tile.has_lost()) out_.status |= uint32_t{UF_RUT_LOST} | UF_OVERLAY_UNKNOWN;
}

void Press::press_rigid_ground() noexcept {
  const Box plan = plan_of(wheel_, footprint_.back, footprint_.front);
  const int quads = static_cast<int>(std::clamp(plan.width() / (4 * kRigidLength), 4.0, 32.0));
  // A wheel that leans on the ground bears on a narrow part of its tread.
  const bool leans = std::abs(dot(wheel_.axle(), footprint_.normal)) > 0.01;
  const int rows = leans ? 24 : 8;
  column_length_ = plan.width() / (4 * quads), column_width_ = plan.height() / rows;
  for (int row = 0; row < rows; ++row) {
    const double left = plan.ymin + (row + 0.5) * column_width_;
    for (int quad = 0; quad < quads; ++quad) {
      const double ahead = plan.xmin + (4 * quad + 0.5) * column_length_;
      add({all(ahead) + all(column_length_) * kLaneNumbers, all(left),
           all(column_length_ * column_width_), 0},
          wheel_.place(ahead, left),
          {wheel_.forward.x * column_length_, wheel_.forward.y * column_length_});
    }
  }
  press_block();
}

UF_INLINE void Press::add(const Quad& quad, Point first, Point step) noexcept {
  quads_[count_] = quad;
  for (int lane = 0; lane < 4; ++lane) {
    x_[4 * count_ + lane] = first.x + lane * step.x;
    y_[4 * count_ + lane] = first.y + lane * step.y;
  }
  if (++count_ == kQuadsInBlock) press_block();
}

void Press::press_block() noexcept {
  if (count_ == 0) return;
  look_up_ground();
  press_quads();
  count_ = 0;
}

/// A column that can take no rut gets the material kNoSoil.
void Press::look_up_ground() noexcept {
  // A batch is quickest in whole steps.
  const size_t columns = 4 * count_, padded = (columns + kBatchStep - 1) / kBatchStep * kBatchStep;
  std::fill(&x_[columns - 1] + 1, x_.data() + padded, x_[columns - 1]);
  std::fill(&y_[columns - 1] + 1, y_.data() + padded, y_[columns - 1]);
  uf_samples arrays{};
  arrays.z = z_.data(), arrays.friction = friction_.data(), arrays.material = material_.data();
  arrays.status = status_.data(), arrays.layer = layer_.data();
  const uint32_t status =
      query_batch_unrutted(cursor_, padded, x_.data(), y_.data(), z_ref_.data(), arrays);
  out_.status |= status;
  if (tile_ == nullptr) return material_.fill(kNoSoil);

  const bool has_one_layer = footprint_.outdoor_layers == (1U << kMaxSheets | 1);
  if (footprint_.has_even_layers && has_one_layer && (status & UF_OUTSIDE) == 0) return;
  for (size_t at = 0; at < columns; ++at) {
    const uint32_t outdoors = footprint_.has_even_layers
                                  ? footprint_.outdoor_layers
                                  : outdoor_layers_at(cursor_, {x_[at], y_[at]});
    if ((outdoors >> layer_[at] % kMaxSheets & 1) == 0 || (status_[at] & UF_OUTSIDE) != 0) {
      material_[at] = kNoSoil;
    }
  }
}

void Press::press_quads() noexcept {
  const double secant = 1 / wheel_.level, bottom = wheel_.hub.z - wheel_.radius * secant;
  const Floats radius = all(wheel_.radius), tilt = all(wheel_.tilt), per_level = all(secant);
  const Floats half_width = all(wheel_.width / 2), per_width = all(wheel_.level / column_width_);
  const Floats least_drop = all(kLeastTreadCosine * wheel_.radius);
  const Floats to_normal = all(footprint_.normal.z);
  const Floats to_units = all(1 / (footprint_.normal.z * kRutUnit));
  const Floats sweep_back = all(sweep_.back), sweep_front = all(sweep_.front);
  const Floats sweep_sag = all(sweep_.sag), sweep_slope = all(sweep_.slope);
  const Floats closing_speed = all(stroke_.closing_speed), first_strip = all(footprint_.back);
  const Floats strips_per_metre = all(kShearStrips / (footprint_.front - footprint_.back));
  const Floats zero{};

  for (size_t at = 0; at < count_; ++at) {
    const Quad& quad = quads_[at];
    const double* z = &z_[4 * at];
    const Floats ground{static_cast<float>(z[0] - bottom), static_cast<float>(z[1] - bottom),
                        static_cast<float>(z[2] - bottom), static_cast<float>(z[3] - bottom)};
    // The tread over each column: how far it is under the axle, and above its own lowest line.
    const Floats ahead = quad.ahead, squared = ahead * ahead;
    const Floats drop = lanes::sqrt(lanes::max(radius * radius - squared, zero));
    const Floats sag = drop > 0 ? squared / (radius + drop) : all(2 * kDeepest);
    const Floats swept_sag =
        (ahead > sweep_back) & (ahead < sweep_front) ? sweep_sag + sweep_slope * ahead : sag;
    const auto depth_at = [&](Floats above) {
      return lanes::min((ground - (above + quad.left * tilt) * per_level) * to_normal,
                        all(kDeepest));
    };
    const Floats depth = depth_at(sag), deepest = lanes::max(depth, depth_at(swept_sag));
    // A column at the tread's edge bears for the share of it that is covered.
    const Floats aside = (quad.left - tilt * (radius - lanes::min(swept_sag, radius))) * per_level;
    const Floats covered = lanes::min((half_width - lanes::abs(aside)) * per_width + 0.5F, all(1));

    Ints old_units{};
    if (tile_ != nullptr && tile_->nodes() != nullptr) {
      std::array<uint32_t, 4> words;
      copy_racing(words.data(), tile_->nodes() + quad.node, words.size());
      old_units = std::bit_cast<Ints>(tile_->code().depth_of(std::bit_cast<Words>(words)));
    }
    soil_.take(cursor_.view, &material_[4 * at], wheel_.width, stroke_.wetness);
    const Floats base = soil_.depth * to_normal;
    const Floats old_rut =
        lanes::min(__builtin_convertvector(old_units, Floats) * kRutUnit * to_normal, base);
    const Ints is_pressed = (deepest > old_rut) & (covered > 0);
    if (lanes::bits(is_pressed) == 0) continue;

    // Soil yields until what is left of its elastic compression bears Bekker's pressure.
    const Floats bekker = soil_.k * lanes::pow(lanes::max(deepest, all(kShallowest)), soil_.n);
    const Floats yielded = lanes::min(deepest - bekker * soil_.compliance, base);
    const Floats rut = lanes::max(old_rut, yielded);
    // Rounding down keeps a wheel that stands still at exactly that pressure.
    const Ints units = __builtin_convertvector(lanes::max(yielded, zero) * to_units, Ints);
    for (unsigned deeper = lanes::bits(is_pressed & (units > old_units)); deeper != 0;
         deeper &= deeper - 1) {
      const int lane = std::countr_zero(deeper);
      // A depth under a coarse height would be wrong for ever.
      if ((status_[4 * at + lane] & UF_COARSE) == 0) tile_->deepen(quad.node + lane, units[lane]);
    }

    const Ints touches = is_pressed & (depth > rut) & (quad.area > 0);
    if (lanes::bits(touches) == 0) continue;
    const Floats pressure =
        lanes::max(soil_.stiffness * (depth - rut) + soil_.damping * closing_speed, zero);
    const Floats area = lanes::where(touches, quad.area * covered * per_level);
    const Floats per_drop = 1 / lanes::max(drop, least_drop);
    const auto gather = [&](Sums& sums, Floats force) {
      sums.force += force, sums.by_ahead += force * ahead;
      sums.by_aside += force * aside, sums.by_drop += force * drop;
    };
    // The pressure acts along the tread's own normal, which is what resists the rolling.
    const Floats up = pressure * area;
    gather(up_, up * drop * per_drop);
    gather(forward_, -up * ahead * per_drop);

    Floats friction;
    std::memcpy(&friction, &friction_[4 * at], sizeof friction);
    friction = soil_.depth > 0 ? soil_.tan_friction : friction;
    const Floats strength = (soil_.cohesion + pressure * friction) * area * radius * per_drop;
    strength_ += strength, strength_by_modulus_ += strength * soil_.shear_modulus;
    back_ = touches ? lanes::min(back_, ahead) : back_;
    front_ = touches ? lanes::max(front_, ahead) : front_;
    const Floats place = lanes::max((ahead - first_strip) * strips_per_metre, zero);
    const Ints strip = __builtin_convertvector(lanes::min(place, all(kShearStrips - 1)), Ints);
    const Floats moment = strength * aside;
    for (int lane = 0; lane < 4; ++lane) {
      out_.strips[strip[lane]].force += strength[lane];
      out_.strips[strip[lane]].moment += moment[lane];
    }
  }
}

Pressed Press::result() noexcept {
  const auto apply = [&](const Sums& sums, Vector direction) {
    // On a tilted wheel, the tread's edge bears whatever would push it across the ground.
    direction = direction + footprint_.across * -dot(direction, footprint_.across);
    const Vector lever = wheel_.point(lanes::sum(sums.by_ahead), lanes::sum(sums.by_aside),
                                      -lanes::sum(sums.by_drop));
    out_.force = out_.force + direction * lanes::sum(sums.force);
    out_.moment = out_.moment + cross(lever, direction);
  };
  apply(up_, wheel_.spoke());
  apply(forward_, {1, 0, 0});
  const double strength = lanes::sum(strength_);
  if (strength > 0) out_.shear_modulus = lanes::sum(strength_by_modulus_) / strength;
  out_.back = std::min({back_[0], back_[1], back_[2], back_[3]}) - column_length_ / 2;
  out_.front = std::max({front_[0], front_[1], front_[2], front_[3]}) + column_length_ / 2;
  return out_;
}

}  // namespace

bool can_press(const Cursor& cursor, const SoilWheel& wheel, const Footprint& footprint) noexcept {
  if (!footprint.is_soft) return true;
  const RutGrid& grid = cursor.ruts.soil.grid;
  const Box plan = plan_of(wheel, footprint.back, footprint.front);
  const Point at = wheel.place(plan.xmin, plan.ymin);
  return plan.width() <= kLongestFootprint * grid.spacing &&
         plan.height() <= kWidestFootprint * grid.spacing && RutGrid::holds(grid.nodes(at.x, at.y));
}

Pressed press_columns(Cursor& cursor, const SoilWheel& wheel, const Footprint& footprint,
                      const Stroke& stroke) noexcept {
  Press press(cursor, wheel, footprint, stroke);
  if (footprint.is_soft) {
    press.press_nodes();
  } else {
    press.press_rigid_ground();
  }
  return press.result();
}

}  // namespace underfoot
