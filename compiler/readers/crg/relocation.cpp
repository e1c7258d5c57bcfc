#include "compiler/readers/crg/relocation.hpp"

#include <algorithm>
#include <array>

namespace underfoot::crg {
namespace {

/// Within this many metres of an end, a reference point takes the heading that the header gives.
constexpr double kEndZone = 0.5;

bool has_reference_point(const Keys& modifiers) {
  constexpr std::array kKeys{"x", "y", "z", "phi", "u", "v", "u_fraction", "v_fraction"};
  return std::ranges::any_of(
      kKeys, [&](const char* key) { return modifiers.has(std::string("refpoint_") + key); });
}

/// The reference point's u or v. An offset goes only with a fraction.
double chosen(const Keys& modifiers, const std::string& key, double first, double last,
              double otherwise) {
  const std::optional<double> fraction = modifiers.find(key + "_fraction");
  if (!fraction) return modifiers.get(key, otherwise);
  return first + *fraction * (last - first) + modifiers.get(key + "_offset", 0);
}

/// For a reference point between row `row` and the next: the heading that leads up to that row.
double heading_at(size_t row, const RoadFile& road, const Keys& modifiers,
                  const std::vector<double>& phi, double increment) {
  const Keys& keys = road.header.road;
  const double start = keys.get("reference_line_start_phi", 0);
  const size_t zone = std::max<size_t>(1, static_cast<size_t>(kEndZone / increment));
  if (phi.empty() || row < zone) return start;
  const double curvature = modifiers.get("scale_curvature", 1);
  const bool near_end = row + zone >= phi.size();
  if (near_end && !modifiers.has("scale_curvature"))
    return keys.get("reference_line_end_phi", phi.back());
  return start + ((near_end ? phi.back() : phi[row]) - start) * curvature;
}

Fades fades_of(const RoadFile& road, size_t rows, const ReferenceLine& line) {
  const Keys options = road.header.options.value_or(Keys());
  const Keys& keys = road.header.road;
  // A line with no height of its own stays at 0 when the road is lifted, so the ends fade to 0.
  const bool has_height = road.header.channels.slope || keys.has("reference_line_start_z") ||
                          keys.get("reference_line_start_s", 0) != 0;
  return {{options.get("border_smooth_ubeg", 0), has_height ? line.nodes.front().z : 0},
          {options.get("border_smooth_uend", 0), has_height ? line.nodes[rows - 1].z : 0}};
}

/// Takes the point that the REFPOINT_ keys choose to the place that they give. As in ASAM's
/// library, the point's height is read after the road's ends have been smoothed.
void move_by_point(const RoadFile& road, const Keys& modifiers, const Grid& grid,
                   const Sections& sections, const std::vector<double>& phi, ReferenceLine& line,
                   Reporter& reporter) {
  const double right = sections.v().front(), left = sections.v().back();
  const auto segments = static_cast<double>(grid.rows() - 1);
  const double start = road.header.road.get("reference_line_start_u", 0);
  const double u = chosen(modifiers, "refpoint_u", start, start + segments * line.increment, start);
  const double v = chosen(modifiers, "refpoint_v", right, left, 0);
  const double row = (u - start) / line.increment;
  const double segment = std::max(0.0, std::min(segments - 1, std::floor(row)));

  Station station;
  station.segment = static_cast<uint32_t>(segment);
  station.t = std::clamp(row - segment, 0.0, 1.0);
  station.v = std::isnan(v) ? right : std::clamp(v, right, left);
  Grid::Cache cache;
  Height height = height_at(grid, sections, line, station, cache);
  const Node &from = line.nodes[station.segment], &to = line.nodes[station.segment + 1];
  if (std::isnan(height.z)) {
    height.z = from.z + station.t * (to.z - from.z);
    reporter.warn(road.name +
                  ": the road has no height at its reference point, so the reference "
                  "line's is used; check its level, or set GRID_NAN_MODE");
  }
  height = fades_of(road, grid.rows(), line).apply(height, station, grid.rows(), line.increment);
  const Point point =
      line.point(station.segment, station.t, v) + (to.at - from.at) * (row - segment - station.t);
  const double heading = heading_at(station.segment, road, modifiers, phi, line.increment);
  line.move(point, {modifiers.get("refpoint_x", 0), modifiers.get("refpoint_y", 0)},
            modifiers.get("refpoint_phi", 0) - heading, modifiers.get("refpoint_z", 0) - height.z);
}

void move_by_offset(const Keys& modifiers, ReferenceLine& line) {
  const Point start = line.nodes.front().at;
  const Point centre{modifiers.get("refline_rotcenter_x", start.x),
                     modifiers.get("refline_rotcenter_y", start.y)};
  const Point offset{modifiers.get("refline_offset_x", 0), modifiers.get("refline_offset_y", 0)};
  line.move(centre, centre + offset, modifiers.get("refline_offset_phi", 0),
            modifiers.get("refline_offset_z", 0));
}

}  // namespace

Fades relocate(const RoadFile& road, const Keys& modifiers, const Grid& grid,
               const Sections& sections, const std::vector<double>& phi, ReferenceLine& line,
               Reporter& reporter) {
  if (!road.header.modifiers || has_reference_point(modifiers)) {
    move_by_point(road, modifiers, grid, sections, phi, line, reporter);
  } else if (modifiers.has_prefix("refline_")) {
    move_by_offset(modifiers, line);
  }
  return fades_of(road, grid.rows(), line);
}

}  // namespace underfoot::crg
