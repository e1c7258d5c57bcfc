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
        zone_level_(whole.terrain.description().zones[area.zone].level),
        epsilon_(16 * border_epsilon(std::min(area.box.width(), area.box.height()) / 64)),
        cursor_(whole.terrain.cursor()),
        rule_(whole.input, whole.refinements, whole.terrain, whole.tolerance),
        first_pixel_(pixel_of({area.box.xmin, area.box.ymax})),
        last_pixel_(pixel_of({area.box.xmax, area.box.ymin})),
        pixel_columns_(last_pixel_.first - first_pixel_.first + 1),
        pixels_(
            static_cast<size_t>(pixel_columns_) * (last_pixel_.second - first_pixel_.second + 1),
            {0, NAN, NAN}) {}

  PieceErrors run() {
    sample_cells();
    sample_landmarks();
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
    std::vector<Point> points;
    std::vector<double> areas;
    for (int32_t j = cells.y0; j < cells.y1; ++j) {
      for (int32_t i = cells.x0; i < cells.x1; ++i) {
        const Box cell = overlap_of(lattice_.box(area_.level, {i, j, i + 1, j + 1}), area_.box);
        const Box inner = cell.grown(-epsilon_);
        for (const Point t : {Point{0, 0}, Point{0.5, 0.5}, scatter(i, j)}) {
          points.push_back({inner.xmin + t.x * inner.width(), inner.ymin + t.y * inner.height()});
        }
        areas.insert(areas.end(), {0, 0, cell.width() * cell.height()});
      }
    }
    whole_.input.source.sample(points, truth_);
    for (size_t k = 0; k < points.size(); ++k) compare(points[k], truth_[k], areas[k]);
  }

  void sample_landmarks() {
    const Box inner = area_.box.grown(-epsilon_);
    const auto visit = [&](std::span<Point> points) {
      nudge_off_edges(points, std::min(whole_.tolerance / 100, kNudge));
      for (Point& p : points) {
        p = {std::clamp(p.x, inner.xmin, inner.xmax), std::clamp(p.y, inner.ymin, inner.ymax)};
      }
      whole_.input.source.sample(points, truth_);
      for (size_t k = 0; k < points.size(); ++k) compare(points[k], truth_[k], 0);
    };
    visit_landmarks(
        whole_.input.source, area_.box, std::max(whole_.tolerance, 0.001),
        [](const Box&) { return true; }, visit);
  }

  void compare(Point p, std::span<const Surface> truth, double area) {
    answer_.read(cursor_, p);
    if (answer_.damaged || (truth.empty() && answer_.count == 0)) return;
    const bool levels_agree = truth.size() == answer_.count;
    WorstPlace place{p, 0, 0, 0, area_.zone};
    for (size_t k = 0; k < truth.size() && levels_agree; ++k) {
      const double error = std::abs(answer_[k].z - truth[k].z);
      if (!(error < place.error)) place = {p, error, truth[k].z, answer_[k].z, area_.zone};
    }
    PieceErrors::Pixel& pixel = pixel_at(p);
    if (!levels_agree || !(place.error <= whole_.tolerance)) {
      if (const auto step = rule_.excuse(p, zone_level_, answer_)) {
        pixel.at_step =
            std::fmax(pixel.at_step, static_cast<float>(levels_agree ? place.error : step->height));
        found_.steps.emplace_back(*step, area);
        return;
      }
    }
    ++found_.layers.examined;
    pixel.error = std::fmax(
        pixel.error, levels_agree ? static_cast<float>(place.error) : ErrorMap::kWrongLevels);
    if (levels_agree) return count(place, area);
    if (found_.layers.failed > 0) return void(++found_.layers.failed);
    found_.layers.fail(
        fmt::format("at ({:.3f}, {:.3f}) the sources have {} surface{} and the database has {}",
                    p.x, p.y, truth.size(), truth.size() == 1 ? "" : "s", answer_.count));
  }

  void count(const WorstPlace& place, double area) {
    ErrorStatistics& errors = found_.errors;
    ++errors.samples;
    errors.over_tolerance += place.error <= whole_.tolerance ? 0 : 1;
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
    if (place.error > worst.error) worst = place;
  }

  const Comparison& whole_;
  SampledArea area_;
  const Lattice& lattice_;
  int zone_level_;
  double epsilon_;
  uf::Cursor cursor_;
  StepRule rule_;
  std::pair<int, int> first_pixel_, last_pixel_;
  int pixel_columns_;
  std::vector<PieceErrors::Pixel> pixels_;

  Columns truth_;
  Layers answer_{};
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
