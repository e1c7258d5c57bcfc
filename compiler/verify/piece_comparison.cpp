#include "compiler/verify/piece_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/geo/snapping.hpp"
#include "compiler/source/landmarks.hpp"

namespace underfoot {
namespace {

constexpr double kBinsPerOctave = 64, kLeastError = 1e-6;
constexpr int kBins = 40 * 64;

/// Two fractions that look random, and depend on the cell alone.
Point scatter(int32_t i, int32_t j) {
  uint64_t bits = uint64_t{static_cast<uint32_t>(i)} << 32 | static_cast<uint32_t>(j);
  for (int round = 0; round < 3; ++round) bits = ((bits + 1) ^ bits >> 29) * 0x9E3779B97F4A7C15;
  return {static_cast<double>(bits >> 40) / 0x1p24,
          static_cast<double>(bits >> 16 & 0xFFFFFF) / 0x1p24};
}

class PieceComparison {
 public:
  PieceComparison(const Comparison& whole, const SampledArea& area)
      : whole_(whole),
        area_(area),
        lattice_(whole.terrain.description().lattice),
        epsilon_(16 * border_epsilon(std::min(area.box.width(), area.box.height()) / 64)),
        check_(whole.terrain, whole.input.source, area.box, whole.tolerances),
        first_pixel_(pixel_of({area.box.xmin, area.box.ymax})),
        last_pixel_(pixel_of({area.box.xmax, area.box.ymin})),
        pixel_columns_(last_pixel_.first - first_pixel_.first + 1),
        pixels_(
            static_cast<size_t>(pixel_columns_) * (last_pixel_.second - first_pixel_.second + 1),
            {0, NAN, NAN}) {}

  PieceErrors run() {
    sample_cells();
    sample_landmarks();
    sample_edges();
    found_.zone = area_.zone;
    for (int bin = 0; bin < kBins; ++bin) {
      if (area_by_bin_[bin] > 0) found_.area_by_bin.emplace_back(bin, area_by_bin_[bin]);
    }
    std::copy_if(worst_.begin(), worst_.end(), std::back_inserter(found_.worst),
                 [](const WorstPlace& place) { return place.error > 0; });
    std::copy_if(
        pixels_.begin(), pixels_.end(), std::back_inserter(found_.pixels),
        [](const auto& pixel) { return !std::isnan(pixel.error) || !std::isnan(pixel.at_step); });
    return std::move(found_);
  }

 private:
  std::pair<int, int> pixel_of(Point p) const {
    const RasterGrid& map = whole_.map;
    const auto index = [&](double offset, int count) {
      return static_cast<int>(std::clamp(offset / map.spacing + 0.5, 0.0, count - 1.0));
    };
    return {index(p.x - map.north_west.x, map.columns), index(map.north_west.y - p.y, map.rows)};
  }

  PieceErrors::Pixel& pixel_at(Point p) {
    const auto [column, row] = pixel_of(p);
    auto& pixel =
        pixels_[(row - first_pixel_.second) * pixel_columns_ + column - first_pixel_.first];
    pixel.index = whole_.map.index(column, row);
    return pixel;
  }

  void sample_cells() {
    const CellRect cells = cells_over(lattice_, area_.level, area_.box);
    for (int32_t j = cells.y0; j < cells.y1; ++j) {
      for (int32_t i = cells.x0; i < cells.x1; ++i) {
        const Box cell = overlap_of(lattice_.box(area_.level, {i, j, i + 1, j + 1}), area_.box);
        const Box inner = cell.grown(-epsilon_);
        const auto at = [&](Point t) {
          return Point{inner.xmin + t.x * inner.width(), inner.ymin + t.y * inner.height()};
        };
        compare(at({0, 0}), 0);
        compare(at({0.5, 0.5}), 0);
        compare(at(scatter(i, j)), cell.width() * cell.height());
      }
    }
  }

  void sample_landmarks() {
    const Box inner = area_.box.grown(-epsilon_);
    const auto visit = [&](std::span<Point> points) {
      for (const Point p : points) compare(nearest_in(inner, p), 0);
    };
    for (const Source* part : check_.truth().grids()) {
      visit_landmarks(
          *part, area_.box, kLeastTolerance, [](const Box&) { return true; }, visit);
    }
  }

  /// Just beyond the band in which either side's answer will do, at least once in each cell.
  void sample_edges() {
    constexpr double kBeside = 1.5 * kLeastTolerance;
    const Box inner = area_.box.grown(-epsilon_);
    const auto compare_inside = [&](Point p) {
      if (inner.contains(p)) compare(p, 0);
    };
    for (const Point p : check_.truth().middles_of_triangles()) compare_inside(p);
    for (const BreakLine& edge : check_.truth().edges()) {
      const Interval part = clip_segment(edge.from, edge.to, area_.box.grown(2 * kBeside));
      const Point way{edge.to.x - edge.from.x, edge.to.y - edge.from.y};
      const double length = std::hypot(way.x, way.y);
      if (part.empty() || length == 0) continue;
      const int count =
          1 + static_cast<int>((part.high - part.low) * length / lattice_.spacing(area_.level));
      for (int k = 0; k < count; ++k) {
        const Point on =
            along(edge.from, edge.to, std::lerp(part.low, part.high, (k + 0.4) / count));
        const Point aside{-way.y / length * kBeside, way.x / length * kBeside};
        const Point left{on.x + aside.x, on.y + aside.y}, right{on.x - aside.x, on.y - aside.y};
        compare_inside(right);
        compare_inside(left);
        if (!inner.contains(left) || !inner.contains(right)) continue;
        if (const std::string problem = check_.check_step(right, left); !problem.empty()) {
          pixel_at(right).error = ErrorMap::kWrongLevels;
          fail(problem);
        }
      }
    }
  }

  void compare(Point p, double area) {
    using enum PointVerdict::Kind;
    const PointVerdict verdict = check_.check(p, area, found_.departures);
    if (verdict.kind == unread || verdict.kind == flagged) return;
    PieceErrors::Pixel& pixel = pixel_at(p);
    const float error =
        verdict.problem.empty() ? static_cast<float>(verdict.error) : ErrorMap::kWrongLevels;
    if (verdict.kind == on_edge) {
      pixel.at_step = std::fmax(pixel.at_step, error);
      found_.step_area += area;
      return;
    }
    ++found_.layers.examined;
    pixel.error = std::fmax(pixel.error, error);
    if (verdict.kind == matched) {
      found_.errors.over_tolerance += verdict.over_tolerance ? 1 : 0;
      count({p, verdict.error, verdict.source_z, verdict.database_z, area_.zone,
             verdict.over_tolerance},
            area);
    } else {
      fail(verdict.problem);
    }
  }

  /// Only the first problem of a piece is worded.
  void fail(const std::string& problem) {
    if (found_.layers.failed > 0) {
      ++found_.layers.failed;
    } else {
      found_.layers.fail(problem);
    }
  }

  void count(const WorstPlace& place, double area) {
    ErrorStatistics& errors = found_.errors;
    ++errors.samples;
    errors.max = std::max(errors.max, place.error);
    if (area > 0) {
      errors.area += area;
      errors.squares += area * place.error * place.error;
      area_by_bin_[PieceErrors::bin_of(place.error)] += area;
    }
    const auto quarter = [](double offset, double length) {
      return std::clamp(static_cast<int>(4 * offset / length), 0, 3);
    };
    WorstPlace& worst = worst_[4 * quarter(place.at.y - area_.box.ymin, area_.box.height()) +
                               quarter(place.at.x - area_.box.xmin, area_.box.width())];
    if (place.is_worse_than(worst)) worst = place;
  }

  const Comparison& whole_;
  SampledArea area_;
  const Lattice& lattice_;
  double epsilon_;
  PointCheck check_;
  std::pair<int, int> first_pixel_, last_pixel_;
  int pixel_columns_;
  std::vector<PieceErrors::Pixel> pixels_;

  std::array<double, kBins> area_by_bin_{};
  std::array<WorstPlace, 16> worst_{};
  PieceErrors found_;
};

}  // namespace

int PieceErrors::bin_of(double error) {
  if (!(error > kLeastError)) return 0;
  return static_cast<int>(std::min(std::log2(error / kLeastError) * kBinsPerOctave, kBins - 1.0));
}

double PieceErrors::top_of(int bin) {
  return kLeastError * std::exp2((bin + 1) / kBinsPerOctave);
}

PieceErrors Comparison::compare(const SampledArea& area) const {
  return PieceComparison(*this, area).run();
}

}  // namespace underfoot
