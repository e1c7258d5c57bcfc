#include "compiler/readers/crg/road.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "compiler/geo/grid.hpp"
#include "compiler/readers/crg/borders.hpp"
#include "compiler/source/cracks.hpp"
#include "format/page.hpp"

namespace underfoot::crg {

Sections::Sections(std::vector<double> v) : v_(std::move(v)), narrowest_(v_[1] - v_[0]) {
  const double first = narrowest_;
  for (size_t i = 1; i < v_.size(); ++i) {
    per_width_.push_back(1 / (v_[i] - v_[i - 1]));
    narrowest_ = std::min(narrowest_, v_[i] - v_[i - 1]);
    even_ = even_ && std::abs(v_[i] - v_[0] - first * static_cast<double>(i)) < first * 1e-7;
  }
}

Sections::Lane Sections::lane_of(double v) const {
  v = std::min(std::max(v_.front(), v), v_.back());
  const auto found = even_ ? static_cast<ptrdiff_t>((v - v_[0]) * per_width_[0])
                           : std::upper_bound(v_.begin(), v_.end(), v) - v_.begin() - 1;
  const size_t section = std::min(static_cast<size_t>(found), v_.size() - 2);
  return {section, (v - v_[section]) * per_width_[section], per_width_[section]};
}

Height height_at(const Grid& grid, const Sections& sections, const ReferenceLine& line,
                 const Station& station, Grid::Cache& cache) {
  const size_t row = station.segment;
  const Sections::Lane lane = sections.lane_of(station.v);
  const Grid::Pair near = grid.pair(row, lane.section, cache);
  const Grid::Pair far = grid.pair(row + 1 < grid.rows() ? row + 1 : 0, lane.section, cache);
  const Node &from = line.nodes[row], &to = line.nodes[row + 1];
  const double near_rise = near.left - near.right, far_rise = far.left - far.right;
  const double z0 = near.right + lane.share * near_rise + from.z + station.v * from.banking;
  const double z1 = far.right + lane.share * far_rise + to.z + station.v * to.banking;
  const double slope0 = near_rise * lane.per_width + from.banking;
  const double slope1 = far_rise * lane.per_width + to.banking;
  return {z0 + station.t * (z1 - z0), z1 - z0, slope0 + station.t * (slope1 - slope0),
          near.filled || far.filled};
}

Height Fades::apply(Height height, const Station& station, size_t rows, double increment) const {
  const double row = static_cast<double>(station.segment) + station.t;
  const double rows_left = static_cast<double>(rows - 1) - row;
  const bool at_end = out.length > 0 && rows_left * increment <= out.length;
  if (!at_end && !(in.length > 0 && row * increment < in.length)) return height;
  const Fade& fade = at_end ? out : in;
  const double from_end = at_end ? rows_left : row, per_row = increment / fade.length;
  const double share = std::max(0.0, from_end) * per_row;
  const double rate = from_end <= 0 ? 0 : at_end ? -per_row : per_row;
  const double rise = height.z - fade.base;
  return {fade.base + rise * share, height.by_t * share + rise * rate, height.by_v * share,
          height.filled};
}

double spacing_of(const Sections& sections, const ReferenceLine& line) {
  // Uneven sections may crowd together at a kerb; that alone does not make a road finer than this.
  constexpr double kFinestByWidth = 0.005;
  // Differences of v carry rounding errors, which must not push the spacing down to a finer level.
  const double across = std::round(sections.narrowest() * 1e9) / 1e9;
  return std::min(line.increment, std::max(across, kFinestByWidth));
}

namespace {

class Road final : public Source {
 public:
  Road(Grid grid, Sections sections, ReferenceLine line, const RoadRules& rules)
      : grid_(std::move(grid)),
        sections_(std::move(sections)),
        corridor_(std::move(line), sections_.v().front(), sections_.v().back()),
        rules_(rules) {
    while (fields_.size() < corridor_.stretches()) fields_.emplace_back(*this, fields_.size());
  }

  Box bounds() const override { return corridor_.bounds(); }

  std::vector<Detail> details() const override {
    return corridor_.details(spacing_of(sections_, corridor_.line()));
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    constexpr size_t kBatch = 256;
    out.clear();
    auto& scratch = scratch_.local();
    for (size_t first = 0; first < points.size(); first += kBatch) {
      add_columns(points.subspan(first, std::min(kBatch, points.size() - first)), scratch, out);
    }
    if (out.around != nullptr && grid_.has_voids()) out.around->flags_vary = true;
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    add_road_borders(corridor_, grid_, sections_, box, scratch_.local().cache, out);
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    corridor_.add_posts(box, sections_.v(), limit, out);
  }

 private:
  struct Scratch {
    Grid::Cache cache;
    std::vector<Station> stations;
    std::vector<Surface> surfaces, passes;
  };

  /// The heights of one stretch.
  class StretchField final : public Field {
   public:
    StretchField(const Road& road, size_t stretch) : road_(road), stretch_(stretch) {}

    void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
      Scratch& s = road_.scratch_.local();
      std::ranges::fill(heights, NAN);
      road_.corridor_.locate(points, s.stations);
      for (const Station& station : s.stations) {
        if (road_.corridor_.stretch_of(station.segment) == stretch_)
          heights[station.point] = road_.faded_height(station, s.cache).z;
      }
      const auto nearest = [&](Point p) { return road_.nearest_on_surface(stretch_, p, s.cache); };
      for (size_t k = 0; k < points.size(); ++k) {
        if (std::isnan(heights[k])) heights[k] = height_past_rim(points[k], nearest);
      }
    }

   private:
    const Road& road_;
    size_t stretch_;
  };

  /// Deep in a hole, this is the reference line's height.
  Vec3 nearest_on_surface(size_t stretch, Point p, Grid::Cache& cache) const {
    constexpr int kReach = 4;
    const Station station = corridor_.nearest_station(stretch, p);
    const double z = faded_height(station, cache).z;
    if (!std::isnan(z)) return {p.x, p.y, z};
    const ReferenceLine& line = corridor_.line();
    const std::vector<double>& v = sections_.v();
    const CellRect all{0, 0, static_cast<int32_t>(line.nodes.size() - 1),
                       static_cast<int32_t>(v.size() - 1)};
    const CellRect own = only(static_cast<int32_t>(station.segment),
                              static_cast<int32_t>(sections_.lane_of(station.v).section));
    Vec3 nearest{p.x, p.y, line.nodes[station.segment].z};
    double least = INFINITY;
    for_each_in(widened(own, kReach, kReach).clipped(all), [&](int32_t row, int32_t lane) {
      Station other = station;
      other.segment = row;
      other.t = std::clamp(station.t + own.x0 - row, 0.0, 1.0);
      other.v = std::clamp(station.v, v[lane] + kRimTolerance / 4, v[lane + 1] - kRimTolerance / 4);
      const Point at = line.point(row, other.t, other.v);
      const double height = faded_height(other, cache).z;
      if (!std::isnan(height) && length_of(at - p) < least)
        least = length_of(at - p), nearest = {at.x, at.y, height};
    });
    return nearest;
  }

  [[gnu::flatten]] void add_columns(std::span<const Point> points, Scratch& s, Columns& out) const {
    corridor_.locate(points, s.stations);
    const size_t count = s.stations.size();
    s.surfaces.resize(count);
    for (size_t k = 0; k < count; ++k) s.surfaces[k] = surface_at(s.stations[k], s.cache);
    for (size_t i = 0, end = 0; i < points.size(); ++i) {
      const size_t first = end;
      while (end < count && s.stations[end].point == i) ++end;
      if (end - first > 1) {
        add_levels({s.surfaces.data() + first, end - first}, s.passes, out);
      } else if (end > first && !std::isnan(s.surfaces[first].z)) {
        out.add(s.surfaces[first]);
      }
      out.close_column();
    }
  }

  Height faded_height(const Station& station, Grid::Cache& cache) const {
    const ReferenceLine& line = corridor_.line();
    return rules_.fades.apply(height_at(grid_, sections_, line, station, cache), station,
                              grid_.rows(), line.increment);
  }

  Surface surface_at(const Station& station, Grid::Cache& cache) const {
    const Height height = faded_height(station, cache);
    const Point gradient = station.t_gradient * height.by_t + station.v_gradient * height.by_v;
    return {height.z,
            static_cast<float>(gradient.x),
            static_cast<float>(gradient.y),
            rules_.material,
            height.filled ? cell::kFilled : uint16_t{0},
            0,
            &fields_[corridor_.stretch_of(station.segment)]};
  }

  [[gnu::noinline]] void add_levels(std::span<const Surface> all, std::vector<Surface>& passes,
                                    Columns& out) const {
    passes.assign(all.begin(), all.end());
    std::erase_if(passes, [](const Surface& pass) { return std::isnan(pass.z); });
    std::stable_sort(passes.begin(), passes.end(),
                     [](const Surface& a, const Surface& b) { return a.z < b.z; });
    uint16_t flags = 0;
    for (size_t i = 0; i < passes.size(); ++i) {
      const double needed = std::max(rules_.clearance, 1e-3);
      if (i + 1 < passes.size()) {
        // The higher of two passes that are too close is the one that shows.
        is_above(passes[i + 1], passes[i], 0, out.around);
        if (!is_above(passes[i + 1], passes[i], needed - kRimTolerance, out.around)) continue;
      }
      passes[i].flags |= std::exchange(flags, cell::kDeck);
      out.add(passes[i]);
    }
  }

  Grid grid_;
  Sections sections_;
  Corridor corridor_;
  RoadRules rules_;
  std::deque<StretchField> fields_;
  mutable tbb::enumerable_thread_specific<Scratch> scratch_;
};

}  // namespace

SourcePtr make_road(Grid grid, Sections sections, ReferenceLine line, const RoadRules& rules) {
  return std::make_shared<Road>(std::move(grid), std::move(sections), std::move(line), rules);
}

}  // namespace underfoot::crg
