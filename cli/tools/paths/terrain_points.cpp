#include "cli/tools/paths/terrain_points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text/words.hpp"
#include "cli/tools/paths/line_file.hpp"
#include "compiler/geo/hull.hpp"

namespace underfoot {
namespace {

constexpr double kFoot = 0.3048;
constexpr size_t kMostListedTracks = 12, kMostTrialPoints = 64;

Crs wgs84() {
  return Crs::parse("EPSG:4326", "latitude and longitude");
}

Point plan_of(const PointRow& point) {
  return {point.x, point.y};
}

bool could_be_degrees(Point p) {
  return std::abs(p.x) <= 360 && std::abs(p.y) <= 90;
}

Transform into_terrain(const Crs& from, const TerrainFrame& terrain, const std::string& name) {
  return {from, Crs::parse(terrain.crs, name), name};
}

bool has_latitudes(const TerrainFrame& terrain) {
  return !terrain.crs.empty() && Transform::exists(wgs84(), Crs::parse(terrain.crs, "the terrain"));
}

/// What the flags say; empty for the terrain's own coordinates.
std::optional<Crs> stated_crs(const PointOptions& options) {
  if (options.latlon && !options.crs.empty()) {
    throw Error("--latlon and --crs both say what the coordinates are; give one");
  }
  if (options.latlon) return wgs84();
  if (options.crs.empty()) return std::nullopt;
  return options.crs == "terrain" ? Crs() : Crs::parse(options.crs, "--crs");
}

void convert(std::span<PointRow> points, const Crs& from, const TerrainFrame& terrain,
             const std::string& name) {
  if (from.empty()) return;
  if (terrain.crs.empty()) {
    throw Error(fmt::format(
        "{}: the coordinates are in {}, but the terrain has a local frame and no CRS; give metres "
        "in that frame, or compile it with a crs",
        name, from.geographic() ? "latitude and longitude" : from.name()));
  }
  std::vector<Point> plan(points.size());
  std::ranges::transform(points, plan.begin(), plan_of);
  into_terrain(from, terrain, name).apply(plan);
  for (size_t i = 0; i < points.size(); ++i) {
    const Point given = plan_of(points[i]);
    const std::string which = points.size() > 1 ? fmt::format("{}: point {}", name, i + 1) : name;
    if (from.geographic() && std::isfinite(given.x + given.y) && !could_be_degrees(given)) {
      throw Error(fmt::format(
          "{}: latitude {} and longitude {} are out of range; check their order, and that they are "
          "degrees",
          which, given.y, given.x));
    }
    points[i].x = plan[i].x, points[i].y = plan[i].y;
  }
}

NamedLine read_text_points(const std::filesystem::path& path, const PointOptions& options) {
  PointReader reader(path, options.latlon);
  NamedLine line{"", {}, reader.in_degrees() ? wgs84() : Crs()};
  for (PointRow point; reader.next(point);) {
    if (options.latlon && !reader.has_header()) std::swap(point.x, point.y);
    line.points.push_back(point);
  }
  return line;
}

NamedLine chosen_line(std::vector<NamedLine> lines, const std::string& track,
                      const std::string& name) {
  if (lines.empty()) throw Error(name + ": it has no line and no point; export it again");
  if (track.empty() && lines.size() == 1) return std::move(lines[0]);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (track == std::to_string(i + 1)) return std::move(lines[i]);
  }
  const auto named = std::ranges::count(lines, track, &NamedLine::name);
  if (!track.empty() && named == 1) return *std::ranges::find(lines, track, &NamedLine::name);

  std::string list;
  for (size_t i = 0; i < std::min(lines.size(), kMostListedTracks); ++i) {
    list += fmt::format("{}{}{} ({} points)", i > 0 ? ", " : "", i + 1,
                        lines[i].name.empty() ? "" : " " + excerpt(lines[i].name),
                        lines[i].points.size());
  }
  throw Error(fmt::format("{}: {}; choose one with --track, by number or name: {}{}", name,
                          track.empty()
                              ? fmt::format("it has {} tracks", lines.size())
                              : fmt::format("{} tracks are called {}", named, excerpt(track)),
                          list, lines.size() > kMostListedTracks ? ", and more" : ""));
}

/// The points as the file has them, and the CRS that they are to be read in.
NamedLine read_source(const std::filesystem::path& path, const PointOptions& options,
                      const TerrainFrame& terrain, Reporter& reporter) {
  const std::string name = path.string();
  const std::optional<Crs> stated = stated_crs(options);
  const PointFormat format = point_format_of(path);
  if (format == PointFormat::text && !options.track.empty()) {
    throw Error(name + ": a table of points has no tracks; leave out --track");
  }
  NamedLine line = format == PointFormat::text
                       ? read_text_points(path, options)
                       : chosen_line(read_lines(path, format), options.track, name);

  if (!options.use_heights.value_or(format != PointFormat::gpx)) {
    bool had_any = false;
    for (PointRow& point : line.points) had_any |= std::isfinite(std::exchange(point.z, INFINITY));
    if (had_any && !options.use_heights) {
      reporter.note(name +
                    ": a receiver's elevations can be far off, so they do not choose the "
                    "layer; --heights use makes them");
    }
  }
  if (stated) {
    line.crs = *stated;
  } else if (format == PointFormat::geojson && line.crs.geographic()) {
    const bool in_range = std::ranges::all_of(line.points, could_be_degrees, plan_of);
    if (in_range && !terrain.crs.empty()) return line;
    reporter.note(
        fmt::format("{}: GeoJSON is longitude and latitude, but {}, so it is read in the terrain's "
                    "coordinates; --crs terrain says so",
                    name, in_range ? "the terrain has no CRS" : "these numbers cannot be"));
    line.crs = {};
  }
  return line;
}

/// Whether any of a sample of the points lands on the terrain when it is read another way.
template <class Reading>
bool lands(std::span<const PointRow> points, const TerrainFrame& terrain, Reading&& reading) {
  for (size_t i = 0; i < points.size(); i += points.size() / kMostTrialPoints + 1) {
    if (terrain.bounds.contains(reading(plan_of(points[i])))) return true;
  }
  return false;
}

Point swapped(Point p) {
  return {p.y, p.x};
}

/// The way out, if the numbers are on the terrain as degrees. Otherwise empty.
std::string misread_degrees(std::span<const PointRow> points, const TerrainFrame& terrain) {
  if (lands(points, {"", {-360, -360, 360, 360}, {}}, [](Point p) { return p; }) &&
      has_latitudes(terrain)) {
    const Transform transform = into_terrain(wgs84(), terrain, "the terrain");
    if (lands(points, terrain, [&](Point p) { return transform(swapped(p)); })) {
      return "the numbers fit as latitude, longitude; give --latlon, and name any columns lat and "
             "lon";
    }
    if (lands(points, terrain, [&](Point p) { return transform(p); })) {
      return "the numbers fit as longitude, latitude; give --crs EPSG:4326";
    }
  }
  return "";
}

/// Adds the layout's origin to a path, if that puts more of its points on the terrain. Degrees are
/// left to be refused, though they are small enough to pass for metres from the origin.
void move_if_local(std::vector<PointRow>& points, const TerrainFrame& terrain,
                   const std::string& name, Reporter& reporter) {
  const Vec3 origin = terrain.origin;
  const auto count_on_terrain = [&](Vec3 from) {
    return std::ranges::count_if(points, [&](const PointRow& p) {
      return terrain.bounds.grown(1e-3).contains({p.x + from.x, p.y + from.y});
    });
  };
  const auto as_local = count_on_terrain(origin);
  if (as_local == 0 || (origin.x == 0 && origin.y == 0)) return;
  if (as_local <= count_on_terrain({})) {
    reporter.note(
        fmt::format("{}: read in the database's coordinates; if it counts from the layout's "
                    "origin, add {}, {}, {}",
                    name, origin.x, origin.y, origin.z));
  } else if (misread_degrees(points, terrain).empty()) {
    reporter.note(name + ": read in the local frame, which puts more of it on the terrain");
    for (PointRow& point : points) point.x += origin.x, point.y += origin.y, point.z += origin.z;
  }
}

std::string cause_of_miss(const NamedLine& source, const TerrainFrame& terrain,
                          const std::string& name) {
  if (source.crs.empty()) return likely_misreading(source.points, terrain);
  const Transform transform = into_terrain(source.crs, terrain, name);
  if (lands(source.points, terrain, [&](Point p) { return transform(swapped(p)); })) {
    return source.crs.geographic() ? "latitude and longitude seem to be swapped; exchange them"
                                   : "x and y seem to be swapped; put east first";
  }
  if (lands(source.points, terrain, [](Point p) { return p; })) {
    return "it fits as the terrain's own coordinates; give --crs terrain";
  }
  if (!has_latitudes(terrain) || !Transform::exists(source.crs, wgs84())) return "";
  std::array middle{Point{(terrain.bounds.xmin + terrain.bounds.xmax) / 2,
                          (terrain.bounds.ymin + terrain.bounds.ymax) / 2}};
  to_longitude_latitude(middle, terrain);
  const Point first = Transform(source.crs, wgs84(), name)(plan_of(source.points[0]));
  return fmt::format(
      "it starts at latitude {:.4f}, longitude {:.4f}, and the terrain lies around {:.4f}, {:.4f}; "
      "check that they are of the same place",
      first.y, first.x, middle[0].y, middle[0].x);
}

}  // namespace

std::string likely_misreading(std::span<const PointRow> points, const TerrainFrame& terrain) {
  if (lands(points, terrain, [](Point p) { return p; })) return "";
  if (std::string cause = misread_degrees(points, terrain); !cause.empty()) return cause;
  // In a local frame any numbers can fit some reading by chance.
  if (terrain.crs.empty()) return "";
  if (lands(points, terrain, swapped)) return "x and y seem to be swapped; put east first";
  if (lands(points, terrain, [](Point p) { return Point{p.x * kFoot, p.y * kFoot}; })) {
    return "the numbers seem to be feet; name their CRS with --crs";
  }
  const Vec3 origin = terrain.origin;
  if (lands(points, terrain, [&](Point p) { return Point{p.x + origin.x, p.y + origin.y}; })) {
    return fmt::format("the numbers seem to count from the layout's origin; add {}, {}", origin.x,
                       origin.y);
  }
  return "";
}

std::vector<PointRow> read_terrain_points(const std::filesystem::path& path,
                                          const PointOptions& options, const TerrainFrame& terrain,
                                          Reporter& reporter) {
  NamedLine line = read_source(path, options, terrain, reporter);
  convert(line.points, line.crs, terrain, path.string());
  return std::move(line.points);
}

std::vector<PointRow> read_terrain_path(const std::filesystem::path& path,
                                        const PointOptions& options, const TerrainFrame& terrain,
                                        Reporter& reporter) {
  const std::string name = path.string();
  const NamedLine source = read_source(path, options, terrain, reporter);
  std::vector<PointRow> points = source.points;
  convert(points, source.crs, terrain, name);
  if (options.may_be_local && source.crs.empty() && options.crs.empty()) {
    move_if_local(points, terrain, name, reporter);
  }
  const auto is_finite = [](const PointRow& p) { return std::isfinite(p.x + p.y); };
  if (points.empty() || !std::ranges::all_of(source.points, is_finite)) return points;

  const Box& bounds = terrain.bounds;
  const std::string extent = fmt::format("the terrain, which has x {} to {} and y {} to {}",
                                         bounds.xmin, bounds.xmax, bounds.ymin, bounds.ymax);
  if (std::ranges::all_of(points, is_finite) && box_around(points).touches(bounds)) {
    const auto outside = std::ranges::count_if(
        points, [&](Point p) { return !bounds.grown(1e-3).contains(p); }, plan_of);
    if (outside > 0) {
      reporter.warn(fmt::format("{}: {} of its {} points {} beyond {}", name, outside,
                                points.size(), outside == 1 ? "is" : "are", extent));
    }
    return points;
  }
  const std::string cause = cause_of_miss(source, terrain, name);
  if (!cause.empty()) throw Error(fmt::format("{}: the path misses {}: {}", name, extent, cause));
  reporter.warn(fmt::format(
      "{}: the path misses {}: it starts at {}, {}; if that is in another CRS, name it with --crs",
      name, extent, points[0].x, points[0].y));
  return points;
}

PointRow typed_point(PointRow point, const std::string& name, const PointOptions& options,
                     const TerrainFrame& terrain) {
  if (options.latlon) std::swap(point.x, point.y);
  convert({&point, 1}, stated_crs(options).value_or(Crs()), terrain, name);
  return point;
}

void to_longitude_latitude(std::span<Point> points, const TerrainFrame& terrain) {
  if (!has_latitudes(terrain)) {
    throw Error(
        "GeoJSON is longitude and latitude on WGS 84, to which PROJ knows no shift from the "
        "terrain's datum; write CSV instead");
  }
  Transform(Crs::parse(terrain.crs, "the terrain"), wgs84(), "the terrain").apply(points);
}

}  // namespace underfoot
