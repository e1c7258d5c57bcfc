#include "compiler/generate/erosion.hpp"

#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "compiler/generate/drainage.hpp"
#include "format/lattice.hpp"

namespace underfoot {
namespace {

/// In this many seasons, one drop falls for each cell. Slopes settle at the end of each season.
constexpr uint64_t kSeasons = 32;
constexpr uint64_t kSeasonsBetweenOverflows = 8;
/// Hillsides stand at up to this many times the mean slope along an axis at the start.
constexpr double kTalusRatio = 3.4;
/// One part in this many of a height difference creeps downhill in a season.
constexpr int32_t kCreep = 8;
/// A drop lets go of 2^-this of its load in each cell.
constexpr int kSettlingShift = 8;
constexpr int kMaxPasses = 4095;
/// A drop soaks away after this many cells, or this many hollows.
constexpr int kMaxSteps = 256, kMaxHollows = 8;

int wrapped(int k, int count) {
  return k < 0 ? count - 1 : k == count ? 0 : k;
}

int32_t as_talus(double rise) {
  return static_cast<int32_t>(std::clamp(rise, 1.0, kMaxErodedHeight / kHeightUnit / 2));
}

double mean_rise(const Grid<int32_t>& heights, int32_t base_height) {
  int64_t sum = 0, count = 0;
  for (int j = 1; j < heights.height(); ++j) {
    for (int i = 1; i < heights.width(); ++i) {
      const int32_t here = heights(i, j);
      if (here <= base_height) continue;
      sum += std::abs(here - heights(i - 1, j));
      sum += std::abs(here - heights(i, j - 1));
      count += 2;
    }
  }
  return static_cast<double>(sum) / static_cast<double>(std::max<int64_t>(1, count));
}

/// The steepest way down, with a random weight on each way so that no direction is favoured.
int choose_way(const std::array<const int32_t*, 3>& rows, const std::array<int, 3>& columns,
               uint64_t dice) {
  const int64_t here = rows[1][columns[1]];
  int64_t best = INT64_MIN;
#pragma GCC unroll 8
  for (int way = 0; way < 8; ++way) {
    const int64_t fall = here - rows[1 + kWayNorth[way]][columns[1 + kWayEast[way]]];
    const auto die = static_cast<int64_t>(dice >> 8 * way & 255);
    const int64_t weight = way < 4 ? 256 + die : (256 + die) * 181 >> 8;
    best = std::max(best, fall * (weight * 8) + way);
  }
  return static_cast<int>(best & 7);
}

}  // namespace

Erosion::Erosion(Grid<int32_t> heights, int32_t base_height, const ErosionOptions& options,
                 uint64_t key)
    : heights_(std::move(heights)),
      passes_(heights_.width(), heights_.height()),
      base_height_(base_height),
      talus_(as_talus(kTalusRatio * mean_rise(heights_, base_height))),
      options_(options),
      random_(key),
      season_length_(std::max<uint64_t>(8, heights_.size() / kSeasons)),
      cuts_(kMaxPasses + 1) {}

void Erosion::step(uint64_t drops) {
  for (; drops > 0 && !done(); --drops) {
    if (fallen_ % season_length_ == 0) begin_season();
    run_drop();
    if (++fallen_ % season_length_ == 0 || done()) end_season();
  }
}

void Erosion::begin_season() {
  const double size =
      1 + options_.climate * static_cast<double>(fallen_) / static_cast<double>(options_.drops);
  // Each further drop cuts less, so that a stream cuts as the square root of its discharge does.
  for (int passes = 0; passes <= kMaxPasses; ++passes) {
    const double share = 2 * size * options_.erodibility / std::sqrt(passes + 1.0);
    cuts_[passes] = static_cast<int32_t>(65536 * std::min(share, 0.9));
  }
}

void Erosion::run_drop() {
  const int width = heights_.width(), height = heights_.height();
  int i = static_cast<int>(random_.below(width));
  int j = static_cast<int>(random_.below(height));
  int64_t load = 0, eroded = 0, came_from = INT32_MAX;
  int hollows = 0;
  for (int step = 0; step < kMaxSteps && heights_(i, j) > base_height_; ++step) {
    int32_t& here = heights_(i, j);
    const std::array<int, 3> columns{wrapped(i - 1, width), i, wrapped(i + 1, width)};
    const std::array<const int32_t*, 3> rows{&heights_(0, wrapped(j - 1, height)), &here - i,
                                             &heights_(0, wrapped(j + 1, height))};
    const int way = choose_way(rows, columns, random_.bits());
    const int next_i = columns[1 + kWayEast[way]], next_j = wrapped(j + kWayNorth[way], height);
    const int64_t fall = int64_t{here} - heights_(next_i, next_j);
    int64_t change = 0;
    if (fall > 0) {
      uint16_t& passes = passes_(i, j);
      const int64_t cut = fall * cuts_[passes] >> 16;
      passes += passes < kMaxPasses ? 1 : 0;
      eroded += cut;
      change = std::min(load >> kSettlingShift, std::max<int64_t>(0, came_from - here) / 2) - cut;
    } else {
      change = std::min(load, talus_ / 256 - fall);
    }
    here += static_cast<int32_t>(change);
    load -= change;
    if (fall <= 0 && (load == 0 || ++hollows > kMaxHollows)) break;
    came_from = here;
    i = next_i;
    j = next_j;
  }
  mass_.eroded += eroded;
  mass_.deposited += eroded - load;
  mass_.washed_away += load;
}

void Erosion::end_season() {
  const uint64_t season = (fallen_ - 1) / season_length_;
  const uint64_t drops = fallen_ - season * season_length_;
  if (drops == season_length_ && options_.erodibility > 0) {
    // A gorge that is cut just before the end would have no time to grow side valleys.
    const bool late = season > 0 && options_.drops - fallen_ < kSeasons / 8 * season_length_;
    if (season % kSeasonsBetweenOverflows == 0 && !late) overflow();
    slump();
    creep();
  }
  if (options_.uplift > 0) uplift(static_cast<double>(drops) / static_cast<double>(options_.drops));
  if ((season + 1) % (kSeasons / 2) == 0) {
    for (uint16_t& passes : passes_) passes /= 2;
  }
}

void Erosion::overflow() {
  const Drainage drainage = drain(heights_, base_height_, Rim::closed);
  const int32_t least_fall = talus_ / 96;
  for (auto cell = drainage.order.rbegin(); cell != drainage.order.rend(); ++cell) {
    int32_t& next = heights_[drainage.receiver(*cell)];
    const int32_t cut =
        std::max(0, next - std::max(base_height_ + 1, heights_[*cell] - least_fall));
    next -= cut;
    mass_.eroded += cut;
    mass_.washed_away += cut;
  }
}

void Erosion::slump() {
  const int width = heights_.width(), height = heights_.height();
  const int32_t corner_talus = talus_ + static_cast<int32_t>(int64_t{talus_} * 53 / 128);
  int64_t slid = 0;
  // One sweep from the south-west and one from the north-east carry a slide up a whole hillside.
  for (const int back : {-1, 1}) {
    for (int row = 0; row < height; ++row) {
      const int j = back < 0 ? row : height - 1 - row;
      int32_t* here = &heights_(0, j);
      const int32_t* behind = &heights_(0, wrapped(j + back, height));
      for (int column = 0; column < width; ++column) {
        const int i = back < 0 ? column : width - 1 - column;
        const int before = wrapped(i + back, width), after = wrapped(i - back, width);
        const int32_t stable = std::min(std::min(here[before], behind[i]) + talus_,
                                        std::min(behind[before], behind[after]) + corner_talus);
        const int32_t lost = std::max(0, here[i] - std::max(stable, base_height_ + 1));
        here[i] -= lost;
        slid += lost;
      }
    }
  }
  mass_.eroded += slid;
  mass_.washed_away += slid;
}

void Erosion::creep() {
  const Grid<int32_t> before = heights_;
  const int width = before.width(), height = before.height();
  for (int j = 0; j < height; ++j) {
    const int32_t* south = &before(0, wrapped(j - 1, height));
    const int32_t* row = &before(0, j);
    const int32_t* north = &before(0, wrapped(j + 1, height));
    for (int i = 0; i < width; ++i) {
      // Division rounds towards 0, so each neighbour loses exactly what this cell gains from it.
      const auto from = [&](int32_t other) { return (other - row[i]) / kCreep; };
      heights_(i, j) += from(south[i]) + from(north[i]) + from(row[wrapped(i - 1, width)]) +
                        from(row[wrapped(i + 1, width)]);
    }
  }
}

void Erosion::uplift(double share_of_run) {
  const int32_t summit = *std::max_element(heights_.begin(), heights_.end());
  if (summit <= base_height_) return;
  const double rate = share_of_run * options_.uplift / kHeightUnit / (summit - base_height_);
  for (int32_t& height : heights_) {
    const auto rise = static_cast<int32_t>(rate * std::max(0, height - base_height_));
    height += rise;
    mass_.uplifted += rise;
  }
  talus_ = as_talus(talus_ * (1 + rate));
}

}  // namespace underfoot
