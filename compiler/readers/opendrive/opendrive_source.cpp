#include "compiler/readers/opendrive/opendrive_source.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/opendrive/edges.hpp"
#include "compiler/readers/opendrive/georeference.hpp"
#include "compiler/readers/opendrive/misfits.hpp"
#include "compiler/readers/opendrive/network_reader.hpp"
#include "compiler/readers/opendrive/network_source.hpp"
#include "compiler/source/cracks.hpp"

namespace underfoot {
namespace opendrive {
namespace {

Point in_database(const GridMap& map, Point p) {
  map.to_database({&p, 1});
  return p;
}

void add_structure(Structure::Kind kind, Interval along, const Road& road, double lift,
                   const GridMap& map, Alignment& alignment) {
  along = {std::max(along.low, road.along.low), std::min(along.high, road.along.high)};
  if (!(along.low < along.high)) return;
  Structure& structure = alignment.structures.emplace_back(Structure{kind, {}});
  const int steps = static_cast<int>(std::ceil(along.high - along.low));
  for (int k = 0; k <= steps; ++k) {
    const double s = std::lerp(along.low, along.high - 1e-6, 1.0 * k / steps);
    const auto edge = [&](size_t side) {
      const LaneGroup none, *group = holding(road.sides[side], s);
      const LaneGroup& own = group != nullptr ? *group : none;
      const Vec3 point = road.point_at(s, road.edge_at(own, own.lanes.size(), s));
      const Point p = in_database(map, point.plan());
      return Vec3{p.x, p.y, point.z + lift};
    };
    structure.sections.push_back({edge(kRight), edge(kLeft)});
  }
}

Alignment alignment_of(const Pavement& pavement, const GridMap& map) {
  Alignment alignment;
  const Road* road = nullptr;
  for (const Run& run : pavement.lanes().runs()) {
    if (std::exchange(road, &run.span->road()) != road)
      alignment.lines.push_back({run.lines.front().at});
    for (size_t k = 1; k < run.lines.size(); ++k) alignment.lines.back().push_back(run.lines[k].at);
  }
  for (std::vector<Point>& line : alignment.lines) map.to_database(line);
  const double lift = pavement.network().offset.z;
  for (const Road& own : pavement.network().roads) {
    for (const Interval along : own.bridges)
      add_structure(Structure::Kind::bridge, along, own, lift, map, alignment);
    for (const Interval along : own.tunnels)
      add_structure(Structure::Kind::tunnel, along, own, lift, map, alignment);
  }
  return alignment;
}

/// `place` acts after reprojection, so it can turn a network only about the database's origin.
void check_turn(const SourceSpec& spec, const GridMap& map) {
  if (std::fmod(spec.placement().yaw_deg, 360) == 0) return;
  const double away = length_of(in_database(map, {}));
  if (away < 1e-3) return;
  throw Error(fmt::format(
      "{}: {} has its place on the map, so yaw_deg would turn it about the map's origin, {:.0f} m "
      "from its own; leave yaw_deg out, or turn it with the hdg of an <offset> in its header",
      spec.where, name_of(spec), away));
}

void report_repairs(const Pavement& pavement, const Edges& edges, const GridMap& map,
                    Reporter& reporter) {
  pavement.network().doubts.report(reporter);
  find_misfits(pavement).report(reporter);
  if (edges.widest_gap > kCrackWidth + kTouch) {
    const Point at = in_database(map, edges.gap_at);
    reporter.warn(fmt::format(
        "{}: stops {:.3f} m short of what follows, at ({:.2f}, {:.2f}); that gap and any narrower "
        "ones are paved over",
        edges.gap_road->where, edges.widest_gap, at.x, at.y));
  }
  const Blends& blends = pavement.blends();
  if (blends.disagreeing == 0) return;
  const Point at = in_database(map, blends.worst.at);
  const Road& first = *blends.worst.first;
  reporter.warn(fmt::format(
      "{}: roads disagree in height where they meet, so they are blended in {} junction{}; the "
      "worst is {:.3f} m, between roads {} and {}{} at ({:.2f}, {:.2f})",
      pavement.network().file, blends.disagreeing, blends.disagreeing == 1 ? "" : "s",
      blends.worst.height, excerpt(first.id), excerpt(blends.worst.second->id),
      first.junction.empty() ? "" : " in junction " + excerpt(first.junction), at.x, at.y));
}

}  // namespace
}  // namespace opendrive

bool is_opendrive_file(const std::filesystem::path& path) {
  const std::string name = lower_case(path.filename().string());
  return name.ends_with(".xodr") || name.ends_with(".xodrz") || name.ends_with(".xodr.gz");
}

std::vector<SourceKey> opendrive_keys() {
  return {{"crs", [](const Setting& value, SourceSpec& spec) { spec.crs = read_crs(value); }},
          {"materials", read_material_patterns}};
}

bool is_placed_on_a_map(const SourceSpec& spec) {
  constexpr double kLongestCorrection = 1e4;
  return spec.place && std::hypot(spec.place->x, spec.place->y) > kLongestCorrection;
}

OpenedSource open_network(opendrive::Network network, const SourceSpec& spec, Opening& opening) {
  using namespace opendrive;
  constexpr std::string_view kStage = "laying out the roads";
  const std::string file = network.file;
  const Error nothing(Fault::format,
                      file + ": has no road with a lane that has a width; export it again");
  if (network.roads.empty()) throw Error(nothing);
  Reporter& reporter = opening.reporter;
  const Crs crs = crs_of(network, spec, opening);
  const Point ahead = heading_of(network.heading);
  auto map = std::make_unique<GridMap>(Affine{network.offset.plan(), ahead, left_of(ahead)}, crs,
                                       opening.crs, network.roads.front().line.pose_at(0).at, file);
  if (!crs.empty()) check_turn(spec, *map);
  reporter.progress(kStage, 0, 2);
  LaneMaterials materials(spec, opening.materials);
  auto pavement = std::make_unique<Pavement>(
      std::move(network), std::max(spec.clearance.value_or(opening.settings.clearance), 0.01),
      materials, reporter);
  reporter.progress(kStage, 1, 2);
  Edges edges = close_gaps(*pavement);
  if (edges.lines.empty()) throw Error(nothing);
  reporter.progress(kStage, 2, 2);
  materials.report(reporter);
  report_repairs(*pavement, edges, *map, reporter);

  OpenedSource opened;
  opened.alignment = alignment_of(*pavement, *map);
  opened.is_georeferenced = !crs.empty();
  opened.source = source_of(std::move(pavement), std::move(edges.lines), std::move(map));
  return opened;
}

OpenedSource open_opendrive(const SourceSpec& spec, Opening& opening) {
  return open_network(opendrive::read_network(spec.path), spec, opening);
}

}  // namespace underfoot
