#include "compiler/readers/cloud/smrf_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace underfoot::smrf {

namespace {

constexpr float kGap = std::numeric_limits<float>::quiet_NaN();
constexpr auto kLower = [](float a, float b) { return a < b ? a : b; };
constexpr auto kHigher = [](float a, float b) { return a > b ? a : b; };

constexpr int kRelaxations = 8;
constexpr int kNoiseRadius = 12, kNoiseRounds = 3;
constexpr float kNoiseDepth = 2;

/// Counts the cells around one, in square rings, by their heights above it.
bool is_stray(const HeightGrid& grid, int column, int row) {
  const float z = grid.at(column, row);
  int all = 0, level = 0, far_below = 0;
  for (int ring = 1; ring <= kNoiseRadius; ++ring) {
    for_each_in_ring(grid.columns, grid.rows, column, row, ring, [&](size_t cell) {
      const float rise = grid.z[cell] - z;
      all += !std::isnan(rise);
      level += std::abs(rise) <= std::min(0.5F + 0.5F * float(ring), kNoiseDepth);
      far_below += rise < -kNoiseDepth - float(ring);
    });
    // This is more than any count of all the rings could ask for.
    if (level >= 16 + far_below) return false;
  }
  // In a shower of noise some points are level with each other by chance, but more lie deeper.
  return level < 3 + all / 50 + far_below;
}

/// Half as many cells each way, each the mean of those under it that have a height.
HeightGrid halved(const HeightGrid& fine) {
  HeightGrid coarse = HeightGrid::empty((fine.columns + 1) / 2, (fine.rows + 1) / 2);
  for (int row = 0; row < coarse.rows; ++row) {
    for (int column = 0; column < coarse.columns; ++column) {
      float sum = 0, count = 0;
      for (int part = 0; part < 4; ++part) {
        const float z = fine.at(2 * column + part % 2, 2 * row + part / 2);
        if (!std::isnan(z)) sum += z, count += 1;
      }
      if (count > 0) coarse.z[size_t(row) * coarse.columns + column] = sum / count;
    }
  }
  return coarse;
}

/// Each cell takes the extreme of itself and its neighbours. Two squares to every three diamonds
/// add up to an octagon, which is close to a disc. `across` is room to work in.
template <class Pick>
void spread(HeightGrid& grid, int turn, std::vector<float>& across, Pick pick) {
  const int columns = grid.columns;
  across.resize(grid.z.size());
  for (int row = 0; row < grid.rows; ++row) {
    const float* in = &grid.z[size_t(row) * columns];
    float* out = &across[size_t(row) * columns];
    for (int at = 1; at + 1 < columns; ++at) out[at] = pick(pick(in[at - 1], in[at + 1]), in[at]);
    out[0] = pick(in[0], in[std::min(1, columns - 1)]);
    out[columns - 1] = pick(in[columns - 1], in[std::max(columns - 2, 0)]);
  }
  const bool is_square = turn % 5 == 1 || turn % 5 == 3;
  const std::vector<float>& beside = is_square ? across : grid.z;
  std::vector<float> before(beside.begin(), beside.begin() + columns), kept(columns);
  for (int row = 0; row < grid.rows; ++row) {
    const size_t start = size_t(row) * columns;
    std::copy_n(&beside[start], columns, kept.begin());
    const float* after = row + 1 < grid.rows ? &beside[start + columns] : kept.data();
    for (int at = 0; at < columns; ++at) {
      grid.z[start + at] = pick(pick(before[at], after[at]), across[start + at]);
    }
    before.swap(kept);
  }
}

}  // namespace

HeightGrid HeightGrid::empty(int columns, int rows) {
  return {columns, rows, std::vector<float>(size_t(columns) * rows, kGap)};
}

float HeightGrid::at(int column, int row) const {
  return z[size_t(std::clamp(row, 0, rows - 1)) * columns + std::clamp(column, 0, columns - 1)];
}

std::vector<uint8_t> strays(HeightGrid grid) {
  std::vector<uint8_t> is_noise(grid.z.size());
  for (int round = 0; round < kNoiseRounds; ++round) {
    std::vector<size_t> found;
    for (size_t at = 0; at < grid.z.size(); ++at) {
      if (!std::isnan(grid.z[at]) &&
          is_stray(grid, int(at % grid.columns), int(at / grid.columns))) {
        found.push_back(at);
      }
    }
    if (found.empty()) break;
    for (const size_t at : found) is_noise[at] = 1, grid.z[at] = kGap;
  }
  return is_noise;
}

// A gap starts from a coarser grid's height, so a few relaxations are enough however wide it is.
HeightGrid filled(HeightGrid grid) {
  struct Gap {
    int column, row;
    float z;
  };
  std::vector<Gap> gaps;
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      if (std::isnan(grid.at(column, row))) gaps.push_back({column, row, 0});
    }
  }
  if (gaps.empty()) return grid;

  const HeightGrid coarse = filled(halved(grid));
  for (int round = 0; round <= kRelaxations; ++round) {
    for (auto& [column, row, z] : gaps) {
      z = round == 0 ? coarse.at(column / 2, row / 2)
                     : (grid.at(column - 1, row) + grid.at(column + 1, row) +
                        grid.at(column, row - 1) + grid.at(column, row + 1)) /
                           4;
    }
    for (const Gap& gap : gaps) grid.z[size_t(gap.row) * grid.columns + gap.column] = gap.z;
  }
  return grid;
}

std::vector<uint8_t> cut_by_openings(const HeightGrid& grid, int widest, float step, float slope) {
  std::vector<uint8_t> is_cut(grid.z.size());
  std::vector<float> across;
  HeightGrid eroded = grid, last = grid, opened;
  for (int radius = 1; radius <= widest; ++radius) {
    spread(eroded, radius - 1, across, kLower);
    opened = eroded;
    for (int turn = 0; turn < radius; ++turn) {
      spread(opened, turn, across, kHigher);
    }
    const float allowed = step + slope * float(radius);
    for (size_t at = 0; at < is_cut.size(); ++at) is_cut[at] |= last.z[at] - opened.z[at] > allowed;
    std::swap(last, opened);
  }
  return is_cut;
}

}  // namespace underfoot::smrf
