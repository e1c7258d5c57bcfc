#include "layout-tool/server/inspect/comparison.hpp"

#include <cmath>
#include <numeric>

#include "format/provenance.hpp"

namespace underfoot::tool {
namespace {

/// In metres. No slope that a source has rises this much within kLeastTolerance, but a step does.
constexpr double kSureStep = 0.02;

std::vector<double> heights_of(std::span<const Surface> column) {
  std::vector<double> heights;
  for (const Surface& surface : column) heights.push_back(surface.z);
  return heights;
}

/// The largest difference, or infinity if a level has no partner.
double misfit_of(const std::vector<double>& a, const std::vector<double>& b) {
  if (a.size() != b.size()) return INFINITY;
  double largest = 0;
  for (size_t k = 0; k < a.size(); ++k) largest = std::max(largest, std::abs(a[k] - b[k]));
  return largest;
}

/// The places in `heights` that are left once those furthest from any of `others` have gone.
std::vector<size_t> nearest_levels(const std::vector<double>& heights,
                                   const std::vector<double>& others) {
  const auto gap = [&](size_t k) {
    double least = INFINITY;
    for (const double z : others) least = std::min(least, std::abs(z - heights[k]));
    return least;
  };
  std::vector<size_t> kept(heights.size());
  std::iota(kept.begin(), kept.end(), 0);
  while (kept.size() > others.size()) kept.erase(std::ranges::max_element(kept, {}, gap));
  return kept;
}

}  // namespace

Comparison pair_levels(const std::vector<double>& compiled, const std::vector<double>& source) {
  const std::vector<size_t> own = nearest_levels(compiled, source);
  const std::vector<size_t> theirs = nearest_levels(source, compiled);
  Comparison comparison;
  comparison.paired.resize(compiled.size());
  for (size_t k = 0, pairs = 0; k < source.size(); ++k) {
    if (pairs < theirs.size() && theirs[pairs] == k) {
      comparison.paired[own[pairs++]] = source[k];
    } else {
      comparison.missing.push_back(source[k]);
    }
  }
  return comparison;
}

std::vector<Comparison> compare(const Source& source, std::span<const Point> points,
                                const std::vector<std::vector<double>>& compiled) {
  constexpr double kStep = kLeastTolerance * 0.7;
  Columns columns, around;
  source.sample(points, columns);
  std::vector<Comparison> comparisons;
  for (size_t n = 0; n < points.size(); ++n) {
    std::vector<double> heights = heights_of(columns[n]);
    bool on_edge = false;
    if (misfit_of(compiled[n], heights) > kLeastTolerance) {
      const auto [x, y] = points[n];
      source.sample(std::array<Point, 4>{{{x - kStep, y - kStep},
                                          {x + kStep, y - kStep},
                                          {x - kStep, y + kStep},
                                          {x + kStep, y + kStep}}},
                    around);
      for (size_t k = 0; k < around.size(); ++k) {
        const std::vector<double> other = heights_of(around[k]);
        const double before = misfit_of(compiled[n], heights),
                     after = misfit_of(compiled[n], other);
        // A lesser step is told from a slope by the exact fit of its other side.
        const bool is_exact = after < kLeastTolerance / 10 && before > kLeastTolerance * 2;
        if (!(after < before - kSureStep) && !is_exact) continue;
        heights = other;
        on_edge = true;
      }
    }
    comparisons.push_back(pair_levels(compiled[n], heights));
    comparisons.back().on_edge = on_edge;
  }
  return comparisons;
}

}  // namespace underfoot::tool
