// The ground along a path, as an OpenCRG 1.2 file of big-endian floats.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "compiler/export/cell_errors.hpp"
#include "compiler/export/formats.hpp"
#include "compiler/export/road_levels.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/readers/crg/road_file.hpp"

namespace underfoot {
namespace {

constexpr double kRoadTolerance = 0.001;
constexpr double kUsualRoadWidth = 4;
/// The default spacing is the first of these at which the road is within half of kRoadTolerance.
/// If none is, it is the finest that needs no more than kUsualRoadPosts.
constexpr std::array kRoadSpacings{0.05, 0.02, 0.01};
constexpr double kUsualRoadPosts = 0x1p26, kMaxRoadPosts = 0x1p30;
/// A wheel climbs no step that is higher than a query's allowance.
constexpr double kHighestStep = 0.5;
/// A path that is further than this from the reference line has had a corner rounded.
constexpr double kNotedDeparture = 0.05;

/// The size of a road's grid, which has square cells.
struct RoadSize {
  double spacing, lanes, rows;

  RoadSize(double length, double asked_width, double cell)
      : spacing(cell),
        lanes(std::max(1.0, std::ceil(asked_width / cell - 1e-6))),
        rows(length / cell + 2) {}

  double width() const { return lanes * spacing; }
  size_t sections() const { return static_cast<size_t>(lanes) + 1; }
  bool fits(double most_posts) const {
    return (lanes + 1) * rows <= most_posts && rows < crg::kMaxRows && lanes < crg::kMaxSections;
  }
  /// To the left of the reference line.
  double v(double section) const { return (section - lanes / 2) * spacing; }
};

/// One attempt at a road, at one spacing.
class RoadWriter {
 public:
  RoadWriter(const ExportJob& job, std::span<const Vec3> path, const RoadSize& size)
      : job_(job),
        size_(size),
        file_(job.output),
        follower_(job.terrain),
        road_(fit_road_line(path, size.width(), size.spacing, job.options.path_name)),
        nodes_(road_.line.nodes) {
    follower_.set_heights(road_, path);
    check_heights();
    // A helix can end over its start.
    road_.closed &= std::abs(nodes_.back().z - nodes_.front().z) < kHighestStep;
  }

  /// Gives up, and returns false, at a cell that is further from the terrain than `most_error`.
  bool write(double most_error) {
    file_.append(header());
    std::vector<double> row(size_.sections()), before(row.size());
    for (size_t k = 0; k < nodes_.size(); ++k) {
      std::swap(row, before);
      read_row(k, row);
      if (k > 0) measure_cells(k - 1, before, row);
      if (errors_.most > most_error) return false;
      add_value(k > 0 ? road_.headings[k - 1] : NAN);
      for (const double z : row) add_value(static_cast<float>(z - nodes_.front().z));
      voids_ += std::ranges::count_if(row, [](double z) { return std::isnan(z); });
      if (k % 256 == 0) job_.reporter.progress("writing", k, nodes_.size());
    }
    constexpr size_t kValuesInRecord = 20;
    for (size_t k = nodes_.size() * (row.size() + 1); k % kValuesInRecord != 0; ++k) add_value(NAN);
    file_.append(pending_);
    file_.commit();
    return true;
  }

  /// After write(). Tells the user where the road is not the terrain along `path`.
  ExportResult report(std::span<const Vec3> path) const {
    const std::string name = job_.output.string();
    if (road_.departure > kNotedDeparture) {
      job_.reporter.note(fmt::format(
          "{}: corners are rounded, so the path is up to {:.2f} m from the road's middle, at "
          "({:.2f}, {:.2f})",
          name, road_.departure, path[road_.furthest].x, path[road_.furthest].y));
    }
    const auto step = std::ranges::adjacent_find(nodes_, [&](const auto& a, const auto& b) {
      return std::abs(b.z - a.z) > kHighestStep + size_.spacing;
    });
    if (step != nodes_.end()) {
      job_.reporter.warn(fmt::format(
          "{}: the road steps from {:.2f} m to {:.2f} m at ({:.2f}, {:.2f}); if it is on "
          "the wrong level, give the path a z that is on the right one",
          name, step[0].z, step[1].z, step->at.x, step->at.y));
    }
    if (voids_ > 0) {
      job_.reporter.warn(
          fmt::format("{}: {} of its {} heights have no terrain; they are NaN, which readers fill "
                      "from beside them; a smaller --width may avoid that",
                      name, voids_, nodes_.size() * size_.sections()));
    }
    if (errors_.over > 0) {
      job_.reporter.warn(
          fmt::format("{}: {}; a smaller --spacing mends all but steps", name, errors_.text()));
    }
    ExportResult result{job_.in_frame(bounds_), size_.spacing, static_cast<int>(size_.sections()),
                        static_cast<int>(nodes_.size()), size_.spacing};
    result.error = errors_.most;
    return result;
  }

 private:
  void check_heights() {
    // The last row may lie past the end of the path, and so past the rim.
    if (std::isnan(nodes_.back().z) && nodes_.size() > 2 && !road_.closed) {
      nodes_.pop_back(), road_.headings.pop_back();
      nodes_.back().along = unit(nodes_.back().at - nodes_[nodes_.size() - 2].at);
    }
    const auto off = std::ranges::find_if(nodes_, [](const auto& at) { return std::isnan(at.z); });
    if (off == nodes_.end()) return;
    throw Error(
        fmt::format("{}: there is no terrain at ({:.2f}, {:.2f}), {:.2f} m along the path; keep "
                    "the path on the terrain",
                    job_.options.path_name, off->at.x, off->at.y,
                    size_.spacing * static_cast<double>(off - nodes_.begin())));
  }

  std::string header() const {
    const Point start = job_.in_frame(nodes_.front().at), end = job_.in_frame(nodes_.back().at);
    const double z = nodes_.front().z - job_.origin().z;
    std::string text = "$CT\nThe ground along a path, exported by Underfoot.\n";
    if (job_.options.local) text += "Coordinates count from the layout's origin.\n";
    // Text from a database could end the section, so only a code is given.
    if (const std::string crs = job_.crs();
        crs.starts_with("EPSG:") && crs.find_first_not_of("0123456789+", 5) == std::string::npos) {
      text += "Coordinates are in " + crs + ".\n";
    }
    text += "$\n$ROAD_CRG\n";
    for (const auto& [key, value] : std::initializer_list<std::pair<const char*, double>>{
             {"REFERENCE_LINE_START_U", 0},
             {"REFERENCE_LINE_END_U", size_.spacing * static_cast<double>(nodes_.size() - 1)},
             {"REFERENCE_LINE_INCREMENT", size_.spacing},
             {"LONG_SECTION_V_RIGHT", size_.v(0)},
             {"LONG_SECTION_V_LEFT", size_.v(size_.lanes)},
             {"LONG_SECTION_V_INCREMENT", size_.spacing},
             {"REFERENCE_LINE_START_X", start.x},
             {"REFERENCE_LINE_START_Y", start.y},
             {"REFERENCE_LINE_START_Z", z},
             {"REFERENCE_LINE_START_PHI", road_.headings.front()},
             // Without an end point, ASAM's library starts a curved line at (0, 0).
             {"REFERENCE_LINE_END_X", end.x},
             {"REFERENCE_LINE_END_Y", end.y},
             {"REFERENCE_LINE_END_Z", z},
             {"REFERENCE_LINE_END_PHI", road_.headings.back()}}) {
      text += fmt::format("{:<24} = {: .16e}\n", key, value);
    }
    if (road_.closed) text += "$\n$ROAD_CRG_OPTS\nREFLINE_CONTINUATION = 1\n";
    // A file with no modifiers would be moved to the origin by its readers.
    text += "$\n$ROAD_CRG_MODS\nGRID_NAN_MODE = 2\n";
    text += "$\n$KD_DEFINITION\n#:KRBI\n";
    text += fmt::format("U:reference line u,m,0,{}\nD:reference line phi,rad\n", size_.spacing);
    for (size_t k = 1; k <= size_.sections(); ++k) text += fmt::format("D:long section {},m\n", k);
    return text + "$\n" + std::string(72, '$') + "\n";
  }

  /// Goes outwards from the middle. Each step looks for its surface from no lower than the middle,
  /// so that past a gap or a ditch it finds the road's own level again.
  void read_row(size_t node, std::vector<double>& row) {
    const crg::Node& middle = nodes_[node];
    const Point left = road_.line.mitre(node, std::min(node, nodes_.size() - 2));
    const int count = static_cast<int>(row.size());
    for (const int way : {-1, 1}) {
      Vec3 from{middle.at.x, middle.at.y, middle.z};
      for (int k = way < 0 ? count / 2 - 1 : count / 2; k >= 0 && k < count; k += way) {
        const Point to = middle.at + left * size_.v(k);
        row[k] = follower_.roll(from, to);
        from = {to.x, to.y, std::isnan(row[k]) ? from.z : std::max(row[k], middle.z)};
      }
      bounds_ = bounds_.joined({from.x, from.y, from.x, from.y});
    }
  }

  void measure_cells(size_t segment, const std::vector<double>& near,
                     const std::vector<double>& far) {
    const Point from = nodes_[segment].at, to = nodes_[segment + 1].at;
    const Point near_left = road_.line.mitre(segment, segment);
    const Point far_left = road_.line.mitre(segment + 1, segment);
    for (size_t k = 0; k + 1 < near.size(); ++k) {
      errors_.add_cell(k, segment, [&](Point probe) {
        const double z = between_corners({near[k], near[k + 1], far[k], far[k + 1]}, probe);
        const double v = size_.v(static_cast<double>(k) + probe.x);
        const Point start = from + near_left * v, p = start + (to + far_left * v - start) * probe.y;
        return std::pair(std::abs(follower_.height_at(p, z) - z), p);
      });
    }
  }

  void add_value(float value) {
    const auto bits = std::bit_cast<uint32_t>(std::isnan(value) ? NAN : value);
    for (int shift = 24; shift >= 0; shift -= 8)
      pending_.push_back(static_cast<char>(bits >> shift));
    if (pending_.size() < size_t{1} << 20) return;
    file_.append(pending_);
    pending_.clear();
  }

  const ExportJob& job_;
  RoadSize size_;
  ReplacingFile file_;
  LevelFollower follower_;
  RoadLine road_;
  std::vector<crg::Node>& nodes_;
  std::string pending_;
  CellErrors errors_{kRoadTolerance};
  uint64_t voids_ = 0;
  Box bounds_ = kNoBox;
};

void check_path(std::span<const Vec3> path, const std::string& name) {
  if (path.empty()) throw Error(name + ": it has no points; give one x,y on each line");
  for (size_t k = 0; k < path.size(); ++k) {
    if (std::isfinite(path[k].x) && std::isfinite(path[k].y)) continue;
    throw Error(
        fmt::format("{}: point {}: x and y must be finite; mend or remove it", name, k + 1));
  }
}

}  // namespace

ExportResult export_road(const ExportJob& job) {
  const std::vector<Vec3>& path = job.options.path;
  check_path(path, job.options.path_name);
  double length = 0;
  for (size_t k = 1; k < path.size(); ++k) length += length_of((path[k] - path[k - 1]).plan());
  const double width = job.options.width.value_or(kUsualRoadWidth);

  std::vector<RoadSize> sizes{{length, width, job.options.spacing.value_or(kRoadSpacings[0])}};
  const RoadSize first = sizes[0];
  if (first.spacing < 0.001 || first.spacing > 100 || first.width() > 1000) {
    throw Error(job.output.string() +
                ": a road's --spacing is from 0.001 to 100 m, and its --width at most 1000 m");
  }
  if (!first.fits(kMaxRoadPosts)) {
    throw Error(fmt::format(
        "{}: {:.6g} m by {:g} m at a spacing of {:g} m is {:.6g} x {:.0f} heights, and "
        "the limit is {:.0f}, in {} rows of {}; give a larger --spacing or a shorter path",
        job.output.string(), length, width, first.spacing, std::floor(first.rows), first.lanes + 1,
        kMaxRoadPosts, crg::kMaxRows, crg::kMaxSections));
  }
  for (size_t k = 1; k < kRoadSpacings.size() && !job.options.spacing; ++k) {
    const RoadSize finer(length, width, kRoadSpacings[k]);
    if (finer.fits(kUsualRoadPosts)) sizes.push_back(finer);
  }
  for (size_t k = 0;; ++k) {
    RoadWriter writer(job, path, sizes[k]);
    // Half of the tolerance is left for whatever resamples the road.
    if (writer.write(k + 1 < sizes.size() ? kRoadTolerance / 2 : INFINITY))
      return writer.report(path);
  }
}

}  // namespace underfoot
