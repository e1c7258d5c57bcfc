#include "compiler/source/fit/profile.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

#include "format/spline.hpp"

namespace underfoot::fit {
namespace {

/// Both are in steps. Stations are weighted by a Gaussian of width kBlendWidth, so two roads that
/// are three times as far apart keep their own levels. A station is left out if its squared
/// distance passes that of the nearest by more than the square of kBlendReach.
constexpr double kBlendWidth = 1.5, kBlendReach = 5 * kBlendWidth;

uint64_t tile_key(int64_t i, int64_t j) {
  return uint64_t{static_cast<uint32_t>(i)} << 32 | static_cast<uint32_t>(j);
}

int64_t floor_of(double value) {
  return static_cast<int64_t>(std::floor(value));
}

std::array<double, 4> spline_slopes(double t) {
  const double s = 1 - t;
  return {-s * s / 2, (1.5 * t - 2) * t, (2 - 1.5 * s) * s, t * t / 2};
}

double weighted(const std::array<double, 16>& nodes, const std::array<double, 4>& across,
                const std::array<double, 4>& down) {
  double sum = 0;
  for (size_t row = 0; row < 4; ++row) {
    const double* z = &nodes[4 * row];
    sum += down[row] * (across[0] * z[0] + across[1] * z[1] + across[2] * z[2] + across[3] * z[3]);
  }
  return sum;
}

std::vector<NearestSegment::Segment> places_of_joins(const std::vector<Join>& joins) {
  std::vector<NearestSegment::Segment> places;
  places.reserve(joins.size());
  for (const Join& one : joins)
    places.push_back({one.at.plan(), one.at.plan(), static_cast<uint32_t>(places.size())});
  return places;
}

}  // namespace

Profile::Profile(std::vector<Station> stations, double step, const std::vector<Detail>& area,
                 std::vector<Join> joins, double easing)
    : stations_(std::move(stations)),
      step_(step),
      easing_(easing),
      joins_(std::move(joins)),
      join_tree_(places_of_joins(joins_)) {
  for (Join& join : joins_) {
    const Point p = join.at.plan();
    const auto rise = [&](Point half) {
      return stations_height(p + half) - stations_height(p - half);
    };
    join.at.z -= stations_height(p);
    join.gradient = join.gradient - Point{rise({0.5, 0}), rise({0, 0.5})};
  }
  const double side = kTileCells * step;
  // Posts lie a little beyond the road. Each tile is listed with the part of it that the road has.
  std::map<std::pair<int64_t, int64_t>, Box> wanted;
  for (const Detail& detail : area) {
    const Box box = detail.box.grown(step);
    for (int64_t j = floor_of(box.ymin / side); j <= floor_of(box.ymax / side); ++j) {
      for (int64_t i = floor_of(box.xmin / side); i <= floor_of(box.xmax / side); ++i) {
        const Point corner{static_cast<double>(i) * side, static_cast<double>(j) * side};
        const Box tile{corner.x, corner.y, corner.x + side, corner.y + side};
        Box& used = wanted.try_emplace({i, j}, kNoBox).first->second;
        if (overlap(tile, detail.box)) used = used.joined(overlap_of(tile, detail.box));
        tiles_[tile_key(i, j)];
      }
    }
  }
  const std::vector all(wanted.begin(), wanted.end());
  tbb::parallel_for(size_t{0}, all.size(), [&](size_t k) {
    const auto [i, j] = all[k].first;
    Tile& tile = tiles_.at(tile_key(i, j));
    for (int node = 0; node < kTileNodes * kTileNodes; ++node) {
      tile[node] =
          node_at(i * kTileCells - 1 + node % kTileNodes, j * kTileCells - 1 + node / kTileNodes);
    }
  });
  for (const auto& [place, used] : all) {
    if (used.width() > 0) {
      needs_.push_back(
          {used, Detail::Kind::grid, spacing_for(tiles_.at(tile_key(place.first, place.second)))});
    }
  }
}

// Each station offers its own height, carried along its line at its grade.
double Profile::stations_height(Point p) const {
  const double nearest = stations_.distance_to(p), width = kBlendWidth * step_;
  double sum = 0, weights = 0;
  stations_.for_each_within(p, std::hypot(nearest, kBlendReach * step_), [&](const Station& one) {
    const Point off = p - one.at;
    const double weight =
        one.length * std::exp((nearest * nearest - dot(off, off)) / (2 * width * width));
    sum += weight * (one.z + one.grade * dot(one.along, off));
    weights += weight;
  });
  return sum / weights;
}

// Each join offers its own plane as far as the nodes that shape the spline there, and is level
// beyond. Among those nodes the nearest joins alone count; further off, more and more of them do.
double Profile::correction_at(Point p) const {
  const double held = 3 * step_, nearest = join_tree_.to(p).first;
  if (nearest >= held + easing_) return 0;
  const double radius = 2 * nearest + step_;
  double sum = 0, weights = 0;
  join_tree_.for_each_within(p, radius, [&](uint32_t id) {
    const Join& join = joins_[id];
    const Point off = p - join.at.plan();
    const double distance = length_of(off);
    const double near = (radius - distance) / (distance - std::min(nearest, held) + step_ / 4);
    const double weight = near * near * near * near;
    sum += weight * (join.at.z + dot(join.gradient, off) * held / std::max(distance, held));
    weights += weight;
  });
  const double t = std::max(0.0, nearest - held) / easing_;
  return sum / weights * (1 - t * t * (3 - 2 * t));
}

double Profile::node_at(int64_t i, int64_t j) const {
  const Point p{static_cast<double>(i) * step_, static_cast<double>(j) * step_};
  return stations_height(p) + correction_at(p);
}

Profile::Nodes Profile::nodes_around(int64_t i, int64_t j) const {
  static_assert(kTileCells == 1 << 3);
  const auto tile = tiles_.find(tile_key(i >> 3, j >> 3));
  Nodes nodes;
  for (int k = 0; k < 16; ++k) {
    nodes[k] = tile != tiles_.end() ? tile->second[((j & 7) + k / 4) * kTileNodes + (i & 7) + k % 4]
                                    : node_at(i - 1 + k % 4, j - 1 + k / 4);
  }
  return nodes;
}

// A spline bends no more than its nodes do, and a chord is off by an eighth of its length squared
// times the bend.
double Profile::spacing_for(const Tile& tile) const {
  // Heights are rounded to a thousandth of the spacing, which a wheel would feel in wider cells.
  constexpr double kMostSag = 2.5e-4, kWidest = 0.5;
  double most = 0;
  for (int j = 1; j + 1 < kTileNodes; ++j) {
    for (int i = 1; i + 1 < kTileNodes; ++i) {
      const double* z = &tile[j * kTileNodes + i];
      most = std::max(most, std::abs(z[-1] - 2 * z[0] + z[1]) +
                                std::abs(z[-kTileNodes] - 2 * z[0] + z[kTileNodes]));
    }
  }
  return std::clamp(step_ * std::sqrt(8 * kMostSag / std::max(most, 1e-12)), kWidest / 8, kWidest);
}

Surface Profile::surface_at(Point p) const {
  const Point at = p * (1 / step_), part{at.x - std::floor(at.x), at.y - std::floor(at.y)};
  const Nodes nodes = nodes_around(floor_of(at.x), floor_of(at.y));
  const auto across = spline_weights(part.x), down = spline_weights(part.y);
  Surface surface{weighted(nodes, across, down),
                  static_cast<float>(weighted(nodes, spline_slopes(part.x), down) / step_),
                  static_cast<float>(weighted(nodes, across, spline_slopes(part.y)) / step_)};
  surface.field = this;
  return surface;
}

void Profile::sample_heights(std::span<const Point> points, std::span<double> heights) const {
  Point cell{NAN, NAN};
  Nodes nodes{};
  for (size_t k = 0; k < points.size(); ++k) {
    const Point at = points[k] * (1 / step_), own{std::floor(at.x), std::floor(at.y)};
    if (own.x != cell.x || own.y != cell.y)
      cell = own, nodes = nodes_around(floor_of(own.x), floor_of(own.y));
    heights[k] = weighted(nodes, spline_weights(at.x - own.x), spline_weights(at.y - own.y));
  }
}

}  // namespace underfoot::fit
