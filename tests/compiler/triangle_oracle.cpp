#include "tests/compiler/triangle_oracle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace underfoot::testing {
namespace {

constexpr int kOracleBins = 256;
constexpr double kMillimetre = 1e-3, kOracleClearance = 1;

int bin_between(double value, double low, double high) {
  return static_cast<int>(
      std::clamp((value - low) / (high - low) * kOracleBins, 0.0, kOracleBins - 1.0));
}

/// In plan if `axes` is 2.
double distance_to_edge(const Vertex& p, const Vertex& a, const Vertex& b, int axes) {
  double along = 0, length = 0, squared = 0;
  for (int k = 0; k < axes; ++k)
    along += (p[k] - a[k]) * (b[k] - a[k]), length += (b[k] - a[k]) * (b[k] - a[k]);
  const double t = length > 0 ? std::clamp(along / length, 0.0, 1.0) : 0;
  for (int k = 0; k < axes; ++k) squared += std::pow(p[k] - a[k] - t * (b[k] - a[k]), 2);
  return std::sqrt(squared);
}

}  // namespace

TriangleOracle::TriangleOracle(Triangles triangles, std::function<double(Point)> ground)
    : triangles_(std::move(triangles)),
      ground_(std::move(ground)),
      bins_(size_t{kOracleBins} * kOracleBins) {
  const std::vector<Vertex>& corners = triangles_.corners;
  const auto box_of = [&](size_t first, size_t end) {
    Box box{INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t k = first; k < end; ++k)
      box = box.joined({corners[k][0], corners[k][1], corners[k][0], corners[k][1]});
    return box;
  };
  box_ = box_of(0, corners.size());
  for (uint32_t first = 0; first < corners.size(); first += 3) {
    const Box own = box_of(first, first + 3).grown(0.01);
    for (int j = bin_between(own.ymin, box_.ymin, box_.ymax);
         j <= bin_between(own.ymax, box_.ymin, box_.ymax); ++j) {
      for (int i = bin_between(own.xmin, box_.xmin, box_.xmax);
           i <= bin_between(own.xmax, box_.xmin, box_.xmax); ++i) {
        bins_[j * kOracleBins + i].push_back(first);
      }
    }
  }
}

const std::vector<uint32_t>& TriangleOracle::triangles_near(Point p) const {
  return bins_[bin_between(p.y, box_.ymin, box_.ymax) * kOracleBins +
               bin_between(p.x, box_.xmin, box_.xmax)];
}

Point TriangleOracle::random_point(std::mt19937& random) const {
  const auto unit = [&] { return std::uniform_real_distribution(0.0, 1.0)(random); };
  if (random() % 2 == 0)
    return {box_.xmin + unit() * box_.width(), box_.ymin + unit() * box_.height()};
  const size_t corner = random() % triangles_.corners.size();
  const Vertex &a = triangles_.corners[corner],
               &b = triangles_.corners[corner - corner % 3 + (corner + 1) % 3];
  const double t = unit(), away = 0.1 * std::pow(0.01, unit()),
               angle = 2 * std::numbers::pi * unit();
  return {std::lerp(a[0], b[0], t) + away * std::cos(angle),
          std::lerp(a[1], b[1], t) + away * std::sin(angle)};
}

bool TriangleOracle::is_near_an_edge(Point p) const {
  return std::ranges::any_of(triangles_near(p), [&](uint32_t first) {
    const Vertex* c = &triangles_.corners[first];
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int k) {
      return distance_to_edge({p.x, p.y, 0}, c[k], c[(k + 1) % 3], 2) <= kMillimetre;
    });
  });
}

bool TriangleOracle::is_near_an_edge(const Vertex& point, double distance) const {
  return std::ranges::any_of(triangles_near({point[0], point[1]}), [&](uint32_t first) {
    const Vertex* c = &triangles_.corners[first];
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int k) {
      return distance_to_edge(point, c[k], c[(k + 1) % 3], 3) <= distance;
    });
  });
}

std::vector<TriangleOracle::Met> TriangleOracle::met_at(Point p) const {
  std::vector<Met> all;
  for (const uint32_t first : triangles_near(p)) {
    const Vertex* c = &triangles_.corners[first];
    const auto weight = [&](int i, int j) {
      return (c[i][0] - p.x) * (c[j][1] - p.y) - (c[i][1] - p.y) * (c[j][0] - p.x);
    };
    const std::array w{weight(1, 2), weight(2, 0), weight(0, 1)};
    const double sum = w[0] + w[1] + w[2];
    if (!std::ranges::all_of(w, [&](double own) { return own * sum > 0; })) continue;
    const auto minor = [&](int i, int j) {
      return (c[1][i] - c[0][i]) * (c[2][j] - c[0][j]) - (c[1][j] - c[0][j]) * (c[2][i] - c[0][i]);
    };
    all.push_back({(w[0] * c[0][2] + w[1] * c[1][2] + w[2] * c[2][2]) / sum,
                   triangles_.materials[first / 3], sum > 0,
                   std::hypot(minor(1, 2), minor(2, 0)) > std::sqrt(3.0) * std::abs(sum)});
  }
  std::ranges::stable_sort(all, {}, &Met::z);
  return all;
}

std::string TriangleOracle::fault_of(Point p, std::span<const uf_sample> answer) const {
  const std::vector<Met> all = met_at(p);
  const auto is_at = [](double z, double other) { return std::abs(z - other) <= kMillimetre; };
  const auto is_at_clearance = [](double z, double other) {
    return std::abs(std::abs(z - other) - kOracleClearance) < 2 * kMillimetre;
  };
  std::vector<Met> floors;
  for (const Met& own : all) {
    bool stands = !own.steep;
    if (ground_ && is_at_clearance(own.z, ground_(p))) return "";
    for (const Met& other : all) {
      const double above = other.z - own.z;
      if (is_at_clearance(own.z, other.z) ||
          std::abs(std::abs(above) - kMillimetre) < kMillimetre / 4)
        return "";
      const auto top = std::ranges::find_if(
          all, [&](const Met& met) { return met.up && met.z >= other.z - kMillimetre; });
      const bool has_gentle_top =
          top == all.end() || std::any_of(top, all.end(), [&](const Met& met) {
            return met.up && !met.steep && is_at(met.z, top->z);
          });
      const bool covers =
          above > kMillimetre && above < kOracleClearance && !other.steep && has_gentle_top;
      stands &= !covers && !(!own.up && other.up && above > -kMillimetre);
    }
    if (stands && (floors.empty() || !is_at(floors.back().z, own.z))) floors.push_back(own);
  }
  if (floors.empty() && !all.empty()) floors.push_back(all.back());

  const bool is_outside = (answer[0].status & UF_OUTSIDE) != 0;
  if (is_outside) answer = {};
  if (std::ranges::any_of(answer, [](const uf_sample& s) { return s.status == UF_FILLED; }))
    return "";
  const auto displaces_ground = [&](const uf_sample& s) {
    return !is_at(s.z, ground_(p)) ? std::abs(s.z - ground_(p)) < kOracleClearance
                                   : s.material != 0;
  };
  if (ground_ && std::ranges::none_of(answer, displaces_ground))
    floors.push_back({ground_(p), 0, true, false});
  for (const Met& floor : floors) {
    if (std::ranges::none_of(answer, [&](const uf_sample& s) { return is_at(s.z, floor.z); })) {
      return fmt::format("at ({:.4f}, {:.4f}) the surface at {:.4f} m is missing", p.x, p.y,
                         floor.z);
    }
  }
  for (const uf_sample& sample : answer) {
    const auto is_it = [&](const Met& met) {
      return is_at(met.z, sample.z) && met.material == sample.material;
    };
    const auto is_level = [&](const Met& met) { return is_at(met.z, sample.z); };
    const bool is_floor =
        std::ranges::any_of(floors, is_it) ||
        (std::ranges::any_of(floors, is_level) && std::ranges::any_of(all, is_it));
    if (sample.status != 0 || !(is_floor || std::ranges::any_of(all, [&](const Met& met) {
                                  return met.steep && is_it(met);
                                }))) {
      return fmt::format(
          "at ({:.4f}, {:.4f}) there is no surface at {:.4f} m with material {}; status {}", p.x,
          p.y, sample.z, sample.material, sample.status);
    }
  }
  return "";
}

}  // namespace underfoot::testing
