// The ground's profile in a wheel's plane, which the enveloping model presses its circle against.
#pragma once

#include <array>
#include <bitset>

#include "runtime/query/batch_query.hpp"
#include "runtime/query/contact_models.hpp"

namespace underfoot::envelope {

inline constexpr size_t kSegments = 100, kMiddle = kSegments / 2;

/// A point of the tread beside the profile's sample `station`. `across` is 1 at the left shoulder.
struct TreadPoint {
  size_t station;
  double across;
};

/// The shoulders and the tread between them under the hub, and the shoulders ahead and behind. Each
/// point on the left is followed by its twin on the right.
inline constexpr size_t kAhead = kMiddle + 35, kBehind = kMiddle - 35;
inline constexpr std::array<TreadPoint, 10> kTread{{{kMiddle, 1},
                                                    {kMiddle, -1},
                                                    {kMiddle, 2.0 / 3},
                                                    {kMiddle, -2.0 / 3},
                                                    {kMiddle, 1.0 / 3},
                                                    {kMiddle, -1.0 / 3},
                                                    {kAhead, 1},
                                                    {kAhead, -1},
                                                    {kBehind, 1},
                                                    {kBehind, -1}}};
inline constexpr size_t kLeftShoulder = kSegments + 1;
/// Repeating a point to fill the last vector is faster than asking for the odd ones singly.
inline constexpr size_t kPoints =
    (kSegments + kTread.size() + kBatchStep) / kBatchStep * kBatchStep;
/// After the tread's points come the samples that they lie beside, so that one run of kBatchStep
/// points gives the slope across the wheel.
inline constexpr std::array<size_t, 3> kBesideTread{kBehind, kAhead, kMiddle};
inline constexpr size_t kFirstBeside = kLeftShoulder + kTread.size();
static_assert(kTread.size() + kBesideTread.size() <= kBatchStep);
/// The profile is in radii.
inline constexpr float kPitch = 2.0F / kSegments;
/// A wheel that barely touches, or does not, takes its normal as if it were pressed in this far.
inline constexpr float kLeastPress = 0.01F;

template <class Value>
using Each = std::array<Value, kLeftShoulder + kBatchStep>;

constexpr double square_root(double value) {
  double root = 1;
  for (int step = 0; step < 64; ++step) root = (root + value / root) / 2;
  return root;
}

/// The lower half of the unit circle. The ground is sampled under it, which keeps the samples in a
/// cambered wheel's plane wherever they can touch.
struct Rim {
  Each<double> ahead{}, up{};
  Each<float> profile_ahead{};
};
inline constexpr Rim kRim = [] {
  Rim rim;
  for (size_t at = 0; at < rim.ahead.size(); ++at) {
    const size_t station = at < kLeftShoulder ? at
                           : at < kFirstBeside
                               ? kTread[at - kLeftShoulder].station
                               : kBesideTread[std::min(at - kFirstBeside, kBesideTread.size() - 1)];
    const double ahead = (static_cast<double>(station) - kMiddle) / kMiddle;
    rim.ahead[at] = ahead;
    rim.up[at] = -square_root(1 - ahead * ahead);
    rim.profile_ahead[at] = static_cast<float>(ahead);
  }
  return rim;
}();

/// The ground under the wheel.
struct Profile {
  alignas(64) Each<double> z;  ///< In the database's coordinates.
  alignas(64) Each<float> up;  ///< From the hub, in radii.
  double slope_y;
  /// Only these segments can touch the wheel, so the samples of others need not be set. Both are
  /// multiples of four.
  size_t first = 0, end = kSegments;
  /// The samples in `beside` were taken this far to the left of the wheel's plane.
  double offset = 0;
  std::bitset<kPoints> beside;
};

/// In radii. No ground beyond this distance has a part in the answer, given the sample under the
/// hub. It includes a margin for what floats lose.
inline double furthest_felt(double up_under_hub) noexcept {
  return std::max(1.0, std::abs(up_under_hub) + kLeastPress) * 1.0001;
}

/// Sets `out`, which is new, and adds the status and the error of its points to the wheel's.
void read_profile(PlacedWheel& wheel, Profile& out) noexcept;

}  // namespace underfoot::envelope
