#include "compiler/readers/cloud/spots.hpp"

#include <array>
#include <bit>
#include <utility>

namespace underfoot::cloud {
namespace {

constexpr int kLevelsAtOnce = 5;
constexpr uint32_t kDigits = 1 << 2 * kLevelsAtOnce;

/// From the curve's turn (two bits) and some bits of y and x, to its next turn and its digits.
constexpr std::array<uint16_t, size_t{4}* kDigits> kHilbertSteps = [] {
  std::array<uint16_t, size_t{4} * kDigits> steps{};
  for (uint32_t from = 0; from < steps.size(); ++from) {
    uint32_t swapped = from / kDigits & 1, mirrored = from / kDigits >> 1, digits = 0;
    for (int bit = kLevelsAtOnce - 1; bit >= 0; --bit) {
      uint32_t x = (from >> bit & 1) ^ mirrored, y = (from >> (bit + kLevelsAtOnce) & 1) ^ mirrored;
      if (swapped != 0) std::swap(x, y);
      digits = digits << 2 | ((3 * x) ^ y);
      if (y == 0) swapped ^= 1, mirrored ^= x;
    }
    steps[from] = static_cast<uint16_t>((mirrored << 1 | swapped) * kDigits + digits);
  }
  return steps;
}();

uint64_t hilbert_cell(int64_t x, int64_t y) {
  constexpr int64_t kMask = (1 << kLevelsAtOnce) - 1;
  uint64_t cell = 0, turn = 0;
  for (int shift = HilbertOrder::kLevels - kLevelsAtOnce; shift >= 0; shift -= kLevelsAtOnce) {
    const uint32_t step =
        kHilbertSteps[turn + ((y >> shift & kMask) << kLevelsAtOnce) + (x >> shift & kMask)];
    cell = cell * kDigits + step % kDigits;
    turn = step - step % kDigits;
  }
  return cell;
}

}  // namespace

HilbertOrder::HilbertOrder(std::span<const CloudPoint> points) : keys_(points.size()) {
  if (points.empty()) return;
  SpotBox box;
  for (const CloudPoint& p : points) box = box.joined(SpotBox::of(p.at));
  shift_ = std::max<int>(kLevels, std::bit_width(uint64_t(box.longer_side()))) - kLevels;
  for (size_t k = 0; k < points.size(); ++k) {
    const Spot p = points[k].at;
    keys_[k] = hilbert_cell((p.x - box.x0) >> shift_, (p.y - box.y0) >> shift_) << 32 | k;
  }
  // A radix sort takes a sixth of the time of std::sort here.
  std::vector<uint64_t> sorted(keys_.size());
  for (int shift = 32; shift < 32 + 2 * kLevels; shift += 2 * kLevelsAtOnce) {
    std::array<uint32_t, kDigits> next{};
    for (const uint64_t key : keys_) ++next[(key >> shift) % kDigits];
    uint32_t before = 0;
    for (uint32_t& count : next) before += std::exchange(count, before);
    for (const uint64_t key : keys_) sorted[next[(key >> shift) % kDigits]++] = key;
    keys_.swap(sorted);
  }
}

}  // namespace underfoot::cloud
