#include "compiler/generate/fields.hpp"

#include <tbb/parallel_for.h>

#include <cmath>
#include <span>
#include <utility>

#include "format/world/random.hpp"

namespace underfoot {
namespace {

void transpose(Grid<float>& field) {
  constexpr int kTile = 32;
  const int n = field.width();
  tbb::parallel_for(0, n, kTile, [&](int j0) {
    for (int i0 = j0; i0 < n; i0 += kTile) {
      for (int j = j0; j < std::min(n, j0 + kTile); ++j) {
        for (int i = std::max(i0, j + 1); i < std::min(n, i0 + kTile); ++i) {
          std::swap(field(i, j), field(j, i));
        }
      }
    }
  });
}

/// Filters every row, then every column. One thread has a whole line, so no sum depends on them.
template <class Filter>
void filter_both_ways(Grid<float>& field, Filter filter) {
  for (int axis = 0; axis < 2; ++axis) {
    tbb::parallel_for(0, field.height(),
                      [&](int j) { filter(std::span<float>(&field(0, j), field.width())); });
    transpose(field);
  }
}

/// Two of the four poles: x[n] = a x[n-1] + b x[n-2] + (1 - a - b) input.
class PolePair {
 public:
  PolePair(double decay, double turn, double memory) {
    const double real = 1 + decay / memory, imaginary = turn / memory;
    b_ = -1 / (real * real + imaginary * imaginary);
    a_ = -2 * real * b_;
  }
  double advance(double input) {
    const double next = (1 - a_ - b_) * input + b_ * earlier_ + a_ * last_;
    earlier_ = std::exchange(last_, next);
    return next;
  }

 private:
  double a_, b_, last_ = 0, earlier_ = 0;
};

void regress(std::span<float> line, double memory) {
  // These poles give a nearly Gaussian spectrum, the only one whose product over two axes is round.
  PolePair first(1.181, 1.060, memory), second(1.355, 0.328, memory);
  const auto advance = [&](double value) {
    return static_cast<float>(second.advance(first.advance(value)));
  };
  // Running up to the start from the far end closes the line into a ring.
  const size_t run_up = static_cast<size_t>(16 * (memory + 1));
  for (size_t k = run_up; k > 0; --k) advance(line[line.size() - 1 - (k - 1) % line.size()]);
  for (float& value : line) value = advance(value);
}

void average_line(std::span<float> line, int mask, int lead) {
  const int n = static_cast<int>(line.size());
  std::vector<float> ring(n + mask);
  for (int k = 0, from = (n - lead % n) % n; k < n + mask; ++k) {
    ring[k] = line[from];
    from = from + 1 == n ? 0 : from + 1;
  }
  double sum = 0;
  for (int k = 0; k < mask; ++k) sum += ring[k];
  for (int k = 0; k < n; ++k) {
    line[k] = static_cast<float>(sum / mask);
    sum += double{ring[k + mask]} - ring[k];
  }
}

void standardise(Grid<float>& field) {
  double sum = 0, squares = 0;
  for (const double value : field) {
    sum += value;
    squares += value * value;
  }
  const double mean = sum / field.size();
  const double scale = 1 / std::sqrt(std::max(1e-30, squares / field.size() - mean * mean));
  for (float& value : field) value = static_cast<float>((value - mean) * scale);
}

void add(Grid<float>& sum, const Grid<float>& field, float weight) {
  for (uint32_t k = 0; k < sum.size(); ++k) sum[k] += weight * field[k];
}

}  // namespace

Grid<float> autoregressive_field(int posts, double memory, uint64_t key) {
  Grid<float> field(posts, posts);
  world::Random random(key);
  for (float& value : field) value = static_cast<float>(random.unit() - 0.5);
  filter_both_ways(field, [&](std::span<float> line) { regress(line, memory); });
  standardise(field);
  return field;
}

void average(Grid<float>& field, int mask, int passes) {
  filter_both_ways(field, [&](std::span<float> line) {
    // An even mask has no middle, so passes lean to either side in turn.
    for (int pass = 0; pass < passes; ++pass) average_line(line, mask, (mask - pass % 2) / 2);
  });
}

Grid<float> make_peaks(int posts, int smoothing, uint64_t key) {
  const auto field = [&](double memory, uint64_t use) {
    return autoregressive_field(posts, memory, world::derive_key(key, use));
  };
  const double ranges = std::min(96.0, posts / 10.0);
  Grid<float> peaks = field(ranges, 0);
  add(peaks, field(ranges / 3, 1), 0.45F);
  add(peaks, field(ranges / 8, 2), 0.22F);
  average(peaks, smoothing, 2);
  standardise(peaks);
  add(peaks, field(4, 3), 0.05F);
  add(peaks, field(1, 4), 0.008F);
  return peaks;
}

}  // namespace underfoot
