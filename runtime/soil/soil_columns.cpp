// The columns are gathered four at a time, in blocks. Each stage of the pressing is then a short
// loop over a block, because a processor overlaps the turns of a short loop and not of a long one.
#include "runtime/soil/soil_columns.hpp"

#include <numeric>

#include "runtime/query/four_lane_targets.hpp"
#include "runtime/query/unrutted_query.hpp"
#include "runtime/soil/soil_values.hpp"
#include "shm/rut_writer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/soil/soil_columns.cpp"
#include <hwy/foreach_target.h>
// This comes after it, to be included again with it.
#include "runtime/soil/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace underfoot::HWY_NAMESPACE {
namespace {

using lanes::all;
using lanes::Floats;
using lanes::Ints;
using lanes::load;
using lanes::store;

constexpr size_t kColumnsInBlock = 128;
/// Sums are kept apart for each of this many lanes, so that every processor adds in the same order.
constexpr size_t kSummedLanes = 8;
constexpr std::array<uint32_t, kRutTileSide> kFlatRow{};
constexpr auto kColumnNumbers = [] {
  std::array<float, kRutTileSide> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return numbers;
}();
/// Vertical columns cannot bear on a vertical tread, so none counts as steeper than 78 degrees.
constexpr double kLeastTreadCosine = 0.2;
/// These keep a pressure finite. No wheel is deeper in the ground than the second.
constexpr float kShallowest = 1e-7F, kDeepest = 1e3F, kFarAway = 1e30F;
/// A column that the tread only just misses is not pressed, however its place was rounded.
constexpr float kLeastCover = 0.01F;
/// Rigid ground has no nodes, so its columns are laid out to suit the footprint.
constexpr double kRigidLength = 0.005;
/// A depth under a coarse height would be wrong for ever, and no query feels one outside.
constexpr uint32_t kKeepsNoRut = uint32_t{UF_COARSE} | UF_OUTSIDE;

template <class Value>
using Columns = std::array<Value, kColumnsInBlock>;

struct alignas(64) Block {
  Columns<double> x, y, z_ref, z;  ///< In the database's coordinates.
  Columns<float> ahead, left;      ///< In the wheel's.
  Columns<float> area;             ///< In plan. It is 0 for a node that the next tile has too.
  Columns<uint32_t> old_words;     ///< The nodes, as they were read.

  Columns<float> friction;
  Columns<uint32_t> status;
  Columns<uint16_t> material;

  Columns<float> drop, aside;  ///< Of the tread over the column: under the axle, and along it.
  /// Of the tread under the original surface, along its normal: now, and at most in this step.
  Columns<float> depth, deepest;
  Columns<int32_t> old_units;

  Columns<int32_t> units;         ///< Of the rut that the wheel would leave in fresh soil.
  Columns<float> load, strength;  ///< The pressure, and the most shear, times the area.
  Columns<float> shear_modulus;

  std::array<uint32_t, kColumnsInBlock / 4> first_nodes;  ///< In the tile, of each four.
  size_t count = 0;
};

/// The pressure's force in one direction, and that times each coordinate of where it acts.
struct ForceSums {
  std::array<float, kSummedLanes> force{}, by_ahead{}, by_aside{}, by_drop{};

  UF_INLINE void add(size_t lane, Floats more, Floats ahead, Floats aside, Floats drop) noexcept {
    lanes::add_to(more, &force[lane]), lanes::add_to(more * ahead, &by_ahead[lane]);
    lanes::add_to(more * aside, &by_aside[lane]), lanes::add_to(more * drop, &by_drop[lane]);
  }
};

double total(const std::array<float, kSummedLanes>& sums) noexcept {
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

class Press {
 public:
  Press(Cursor& cursor, const SoilWheel& wheel, const WheelFootprint& footprint,
        const Stroke& stroke) noexcept
      : cursor_(cursor), wheel_(wheel), footprint_(footprint), stroke_(stroke) {
    block_.z_ref.fill(wheel.z_limit);
    const Vec3& normal = footprint.normal;
    const double secant = 1 / wheel.level;
    bound_ = {static_cast<float>(footprint.ceiling + wheel.radius * secant),
              static_cast<float>(-normal.x / normal.z),
              static_cast<float>(-normal.y / normal.z - wheel.tilt * secant),
              static_cast<float>(-secant / (2 * wheel.radius))};
  }

  void press_nodes() noexcept;
  void press_rigid_ground() noexcept;
  Pressed result() noexcept;

 private:
  /// The tread is no deeper in the ground than this polynomial. That spares the query for most of a
  /// rolling wheel's columns, which are behind it in its own rut.
  struct DepthBound {
    float constant, by_ahead, by_left, by_ahead_squared;

    template <class Vector>
    UF_INLINE Vector at(Vector ahead, Vector left) const noexcept {
      return constant + by_left * left + (by_ahead + by_ahead_squared * ahead) * ahead;
    }
  };

  void press_tile(RutKey key, const Box& plan, double south, double north) noexcept;
  void press_block() noexcept;
  void look_up_ground() noexcept;
  void meet_tread() noexcept;
  void yield() noexcept;
  void yield_as(const SoilValues& soil, uint16_t material) noexcept;
  void leave_rut() noexcept;
  void gather_forces(size_t first_lane) noexcept;

  Block block_;
  Cursor& cursor_;
  const SoilWheel& wheel_;
  const WheelFootprint& footprint_;
  const Stroke& stroke_;
  DepthBound bound_{};
  Sweep sweep_;
  double column_length_ = 0, column_width_ = 0;
  PinnedTile* tile_ = nullptr;   ///< Of the block; null on rigid ground.
  bool keeps_every_rut_ = true;  ///< No column of the block has a status of kKeepsNoRut.

  ForceSums up_, forward_;
  std::array<float, kSummedLanes> strength_{}, strength_by_modulus_{};
  std::array<std::array<StripStrength, kShearStrips>, kSummedLanes> strips_{};
  Floats back_ = all(kFarAway), front_ = all(-kFarAway);
  Pressed out_;
};

void Press::press_nodes() noexcept {
  const RutGrid& grid = cursor_.ruts.soil.grid;
  column_length_ = column_width_ = grid.spacing;
  sweep_ = stroke_.sweep;
  Box plan = wheel_.plan(footprint_.back, footprint_.front);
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
    const double first_row = row * double{kRutTileCells};
    for (uint32_t column = first.column(); column <= last.column(); ++column) {
      press_tile(RutKey::of(column, row), plan, low.y - first_row, high.y - first_row);
    }
  }
  if ((out_.status & UF_RUT_LOST) != 0) cursor_.ruts.record->lost.add(1);
}

/// The plan lies between the tile's rows `south` and `north`.
void Press::press_tile(RutKey key, const Box& plan, double south, double north) noexcept {
  const RutGrid& grid = cursor_.ruts.soil.grid;
  const double spacing = grid.spacing;
  const Point corner =
      grid.metres(key.column() * double{kRutTileCells}, key.row() * double{kRutTileCells});
  const Vec3 origin = wheel_.own({corner.x - wheel_.hub.x, corner.y - wheel_.hub.y, 0});
  const Vec3 east = wheel_.own({spacing, 0, 0}), up = wheel_.own({0, spacing, 0});
  // A row that runs along a side of the plan is taken to cross it very slowly.
  const auto inverse = [](double step) { return 1 / (std::abs(step) > 1e-12 ? step : 1e-12); };
  const Point nodes_per{inverse(east.x), inverse(east.y)};
  const Point enters{east.x >= -1e-12 ? plan.xmin : plan.xmax,
                     east.y >= -1e-12 ? plan.ymin : plan.ymax};
  const Point lengths{plan.width() * std::abs(nodes_per.x), plan.height() * std::abs(nodes_per.y)};
  const auto single = [](double value) { return static_cast<float>(value); };
  const float east_ahead = single(east.x), east_left = single(east.y);
  const float sweep_back = single(sweep_.back), sweep_front = single(sweep_.front);
  const Floats deepest_rut = all(footprint_.shallowest_soil);
  const DepthBound bound = bound_;
  alignas(64) std::array<double, kRutTileSide> eastings;
  for (int column = 0; column < int{kRutTileSide}; ++column) {
    eastings[column] = corner.x + column * spacing;
  }

  PinnedTile tile(cursor_.ruts, key);
  const RutCode code = tile.code();
  tile_ = &tile;
  bool is_touched = false;
  const int last_row = static_cast<int>(std::min<double>(north, kRutTileCells));
  for (int row = static_cast<int>(std::max(south + 1, 0.0)); row <= last_row; ++row) {
    const Point start{origin.x + up.x * row, origin.y + up.y * row};
    const Point entry{(enters.x - start.x) * nodes_per.x, (enters.y - start.y) * nodes_per.y};
    const double from = std::max({entry.x, entry.y, -1.0});
    const double to = std::min({entry.x + lengths.x, entry.y + lengths.y, double{kRutTileCells}});
    if (to < std::max(from, 0.0)) continue;
    is_touched = true;
    const int first = static_cast<int>(from + 1), last = static_cast<int>(to);
    const float row_ahead = single(start.x), row_left = single(start.y);
    const uint32_t* nodes =
        tile.nodes() != nullptr ? tile.nodes() + row * size_t{kRutTileSide} : kFlatRow.data();
    // Bit n: the tread may reach the node in column n.
    uint64_t wanted = 0;
    for (int column = first & -int{lanes::kCount}; column <= last; column += lanes::kCount) {
      const auto columns = load<Floats>(&kColumnNumbers[column]);
      const Floats ahead = row_ahead + east_ahead * columns;
      const Floats depth = bound.at(ahead, row_left + east_left * columns);
      // GCC fills an array in two halves, and a load of the whole must then wait for both.
      lanes::Words words;
      copy_racing(reinterpret_cast<uint32_t*>(&words), nodes + column, lanes::kCount);
      const Ints rut = lanes::depths_of(words, code);
      const Floats floor = lanes::min(__builtin_convertvector(rut, Floats) * kRutUnit, deepest_rut);
      const Ints is_swept = (ahead > sweep_back) & (ahead < sweep_front);
      wanted |= uint64_t{lanes::bits((depth > floor) | is_swept)} << column;
    }
    wanted &= (uint64_t{2} << last) - (uint64_t{1} << first);

    const double northing = corner.y + row * spacing;
    const auto area = single(row < int{kRutTileCells} ? spacing * spacing : 0) - four::Floats{};
    for (; wanted != 0; wanted &= ~(uint64_t{15} << std::countr_zero(wanted))) {
      // The last four of a row are moved back into it. Those that come twice get no area.
      const int next = std::countr_zero(wanted), column = std::min<int>(next, kRutTileSide - 4);
      const auto columns = load<four::Floats>(&kColumnNumbers[column]);
      const four::Ints counts =
          (columns >= kColumnNumbers[next]) & (columns < float{kRutTileCells});
      const size_t at = block_.count;
      store(row_ahead + east_ahead * columns, &block_.ahead[at]);
      store(row_left + east_left * columns, &block_.left[at]);
      store(lanes::where(counts, area), &block_.area[at]);
      copy_racing(&block_.old_words[at], nodes + column, 4);
      std::memcpy(&block_.x[at], &eastings[column], 4 * sizeof eastings[0]);
      store(four::Doubles{northing, northing}, &block_.y[at]);
      store(four::Doubles{northing, northing}, &block_.y[at + 2]);
      block_.first_nodes[at / 4] = row * kRutTileSide + column;
      if ((block_.count = at + 4) == kColumnsInBlock) press_block();
    }
  }
  press_block();
  tile_ = nullptr;
  if (is_touched && !tile.is_known()) out_.status |= UF_COARSE;
  if (tile.has_lost()) out_.status |= uint32_t{UF_RUT_LOST} | UF_OVERLAY_UNKNOWN;
}

void Press::press_rigid_ground() noexcept {
  const Box plan = wheel_.plan(footprint_.back, footprint_.front);
  const int fours = static_cast<int>(std::clamp(plan.width() / (4 * kRigidLength), 4.0, 32.0));
  // A wheel that leans on the ground bears on a narrow part of its tread.
  const int rows = std::abs(dot(wheel_.axle(), footprint_.normal)) > 0.01 ? 24 : 8;
  column_length_ = plan.width() / (4 * fours), column_width_ = plan.height() / rows;
  const auto spread = [](double value) { return static_cast<float>(value) - four::Floats{}; };
  for (int row = 0; row < rows; ++row) {
    const double left = plan.ymin + (row + 0.5) * column_width_;
    for (int column = 0; column < 4 * fours; column += 4) {
      const four::Floats ahead = spread(plan.xmin + (column + 0.5) * column_length_) +
                                 spread(column_length_) * load<four::Floats>(kColumnNumbers.data());
      if (lanes::bits(bound_.at(ahead, spread(left)) > 0) == 0) continue;
      const size_t at = block_.count;
      store(ahead, &block_.ahead[at]), store(spread(left), &block_.left[at]);
      store(spread(column_length_ * column_width_), &block_.area[at]);
      store(four::Words{}, &block_.old_words[at]);
      for (size_t lane = 0; lane < 4; ++lane) {
        const Point place = wheel_.place(ahead[lane], left);
        block_.x[at + lane] = place.x, block_.y[at + lane] = place.y;
      }
      if ((block_.count = at + 4) == kColumnsInBlock) press_block();
    }
  }
  press_block();
}

void Press::press_block() noexcept {
  Block& b = block_;
  const size_t gathered = b.count;
  if (gathered == 0) return;
  // A batch is quickest in whole steps, so the first four columns come again, with no area.
  for (; b.count % kBatchStep != 0; b.count += 4) {
    const auto repeat = [&](auto&... arrays) {
      (std::memcpy(&arrays[b.count], &arrays[0], 4 * sizeof arrays[0]), ...);
    };
    repeat(b.x, b.y, b.ahead, b.left, b.old_words);
    store(four::Floats{}, &b.area[b.count]);
  }
  look_up_ground();
  meet_tread();
  yield();
  for (size_t lane = 0; lane < kSummedLanes; lane += lanes::kCount) gather_forces(lane);
  b.count = gathered;
  if (tile_ != nullptr) leave_rut();
  b.count = 0;
}

/// A rigid column gets the material kNoSoil. Beyond the terrain's edge, the nearest soil goes on.
void Press::look_up_ground() noexcept {
  Block& b = block_;
  Columns<uint8_t> layers;
  const bool has_one_layer =
      footprint_.has_even_layers && footprint_.outdoor_layers == (1U << kMaxSheets | 1);
  uf_samples arrays{};
  arrays.z = b.z.data(), arrays.material = b.material.data();
  // Open ground of one soft soil needs no more than those.
  if (has_one_layer && footprint_.shallowest_soil > 0 &&
      query_batch_unrutted(cursor_, b.count, b.x.data(), b.y.data(), b.z_ref.data(), arrays) == 0 &&
      std::equal(&b.material[1], b.material.data() + b.count, b.material.data()) &&
      is_soft(cursor_.view, b.material[0])) {
    keeps_every_rut_ = true;
    return;
  }
  arrays.friction = b.friction.data();
  arrays.status = b.status.data(), arrays.layer = has_one_layer ? nullptr : layers.data();
  const uint32_t status =
      query_batch_unrutted(cursor_, b.count, b.x.data(), b.y.data(), b.z_ref.data(), arrays);
  out_.status |= status;
  keeps_every_rut_ = (status & kKeepsNoRut) == 0;
  if (tile_ == nullptr) return b.material.fill(kNoSoil);
  if (has_one_layer) return;
  for (size_t at = 0; at < b.count; ++at) {
    const uint32_t outdoors = footprint_.has_even_layers
                                  ? footprint_.outdoor_layers
                                  : outdoor_layers_at(cursor_, {b.x[at], b.y[at]});
    if ((outdoors >> layers[at] % kMaxSheets & 1) == 0) b.material[at] = kNoSoil;
  }
}

void Press::meet_tread() noexcept {
  Block& b = block_;
  const double secant = 1 / wheel_.level, bottom = wheel_.hub.z - wheel_.radius * secant;
  const Floats radius = all(wheel_.radius), tilt = all(wheel_.tilt), per_level = all(secant);
  const Floats half_width = all(wheel_.width / 2), per_width = all(wheel_.level / column_width_);
  const Floats to_normal = all(footprint_.normal.z);
  const RutCode code = tile_ != nullptr ? tile_->code() : RutCode({});
  const Floats sweep_back = all(sweep_.back), sweep_front = all(sweep_.front);
  const Floats sweep_sag = all(sweep_.sag), sweep_slope = all(sweep_.slope);
  for (size_t at = 0, count = b.count; at < count; at += lanes::kCount) {
    const auto ahead = load<Floats>(&b.ahead[at]), left = load<Floats>(&b.left[at]);
    const Floats ground = lanes::above(&b.z[at], bottom) - left * tilt * per_level;
    // The sag is how far the tread is above its own lowest line.
    const Floats drop = lanes::sqrt(lanes::max(radius * radius - ahead * ahead, Floats{}));
    const Floats sag = ahead * ahead / (radius + drop) + lanes::where(drop == 0, all(kFarAway));
    const Floats swept_sag =
        ((ahead > sweep_back) & (ahead < sweep_front)) ? sweep_sag + sweep_slope * ahead : sag;
    const Floats aside = (left - tilt * (radius - lanes::min(swept_sag, radius))) * per_level;
    // A column at the tread's edge bears for the share of it that is covered.
    const Floats covered = lanes::min((half_width - lanes::abs(aside)) * per_width + 0.5F, all(1));
    const Floats depth = (ground - sag * per_level) * to_normal;
    const Floats deepest = lanes::max(depth, (ground - swept_sag * per_level) * to_normal);
    store(
        lanes::where(covered > kLeastCover, lanes::min(lanes::max(depth, Floats{}), all(kDeepest))),
        &b.depth[at]);
    store(lanes::where(covered > kLeastCover, lanes::min(deepest, all(kDeepest))), &b.deepest[at]);
    store(load<Floats>(&b.area[at]) * covered * per_level, &b.area[at]);
    store(drop, &b.drop[at]), store(aside, &b.aside[at]);
    store(lanes::depths_of(load<lanes::Words>(&b.old_words[at]), code), &b.old_units[at]);
  }
}

/// Each material of the block in turn. There is seldom more than one.
void Press::yield() noexcept {
  constexpr uint16_t kDone = UINT16_MAX;
  const std::span<uint16_t> materials(block_.material.data(), block_.count);
  for (uint16_t material = materials[0]; material != kDone;) {
    yield_as(soil_values_of(cursor_.view, material, wheel_.width, stroke_.wetness), material);
    if (std::equal(materials.begin() + 1, materials.end(), materials.begin())) return;
    std::replace(materials.begin(), materials.end(), material, kDone);
    material = *std::min_element(materials.begin(), materials.end());
  }
}

void Press::yield_as(const SoilValues& soil, uint16_t material) noexcept {
  using Ids = uint16_t __attribute__((vector_size(2 * lanes::kCount)));
  Block& b = block_;
  const size_t count = b.count;
  alignas(64) Columns<float> bekker;
  for (size_t at = 0; at < count; at += lanes::kCount) {
    const Floats deepest = lanes::max(load<Floats>(&b.deepest[at]), all(kShallowest));
    store(soil.k * lanes::pow(deepest, soil.n), &bekker[at]);
  }
  const Floats base = all(soil.depth * footprint_.normal.z), compliance = all(1 / soil.stiffness);
  const Floats to_metres = all(footprint_.normal.z * kRutUnit), to_units = 1 / to_metres;
  const Floats damping = all(soil.damping * stroke_.closing_speed), stiffness = all(soil.stiffness);
  const Floats cohesion = all(soil.cohesion), tan_friction = all(soil.tan_friction);
  const Floats shear_modulus = all(soil.shear_modulus);
  const bool is_rigid = soil.depth == 0;
  for (size_t at = 0; at < count; at += lanes::kCount) {
    // Soil yields until what is left of its elastic compression bears Bekker's pressure.
    const Floats plastic = load<Floats>(&b.deepest[at]) - load<Floats>(&bekker[at]) * compliance;
    const Floats yielded = lanes::min(lanes::max(plastic, Floats{}), base);
    const Floats old_rut =
        __builtin_convertvector(load<Ints>(&b.old_units[at]), Floats) * to_metres;
    const Floats compression =
        load<Floats>(&b.depth[at]) - lanes::max(lanes::min(old_rut, base), yielded);
    const Floats pressure = lanes::max(stiffness * compression + damping, Floats{});
    const Floats area = lanes::where(compression > 0, load<Floats>(&b.area[at]));
    const Floats friction = is_rigid ? load<Floats>(&b.friction[at]) : tan_friction;

    const Ints is_ours = __builtin_convertvector(load<Ids>(&b.material[at]), Ints) == material;
    // Rounding down keeps a wheel that stands still at exactly that pressure.
    lanes::store_where(is_ours, __builtin_convertvector(yielded * to_units, Ints), &b.units[at]);
    lanes::store_where(is_ours, pressure * area, &b.load[at]);
    lanes::store_where(is_ours, (cohesion + pressure * friction) * area, &b.strength[at]);
    lanes::store_where(is_ours, shear_modulus, &b.shear_modulus[at]);
  }
}

void Press::leave_rut() noexcept {
  Block& b = block_;
  for (size_t at = 0; !keeps_every_rut_ && at < b.count; ++at) {
    if ((b.status[at] & kKeepsNoRut) != 0) b.units[at] = 0;
  }
  const RutCode code = tile_->code();
  for (size_t at = 0, count = b.count; at < count; at += 4) {
    const auto units = load<four::Ints>(&b.units[at]);
    const unsigned deeper = lanes::bits(units > load<four::Ints>(&b.old_units[at]));
    if (deeper == 0) continue;
    std::array<uint32_t, 4> words;
    store(code.word_of(reinterpret_cast<four::Words>(units)), words.data());
    tile_->deepen(b.first_nodes[at / 4], deeper, &b.old_words[at], words.data());
  }
}

void Press::gather_forces(size_t first_lane) noexcept {
  const Block& b = block_;
  const Floats radius = all(wheel_.radius), least_drop = all(kLeastTreadCosine * wheel_.radius);
  const Floats first_strip = all(footprint_.back);
  const Floats strips_per_metre = all(kShearStrips / (footprint_.front - footprint_.back));
  alignas(64) Columns<float> strengths, moments;
  alignas(64) Columns<int32_t> strips;
  for (size_t at = first_lane, count = b.count; at < count; at += kSummedLanes) {
    const auto ahead = load<Floats>(&b.ahead[at]), aside = load<Floats>(&b.aside[at]);
    const auto drop = load<Floats>(&b.drop[at]);
    // The pressure acts along the tread's own normal, which is what resists the rolling.
    const Floats per_drop = 1 / lanes::max(drop, least_drop);
    const Floats push = load<Floats>(&b.load[at]) * per_drop;
    up_.add(first_lane, push * drop, ahead, aside, drop);
    forward_.add(first_lane, -push * ahead, ahead, aside, drop);
    const Floats strength = load<Floats>(&b.strength[at]) * radius * per_drop;
    lanes::add_to(strength, &strength_[first_lane]);
    lanes::add_to(strength * load<Floats>(&b.shear_modulus[at]), &strength_by_modulus_[first_lane]);
    const Floats apart = lanes::where(strength == 0, all(kFarAway));
    back_ = lanes::min(back_, ahead + apart), front_ = lanes::max(front_, ahead - apart);
    const Floats place = lanes::max((ahead - first_strip) * strips_per_metre, Floats{});
    store(__builtin_convertvector(lanes::min(place, all(kShearStrips - 1)), Ints), &strips[at]);
    store(strength, &strengths[at]), store(strength * aside, &moments[at]);
  }
  for (size_t at = first_lane, count = b.count; at < count; at += kSummedLanes) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < lanes::kCount; ++lane) {
      StripStrength& strip = strips_[first_lane + lane][strips[at + lane]];
      strip.force += strengths[at + lane], strip.moment += moments[at + lane];
    }
  }
}

Pressed Press::result() noexcept {
  const auto apply = [&](const ForceSums& sums, Vec3 direction) {
    // On a tilted wheel, the tread's edge bears whatever would push it across the ground.
    direction = direction + footprint_.across * -dot(direction, footprint_.across);
    const Vec3 lever =
        wheel_.point(total(sums.by_ahead), total(sums.by_aside), -total(sums.by_drop));
    out_.force = out_.force + direction * total(sums.force);
    out_.moment = out_.moment + cross(lever, direction);
  };
  apply(up_, wheel_.spoke());
  apply(forward_, {1, 0, 0});
  for (size_t k = 0; k < kShearStrips; k += lanes::kCount / 2) {
    Floats sum{};
    for (const auto& strips : strips_) sum += load<Floats>(&strips[k]);
    store(sum, static_cast<void*>(&out_.strips[k]));
  }
  if (total(strength_) > 0) out_.shear_modulus = total(strength_by_modulus_) / total(strength_);
  out_.back = kFarAway, out_.front = -kFarAway;
  for (size_t lane = 0; lane < lanes::kCount; ++lane) {
    out_.back = std::min(out_.back, back_[lane] - column_length_ / 2);
    out_.front = std::max(out_.front, front_[lane] + column_length_ / 2);
  }
  return out_;
}

}  // namespace

Pressed press_on_target(Cursor& cursor, const SoilWheel& wheel, const WheelFootprint& footprint,
                        const Stroke& stroke) noexcept {
  Press press(cursor, wheel, footprint, stroke);
  if (footprint.is_soft) {
    press.press_nodes();
  } else {
    press.press_rigid_ground();
  }
  return press.result();
}

}  // namespace underfoot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace underfoot {

PressColumns press_columns_for_processor() {
  return UNDERFOOT_FOR_PROCESSOR(press_on_target);
}

}  // namespace underfoot
#endif
