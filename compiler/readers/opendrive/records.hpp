// OpenDRIVE's records, each of which holds from its own start until that of the next.
#pragma once

#include <algorithm>
#include <vector>

namespace underfoot::opendrive {

/// In metres. Exporters leave far shorter pieces, whose values are noise.
inline constexpr double kShortestRecord = 1e-4;

/// Sorts them, and drops each that the next replaces at once.
template <class Record>
void settle(std::vector<Record>& records) {
  std::ranges::stable_sort(records, {}, &Record::start);
  std::vector<Record> kept;
  for (Record& record : records) {
    if (!kept.empty() && record.start - kept.back().start < kShortestRecord) kept.pop_back();
    kept.push_back(std::move(record));
  }
  records = std::move(kept);
}

/// The one that holds at `place`. Null before the first.
template <class Record>
const Record* holding(const std::vector<Record>& records, double place) {
  const auto next = std::ranges::upper_bound(records, place, {}, &Record::start);
  if (next != records.begin()) return &next[-1];
  return next != records.end() && next->start - place < 10 * kShortestRecord ? &*next : nullptr;
}

/// Of the distance from `start`.
struct Cubic {
  double start = 0, a = 0, b = 0, c = 0, d = 0;

  double at(double place) const {
    const double x = place - start;
    return a + x * (b + x * (c + x * d));
  }
  double slope_at(double place) const {
    const double x = place - start;
    return b + x * (2 * c + x * 3 * d);
  }
  bool is_zero() const { return a == 0 && b == 0 && c == 0 && d == 0; }
};

/// Settled.
using Cubics = std::vector<Cubic>;

/// 0 before the first.
inline double value_at(const Cubics& cubics, double place) {
  const Cubic* cubic = holding(cubics, place);
  return cubic != nullptr ? cubic->at(place) : 0;
}

/// Before the first, the value that it starts with.
inline double held_value_at(const Cubics& cubics, double place) {
  const Cubic* cubic = holding(cubics, place);
  return cubic != nullptr ? cubic->at(place) : cubics.empty() ? 0 : cubics.front().a;
}

}  // namespace underfoot::opendrive
