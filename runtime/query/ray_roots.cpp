#include "runtime/query/ray_roots.hpp"

#include <algorithm>
#include <cmath>

namespace underfoot {

namespace {

constexpr size_t kDegree = 6;
constexpr int kDeepest = 20;
/// Halving never adds sign changes, so at most three pieces of each depth have two and are halved.
constexpr int kMostPieces = 1 + 2 * 3 * kDeepest;
constexpr int kMostRefinements = 48;
constexpr double kRootTolerance = 1e-13;

/// A stretch of the polynomial in Bernstein form: the curve lies within the hull of the controls.
struct Piece {
  std::array<double, kDegree + 1> controls;
  double from, width;
  int depth;

  static Piece of(const Polynomial<kDegree>& polynomial) noexcept {
    constexpr std::array<double, kDegree + 1> kPerBinomial{1,        1.0 / 6, 1.0 / 15, 1.0 / 20,
                                                           1.0 / 15, 1.0 / 6, 1};
    Piece whole{{}, 0, 1, 0};
    for (size_t at = 0; at <= kDegree; ++at) whole.controls[at] = polynomial[at] * kPerBinomial[at];
    for (size_t round = 1; round <= kDegree; ++round) {
      for (size_t at = kDegree; at >= round; --at) whole.controls[at] += whole.controls[at - 1];
    }
    return whole;
  }
  int sign_changes() const noexcept {
    int changes = 0;
    for (size_t at = 0; at < kDegree; ++at) changes += (controls[at] > 0) != (controls[at + 1] > 0);
    return changes;
  }
  /// Becomes its second half, and returns the first.
  Piece halve() noexcept {
    Piece first{{}, from, width / 2, depth + 1};
    for (size_t round = 0; round <= kDegree; ++round) {
      first.controls[round] = controls[0];
      for (size_t at = 0; at + round < kDegree; ++at) {
        controls[at] = (controls[at] + controls[at + 1]) / 2;
      }
    }
    from += first.width, width = first.width, depth = first.depth;
    return first;
  }
};

/// Newton's method, kept by bisection inside a piece that has one root.
double refine(const Polynomial<kDegree>& polynomial, const Piece& piece) noexcept {
  Polynomial<kDegree - 1> derivative;
  for (size_t term = 1; term <= kDegree; ++term) derivative[term - 1] = polynomial[term] * term;
  const double first = piece.controls.front(), last = piece.controls.back();
  double low = piece.from, high = piece.from + piece.width;
  double at = low + piece.width * first / (first - last);
  for (int step = 0; step < kMostRefinements; ++step) {
    const double value = value_at(polynomial, at);
    (value > 0 ? low : high) = at;
    const double slope = value_at(derivative, at);
    const double next = can_divide(value, slope) ? at - value / slope : INFINITY;
    if (value == 0 || std::abs(next - at) < kRootTolerance || high - low < kRootTolerance) break;
    at = next > low && next < high ? next : (low + high) / 2;
  }
  return at;
}

}  // namespace

std::optional<double> first_root(const Polynomial<kDegree>& polynomial) noexcept {
  std::array<Piece, kDeepest + 1> pending;
  pending[0] = Piece::of(polynomial);
  for (int count = 1, pieces = 1; count > 0; ++pieces) {
    Piece& piece = pending[count - 1];
    const int changes = piece.sign_changes();
    if (changes == 0) {
      --count;
    } else if (changes == 1) {
      return refine(polynomial, piece);
    } else if (piece.depth == kDeepest || pieces >= kMostPieces) {
      return piece.from;
    } else {
      pending[count++] = piece.halve();
    }
  }
  return std::nullopt;
}

}  // namespace underfoot
