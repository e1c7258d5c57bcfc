#include "compiler/readers/opendrive/relief.hpp"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>

#include <numbers>

#include "base/error.hpp"
#include "compiler/readers/crg/road_parts.hpp"
#include "compiler/readers/opendrive/formula.hpp"
#include "format/convex.hpp"

namespace underfoot::opendrive {
namespace {

crg::RoadParts parts_of(const CrgRecord& record, const crg::Reading& reading, Reporter& reporter) {
  try {
    return crg::build_parts(crg::read_road_file(record.file), reading, reporter);
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{}: <CRG>: {}", record.where, error.what()));
  }
}

}  // namespace

/// A file's values by u and v, without its reference line, slope and banking.
class CrgGrid {
 public:
  explicit CrgGrid(crg::RoadParts parts) : parts_(std::move(parts)) {
    for (crg::Node& node : parts_.line.nodes) node.z = node.banking = 0;
    parts_.fades.in.base = parts_.fades.out.base = 0;
    box_ = {parts_.first_u, v().front(), parts_.first_u + segments() * increment(), v().back()};
  }

  const Box& box() const { return box_; }
  double increment() const { return parts_.line.increment; }
  const std::vector<double>& v() const { return parts_.sections.v(); }
  double spacing() const { return crg::spacing_of(parts_.sections, parts_.line); }

  /// Past its rim it runs on with the slope there.
  double value_at(Point uv) const {
    return height_past_rim(uv, [&](Point wanted) {
      const Point on = nearest_in(box_, wanted);
      const double row = (on.x - box_.xmin) / increment();
      crg::Station station;
      station.segment = static_cast<uint32_t>(std::min(row, segments() - 1));
      station.t = row - station.segment;
      station.v = on.y;
      const crg::Height height =
          crg::height_at(parts_.grid, parts_.sections, parts_.line, station, caches_.local());
      const double z = parts_.fades.apply(height, station, parts_.grid.rows(), increment()).z;
      return Vec3{on.x, on.y, std::isnan(z) ? 0 : z};
    });
  }

  Interval values() const {
    Interval all;
    for (size_t row = 0; row < parts_.grid.rows(); ++row) {
      for (const double across : v())
        all.widen(value_at({box_.xmin + static_cast<double>(row) * increment(), across}));
    }
    return all;
  }

 private:
  double segments() const { return static_cast<double>(parts_.grid.rows() - 1); }

  crg::RoadParts parts_;
  Box box_;
  mutable tbb::enumerable_thread_specific<crg::Grid::Cache> caches_;
};

namespace {

Box stations_of(const CrgRecord& record, const CrgGrid& grid) {
  const double sign = record.is_opposite ? -1 : 1;
  const Box& own = grid.box();
  Box box = box_around(std::array{record.offset + Point{own.xmin, own.ymin} * sign,
                                  record.offset + Point{own.xmax, own.ymax} * sign});
  box.xmin = std::max(box.xmin, record.along.low), box.xmax = std::min(box.xmax, record.along.high);
  return box;
}

class AttachedRelief final : public Relief {
 public:
  using Map = std::function<Point(Point)>;

  /// The maps lead from x and y to s and t, and back.
  AttachedRelief(const CrgRecord& own, std::shared_ptr<const CrgGrid> grid, Map to_station,
                 Map from_station)
      : Relief(own),
        grid_(std::move(grid)),
        to_station_(std::move(to_station)),
        from_station_(std::move(from_station)),
        sign_(own.is_opposite ? -1 : 1),
        field_([this](Point p) {
          return grid_->value_at(uv_of(p)) * record.z_scale + record.z_offset;
        }) {
    spacing = grid_->spacing();
    stations = stations_of(record, *grid_);
    if (record.is_friction) values = grid_->values();
  }

  const Field* field_at(Point /*p*/) const override { return &field_; }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    Outline corners = outline_of(box);
    for (Point& corner : corners) corner = uv_of(corner);
    const Box near = box_around(corners);
    if (!near.touches(grid_->box())) return;
    const Box uv = overlap_of(near, grid_->box());
    const std::span<const double> v(std::ranges::lower_bound(grid_->v(), uv.ymin),
                                    std::ranges::upper_bound(grid_->v(), uv.ymax));
    const double first = grid_->box().xmin, step = grid_->increment();
    const double posts = (uv.width() / step + 1) * static_cast<double>(v.size());
    const auto stride = static_cast<size_t>(1 + std::sqrt(posts / static_cast<double>(limit + 1)));
    for (auto row = static_cast<size_t>(std::ceil((uv.xmin - first) / step));; row += stride) {
      const double u = first + static_cast<double>(row) * step;
      if (u > uv.xmax) return;
      for (size_t k = 0; k < v.size(); k += stride) {
        const Point p = from_station_(record.offset + Point{u, v[k]} * sign_);
        if (box.contains(p)) out.push_back(p);
      }
    }
  }

 private:
  Point uv_of(Point p) const { return (to_station_(p) - record.offset) * sign_; }

  std::shared_ptr<const CrgGrid> grid_;
  Map to_station_, from_station_;
  double sign_;
  Formula field_;
};

class ReliefWithOwnLine final : public Relief {
 public:
  ReliefWithOwnLine(const CrgRecord& own, SourcePtr road) : Relief(own), road_(std::move(road)) {
    spacing = road_->details().front().spacing;
    bounds = road_->bounds();
  }

  const Field* field_at(Point p) const override {
    thread_local Columns columns;
    road_->sample({&p, 1}, columns);
    if (columns[0].empty()) return nullptr;
    const Field* own = columns[0].back().field;
    return scaled_.find({own, nullptr}, [this, own](Point at) {
      return own->height_at(at) * record.z_scale + record.z_offset;
    });
  }

  std::vector<BreakLine> break_lines() const override {
    std::vector<BreakLine> lines;
    road_->add_break_lines(bounds, lines);
    return lines;
  }

  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    road_->add_landmarks(box, limit, out);
  }

 private:
  SourcePtr road_;
  Formulas scaled_;
};

}  // namespace

std::shared_ptr<const CrgGrid> Reliefs::grid_of(const CrgRecord& record, bool is_object) {
  std::shared_ptr<const CrgGrid>& grid = grids_[{record.file, is_object}];
  if (!grid) {
    const crg::Reading reading{true, is_object ? crg::VoidMode::zero : crg::VoidMode::last_valid};
    grid = std::make_shared<CrgGrid>(parts_of(record, reading, *reporter_));
  }
  return grid;
}

std::unique_ptr<Relief> Reliefs::with_own_line(const CrgRecord& record, Point start, Point ahead) {
  crg::RoadParts parts = parts_of(record, {true, {}}, *reporter_);
  if (record.mode == CrgRecord::Mode::global) {
    parts.line.move({}, record.offset, record.heading, 0);
  } else {
    const crg::Node first = parts.line.nodes.front();
    const double turn = std::atan2(cross(first.along, ahead), dot(first.along, ahead));
    parts.line.move(first.at, start, turn + record.heading, 0);
  }
  if (!(length_of(parts.line.nodes.front().at) < kMaxCoordinate))
    throw Error(Fault::format, record.where + ": <CRG>: it lies beyond any map; check its offsets");
  auto relief = std::make_unique<ReliefWithOwnLine>(
      record, crg::make_road(std::move(parts.grid), std::move(parts.sections),
                             std::move(parts.line), {parts.fades}));
  if (record.is_friction) relief->values = grid_of(record, false)->values();
  return relief;
}

Interval Reliefs::along_road(const CrgRecord& record) {
  if (!is_attached(record)) return record.along;
  const Box stations = stations_of(record, *grid_of(record, false));
  return {stations.xmin, stations.xmax};
}

const Relief& Reliefs::on_span(const CrgRecord& record, const Span& span) {
  std::unique_ptr<Relief>& relief = reliefs_[{&record, is_attached(record) ? &span : nullptr}];
  if (relief) return *relief;
  const Road& road = span.road();
  if (is_attached(record)) {
    relief = std::make_unique<AttachedRelief>(
        record, grid_of(record, false),
        [patch = Patch(span)](Point p) { return patch.station_of(p); },
        [&road](Point st) { return road.point_at(st.x, st.y).plan(); });
  } else {
    relief = with_own_line(record, road.point_at(record.offset.x, record.offset.y).plan(),
                           road.line.pose_at(record.offset.x).ahead);
  }
  return *relief;
}

const Relief& Reliefs::on_plane(const CrgRecord& record, Point origin, Point ahead,
                                bool is_object) {
  const auto from_station = [=](Point st) { return origin + turned_to(ahead, st); };
  std::unique_ptr<Relief>& relief = reliefs_[{&record, nullptr}];
  if (!is_attached(record))
    return *(relief = with_own_line(record, from_station(record.offset), ahead));
  const auto to_station = [=](Point p) {
    return Point{dot(ahead, p - origin), cross(ahead, p - origin)};
  };
  return *(relief = std::make_unique<AttachedRelief>(record, grid_of(record, is_object), to_station,
                                                     from_station));
}

}  // namespace underfoot::opendrive
