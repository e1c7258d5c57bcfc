// Builds a road from its file, applying the modifiers in the order that OpenCRG gives.
#include "compiler/readers/crg/crg_source.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/crg/relocation.hpp"
#include "compiler/readers/crg/road_parts.hpp"
#include "compiler/readers/materials.hpp"

namespace underfoot {
namespace crg {
namespace {

constexpr double kMaxHalfWidth = 1e4;
constexpr double kMaxCoordinate = 1e8;

/// The v of the first numbered section, and the step to the next.
std::pair<double, double> numbered_sections(const RoadFile& road) {
  const Keys& keys = road.header.road;
  const auto lanes = static_cast<double>(road.header.channels.sections.size() - 1);
  const auto right = keys.find("long_section_v_right"), left = keys.find("long_section_v_left");
  const auto step = keys.find("long_section_v_increment");
  if (right && left) {
    if (step && std::abs(*right + lanes * *step - *left) > std::abs(*step) / 2) {
      keys.refuse("long_section_v_increment",
                  fmt::format("{:g}, which fits the {} long sections between LONG_SECTION_V_RIGHT "
                              "and _LEFT",
                              (*left - *right) / lanes, lanes + 1));
    }
    return {*right, step.value_or((*left - *right) / lanes)};
  }
  if (!step) {
    throw Error(Fault::format, road.name +
                                   ": nothing says how far apart the long sections are; "
                                   "add LONG_SECTION_V_INCREMENT");
  }
  return {right ? *right : left ? *left - lanes * *step : -lanes * *step / 2, *step};
}

Sections make_sections(const RoadFile& road, const Keys& modifiers) {
  const Channels& channels = road.header.channels;
  const auto [right, step] = channels.by_number ? numbered_sections(road) : std::pair(0.0, 0.0);
  const double scale = positive_scale(modifiers, "scale_width");
  std::vector<double> v;
  for (const Section& section : channels.sections) {
    const double next =
        scale * (channels.by_number ? right + (section.label - 1) * step : section.label);
    if (!(std::abs(next) <= kMaxHalfWidth) || (!v.empty() && next - v.back() < 1e-6)) {
      throw Error(Fault::format,
                  fmt::format("{}: long section {} lies at v = {:g}; sections must run from right "
                              "to left, within {:g} m of the reference line",
                              road.name, v.size() + 1, next, kMaxHalfWidth));
    }
    v.push_back(next);
  }
  return Sections(std::move(v));
}

void check_range(const RoadFile& road, const ReferenceLine& line) {
  for (const Node& node : line.nodes) {
    if (length_of(node.at) <= kMaxCoordinate && std::abs(node.z) <= kMaxHeight &&
        std::abs(node.banking) <= 1e3) {
      continue;
    }
    throw Error(Fault::format,
                fmt::format("{}: the reference line reaches ({:g}, {:g}, {:g}) with a banking of "
                            "{:g}, which no road does; check its keys and modifiers",
                            road.name, node.at.x, node.at.y, node.z, node.banking));
  }
}

void close_lap(const RoadFile& road, const Keys& options, const Sections& sections,
               ReferenceLine& line, Reporter& reporter) {
  const bool asked = options.mode("refline_continuation", 0, 1) == 1;
  // Unless the file asks for a closed lap, only a gap of one segment after its last row is closed.
  const double one_segment = 1.5 * line.increment;
  const double width = sections.v().back() - sections.v().front();
  if (!line.close(asked ? std::max(one_segment, width) : one_segment) && asked) {
    reporter.warn(road.name +
                  ": REFLINE_CONTINUATION asks for a closed track, but the start is not "
                  "just ahead of the end; the road is left open");
  }
}

void report_unused(const RoadFile& road, const Keys& modifiers, Reporter& reporter) {
  for (const std::string& key : modifiers.unread()) {
    reporter.warn(key +
                  " is not applied: it is no modifier, a REFPOINT key overrides it, or it is an "
                  "offset that lacks its fraction");
  }
  bool offset = false;
  for (const char* axis : {"x", "y", "z", "phi"}) {
    offset |= road.header.road.get(std::string("reference_line_offset_") + axis, 0) != 0;
  }
  if (offset || road.header.has_projection) {
    reporter.warn(road.name +
                  ": its map projection and REFERENCE_LINE_OFFSET keys are not "
                  "applied; use place to put the road on the map");
  }
}

/// Every so many of the nodes, which keep within a centimetre of any road's curve.
std::vector<Point> points_along(const ReferenceLine& line) {
  const auto stride = static_cast<size_t>(std::max(1.0, 0.25 / line.increment));
  std::vector<Point> points;
  for (size_t k = 0; k + 1 < line.nodes.size(); k += stride) points.push_back(line.nodes[k].at);
  points.push_back(line.nodes.back().at);
  return points;
}

OpenedSource build_road(RoadFile road, RoadRules rules, Reporter& reporter) {
  RoadParts parts = build_parts(std::move(road), {}, reporter);
  rules.fades = parts.fades;
  Alignment alignment{{points_along(parts.line)}, {}};
  return {make_road(std::move(parts.grid), std::move(parts.sections), std::move(parts.line), rules),
          {},
          std::move(alignment)};
}

}  // namespace

RoadParts build_parts(RoadFile road, const Reading& reading, Reporter& reporter) {
  // Any section of modifiers, even an empty one, cancels all the default ones.
  const Keys modifiers = road.header.modifiers.value_or(Keys());
  const Keys options = road.header.options.value_or(Keys());
  const bool fills = !road.header.modifiers || modifiers.has("grid_nan_offset");
  const GridRules grid_rules{modifiers.get("scale_z_grid", 1),
                             reading.voids.value_or(static_cast<VoidMode>(
                                 modifiers.mode("grid_nan_mode", fills ? 2 : 0, 2))),
                             modifiers.get("grid_nan_offset", 0)};
  if (std::abs(grid_rules.void_offset) > kMaxHeight)
    modifiers.refuse("grid_nan_offset", "a height");

  Sections sections = make_sections(road, modifiers);
  LineChannels channels;
  Grid grid(std::move(road.table), road.header.channels, grid_rules, road.name, channels);
  ReferenceLine line = make_reference_line(road, grid.rows(), channels, modifiers, reporter);
  if (reading.keeps_place) road.header.modifiers = modifiers;
  const Fades fades = relocate(road, modifiers, grid, sections, channels.phi, line, reporter);
  check_range(road, line);
  close_lap(road, options, sections, line, reporter);
  report_unused(road, modifiers, reporter);
  return {std::move(grid), std::move(sections), std::move(line), fades,
          road.header.road.get("reference_line_start_u", 0)};
}

}  // namespace crg

bool is_road_file(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".crg";
}

OpenedSource open_road(const SourceSpec& spec, Opening& opening) {
  const std::string where = spec.where.empty() ? spec.path.string() : spec.where;
  if (spec.units.value_or(1) != 1 || spec.z_units.value_or(1) != 1) {
    throw Error(where + ": an OpenCRG road is always in metres; remove units and z_units");
  }
  crg::RoadRules rules;
  rules.clearance = spec.clearance.value_or(opening.settings.clearance);
  if (spec.material) rules.material = find_material(opening.materials, *spec.material, where);
  return crg::build_road(crg::read_road_file(spec.path), rules, opening.reporter);
}

SourcePtr parse_road(std::string_view bytes, Reporter& reporter) {
  return crg::build_road(crg::parse_road_file(bytes, "road"), {}, reporter).source;
}

}  // namespace underfoot
