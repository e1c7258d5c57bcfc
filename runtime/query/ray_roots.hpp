// The first zero of a polynomial between 0 and 1, in a bounded number of steps.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>

namespace underfoot {

/// Lowest power first.
template <size_t kDegree>
using Polynomial = std::array<double, kDegree + 1>;

template <size_t kTerms>
double value_at(const std::array<double, kTerms>& polynomial, double at) noexcept {
  double value = polynomial[kTerms - 1];
  for (size_t term = kTerms - 1; term > 0; --term) value = value * at + polynomial[term - 1];
  return value;
}

/// The value stays within this of that at 0.
template <size_t kTerms>
double reach_of(const std::array<double, kTerms>& polynomial) noexcept {
  double reach = 0;
  for (size_t term = 1; term < kTerms; ++term) reach += std::abs(polynomial[term]);
  return reach;
}

inline constexpr double kLargestQuotient = 1e100;

/// False if the divisor is 0, or the quotient would lie far beyond any distance on a terrain. Such
/// a division could raise a floating-point exception.
inline bool can_divide(double dividend, double divisor) noexcept {
  return std::abs(dividend) < std::abs(divisor) * kLargestQuotient;
}

/// The value at 0 must be positive.
inline std::optional<double> first_root(const Polynomial<2>& polynomial) noexcept {
  const auto [c, b, a] = polynomial;
  // The root of b * b would be |b| again, so a straight line gets the same bits without it.
  if (a == 0 && b < -1 / kLargestQuotient && c <= -b) return c / -b;
  const double discriminant = b * b - 4 * a * c;
  if (discriminant >= 0) {
    // Each form adds numbers of one sign, so nothing cancels.
    const double sum = std::abs(b) + std::sqrt(discriminant);
    const double above = b <= 0 ? 2 * c : sum, below = b <= 0 ? sum : -2 * a;
    if (above <= below) return above / below;
  }
  return value_at(polynomial, 1) <= 0 ? std::optional(1.0) : std::nullopt;
}
/// The same. It may also stop where the value comes within 10^-11 of its range of zero.
std::optional<double> first_root(const Polynomial<6>& polynomial) noexcept;

}  // namespace underfoot
