#include "compiler/readers/cloud/cloud_files.hpp"

#include <fmt/core.h>

#include <set>

#include "base/error.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/readers/cloud/las_crs.hpp"
#include "compiler/readers/database_crs.hpp"
#include "compiler/readers/raster/datum_shift.hpp"
#include "compiler/readers/raster/sidecars.hpp"
#include "compiler/readers/raster/text_grids.hpp"
#include "compiler/readers/read_guard.hpp"

namespace underfoot::cloud {
namespace {

/// In metres. Writers round the bounds in a header, so its points may be this far outside them.
constexpr double kBoundsSlack = 1;
constexpr double kFarthestPoint = 1e8;

[[noreturn]] void refuse_file(const CloudFile& file, const std::string& cause) {
  throw Error(file.header.path.string() + ": " + cause);
}

Box header_box(const CloudFile& file) {
  const LasHeader& header = file.header;
  return {header.low.x, header.low.y, header.high.x, header.high.y};
}

PointReader open_rows(const std::filesystem::path& path) {
  return open_xyz_points(gdal::unpacked_name(ReadGuard::checked(path)), path);
}

/// Sets a header's bounds from the points themselves.
void measure_bounds(LasHeader& header, const Vec3& p, bool is_first) {
  Vec3 &low = header.low, &high = header.high;
  low = is_first ? p : Vec3{std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
  high = is_first ? p : Vec3{std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
}

Vec3 coordinates_of(const LasHeader& header, const LasPoint& p) {
  return {p.xyz[0] * header.scale[0] + header.offset[0],
          p.xyz[1] * header.scale[1] + header.offset[1],
          p.xyz[2] * header.scale[2] + header.offset[2]};
}

/// Whether `value`, which is `metres` high, is one that grids and loggers write for no height.
/// Should it be a true height, one point fewer does no harm.
bool marks_a_void(double value, double metres) {
  constexpr double kAboveAllLand = 9000;
  constexpr std::array kMarkers{-999999, -99999, -32768, -32767, -9999, 9999, 32767, 65535, 99999};
  return (value < -kAboveAllLand || metres > kAboveAllLand) &&
         std::ranges::any_of(kMarkers, [&](int marker) { return std::abs(value - marker) < 1e-6; });
}

/// 0 for a point that is dropped.
Kinds kind_of_point(const LasPoint& p) {
  constexpr uint8_t kGroundClass = 2, kLowNoise = 7, kKeyPoint = 8, kWaterClass = 9, kRoad = 11,
                    kDeckClass = 17, kHighNoise = 18;
  const uint8_t own = p.point_class;
  if (p.is_withheld || own == kLowNoise || own == kHighNoise) return 0;
  if (own == kGroundClass || own == kKeyPoint || own == kRoad) return kGround;
  if (own == kWaterClass) return kWater;
  if (own == kDeckClass) return kDeck;
  return p.is_last_return ? kOther : 0;
}

/// Settles what each file's coordinates mean. The CRS and the vertical datum go by the rules for
/// rasters, so each file is described as one.
class FrameReader {
 public:
  FrameReader(const SourceSpec& spec, Reporter& reporter)
      : spec_(spec),
        reporter_(reporter),
        named_(spec.crs ? Crs::parse(*spec.crs, spec.where) : Crs()) {}

  RasterFile settle(CloudFile& file, bool says_degrees) {
    const ProjectionRecords records = std::exchange(file.header.projection, {});
    auto known = declared_.find(records);
    if (known == declared_.end())
      known = declared_.emplace(records, read_declared_crs(records)).first;
    DeclaredCrs declared = known->second;
    RasterFile frame;
    frame.path = file.header.path;
    if (declared.crs.empty() && !spec_.crs) {
      read_sidecars(gdal::unpacked_name(frame.path), frame);
      declared.crs = frame.crs;
      declared.is_unreadable |= frame.has_bad_prj;
      if (frame.local_unit != 1) declared.unit = frame.local_unit;
      if (declared.z_unit == 0) declared.z_unit = frame.vertical_unit;
    }
    frame.crs = spec_.crs ? named_ : declared.crs;
    if (!spec_.crs) check_declared(file, declared);
    settle_plan(file, frame.crs, declared, says_degrees);
    file.z_unit = height_unit(file, frame.crs, declared) * (frame.crs.has_depths() ? -1 : 1);

    // A pixel of about a metre is fine enough for a geoid.
    const Box box = header_box(file);
    const auto pixels = [&](double side) {
      return static_cast<int>(std::clamp(side * frame.crs.unit(), 2.0, 1e6));
    };
    frame.columns = pixels(box.width()), frame.rows = pixels(box.height());
    file.shift_pixel = {std::max(box.width(), 1e-9) / (frame.columns - 1),
                        std::max(box.height(), 1e-9) / (frame.rows - 1)};
    frame.grid = {{box.xmin, box.ymin}, {file.shift_pixel.x, 0}, {0, file.shift_pixel.y}};
    return frame;
  }

 private:
  static constexpr const char* kWayOut = R"(set z_units (--z-units) to "us-ft", "ft" or "m")";

  void warn_once(const CloudFile& file, const std::string& doubt) {
    if (doubts_.insert(doubt).second) reporter_.warn(file.header.path.string() + ": " + doubt);
  }

  void check_declared(const CloudFile& file, const DeclaredCrs& declared) {
    if (declared.has_two_feet) {
      refuse_file(file,
                  "its CRS and its unit key disagree on whether x and y are in feet or US survey "
                  "feet, which can move it by metres; set crs (--source-crs) to the right one");
    }
    if (!declared.crs.empty()) return;
    if (declared.is_geocentric) {
      const double radius = std::sqrt(dot(file.header.low, file.header.low));
      if (radius > 6.3e6 && radius < 6.4e6 && std::abs(file.header.low.z) > kMaxHeight / 2) {
        refuse_file(file,
                    "is geocentric, so its z is no height; reproject it to a map CRS, as `pdal "
                    "translate` does, or set crs (--source-crs) if it is in one already");
      }
      warn_once(file,
                "its CRS says geocentric, but its coordinates are not, so that CRS is ignored; set "
                "crs (--source-crs) to the true one");
    } else if (declared.is_unreadable) {
      warn_once(file, "its CRS is no known one, so it is ignored; set crs (--source-crs)");
    }
  }

  void settle_plan(CloudFile& file, const Crs& crs, const DeclaredCrs& declared,
                   bool says_degrees) const {
    const Box box = header_box(file), world{-181, -91, 361, 91};
    const bool fits_degrees =
        world.contains({box.xmin, box.ymin}) && world.contains({box.xmax, box.ymax});
    if (!crs.empty()) {
      if (spec_.units)
        refuse_file(file,
                    "has a CRS, which gives the unit of x and y; use z_units for heights, or crs");
      if (crs.geographic() && !fits_degrees) {
        refuse_file(file, fmt::format("its CRS is \"{}\", but its coordinates are no degrees; set "
                                      "crs (--source-crs) to the true one",
                                      crs.name()));
      }
    }
    // No terrain is half a metre wide, and lies metres from its origin.
    const bool looks_like_degrees = fits_degrees && std::max(box.width(), box.height()) < 0.5 &&
                                    std::abs(box.xmin) > 1 && std::abs(box.ymin) > 1 &&
                                    (file.is_text || std::abs(file.header.scale[0]) < 2e-5);
    if (!crs.geographic() && !spec_.units && !spec_.crs && (says_degrees || looks_like_degrees)) {
      refuse_file(
          file,
          "its coordinates look like degrees, but it has no such CRS; give the source crs = "
          "\"EPSG:4326\" (--source-crs), or units = \"m\" if they are metres");
    }
    if (!crs.empty()) return;
    if (!spec_.units && declared.unit == 0 && declared.unknown_unit != 0) {
      refuse_file(file, fmt::format("its GeoTIFF key 3076 gives x and y the unknown unit {}; set "
                                    "units (--units), or crs (--source-crs)",
                                    declared.unknown_unit));
    }
    file.unit = spec_.units.value_or(declared.unit != 0 ? declared.unit : 1);
  }

  /// A tile that names no unit of height is not taken to be in metres beside one that is in feet.
  void note_height_unit(const CloudFile& file, std::string& first_of_its_kind) {
    if (first_of_its_kind.empty()) first_of_its_kind = file.header.path.filename().string();
    if (not_in_metres_.empty() || without_z_unit_.empty()) return;
    throw Error(fmt::format(
        "{}: the heights of {} are not in metres, and {} does not say what its own are in; {} if "
        "all the tiles are alike, or make them two sources",
        spec_.path.string(), not_in_metres_, without_z_unit_, kWayOut));
  }

  double height_unit(const CloudFile& file, const Crs& crs, const DeclaredCrs& declared) {
    if (spec_.z_units) return *spec_.z_units;
    if (named_.vertical_unit() != 0) return named_.vertical_unit();
    if (declared.has_two_z_units) {
      refuse_file(file, fmt::format("its WKT and its GeoTIFF key 4099 give different units for its "
                                    "heights; {}",
                                    kWayOut));
    }
    if (declared.z_unit != 0) {
      if (declared.z_unit != 1) note_height_unit(file, not_in_metres_);
      return declared.z_unit;
    }
    if (declared.unknown_z_unit != 0) {
      refuse_file(file,
                  fmt::format("its GeoTIFF key 4099 gives its heights the unknown unit {}; {}",
                              declared.unknown_z_unit, kWayOut));
    }
    if (spec_.units) return *spec_.units;
    if (crs.empty() ? file.unit != 1 : !crs.geographic() && !crs.metric()) {
      refuse_file(file,
                  fmt::format("its x and y are not in metres, and it does not say what its "
                              "heights are in{}; {}",
                              file.is_text ? "" : ", by key 4099 or a vertical CRS", kWayOut));
    }
    note_height_unit(file, without_z_unit_);
    return 1;
  }

  const SourceSpec& spec_;
  Reporter& reporter_;
  Crs named_;
  std::map<ProjectionRecords, DeclaredCrs> declared_;
  std::set<std::string> doubts_;
  std::string not_in_metres_, without_z_unit_;
};

/// Returns whether its columns are named as degrees.
bool describe_text(CloudFile& file) {
  PointReader rows = open_rows(file.header.path);
  for (PointRow p; rows.next(p);) {
    if (!std::isfinite(p.x + p.y))
      throw Error(rows.where() + ": x or y is not finite; correct or delete the row");
    if (std::isfinite(p.z)) measure_bounds(file.header, {p.x, p.y, p.z}, file.header.count++ == 0);
  }
  return rows.in_degrees();
}

/// A lone file has to be read anyway, so the bounds in its header do not matter. Those of a
/// compressed one are kept, because nothing else shows that it was decoded wrongly.
void describe_las(CloudFile& file, bool is_alone) {
  if (gdal::holder_of(file.header.path) != file.header.path)
    refuse_file(file, "is in an archive, where LAS and LAZ are not read; unpack it first");
  file.header = read_las_header(file.header.path);
  if (is_alone && !file.header.is_compressed) {
    uint64_t seen = 0;
    read_las_points(LasHeader(file.header), [&](std::span<const LasPoint> points) {
      for (const LasPoint& p : points)
        measure_bounds(file.header, coordinates_of(file.header, p), seen++ == 0);
    });
  }
}

/// The box around the image of the header's.
Box bounds_in_database(const CloudFile& file, const Crs& database) {
  const Box own = header_box(file);
  const int parts = file.transform->scale() != 0 ? 1 : 16;
  std::vector<Point> points;
  for_each_in(CellRect{0, 0, parts + 1, parts + 1}, [&](int i, int j) {
    points.push_back({std::lerp(own.xmin, own.xmax, 1.0 * i / parts) * file.unit,
                      std::lerp(own.ymin, own.ymax, 1.0 * j / parts) * file.unit});
  });
  file.transform->apply(points);
  for (const Point p : points) {
    if (std::abs(p.x) < kFarthestPoint && std::abs(p.y) < kFarthestPoint) continue;
    refuse_file(file, database.empty()
                          ? "lies over 100,000 km from its origin; check its units and its header"
                          : fmt::format("lies where \"{}\" is not defined; check its crs and the "
                                        "layout's",
                                        database.name()));
  }
  return box_around(points);
}

/// Takes points from a file's own coordinates to spots, a batch at a time.
class Converter {
 public:
  Converter(const CloudFile& file, Steps steps, const PointSink& sink)
      : file_(file), steps_(steps), sink_(sink) {}

  void add(Point own, double z, Kinds kind) {
    if (file_.shift) {
      const Box box = header_box(file_);
      const Point p = nearest_in(box, own);
      z += file_.shift->at(static_cast<int>(std::lround((p.x - box.xmin) / file_.shift_pixel.x)),
                           static_cast<int>(std::lround((p.y - box.ymin) / file_.shift_pixel.y)));
    }
    if (!(std::abs(z) <= kMaxHeight)) {
      if (kind == kOther && !file_.is_text) return;
      refuse_file(file_, fmt::format("has a height of {:.8g} m, and the limit is {} m either way; "
                                     "set z_limits to the range of the true ground, or z_units",
                                     z, kMaxHeight));
    }
    places_.push_back({own.x * file_.unit, own.y * file_.unit});
    points_.push_back({{}, static_cast<int32_t>(whole_steps(z / kHeightStep)), kind});
    if (points_.size() == kLasBatch) flush();
  }

  void flush() {
    file_.transform->apply(places_);
    for (size_t k = 0; k < points_.size(); ++k) {
      points_[k].at = steps_.spot(places_[k]);
      if (!file_.reach.contains(points_[k].at)) refuse_stray_point();
    }
    sink_(points_);
    places_.clear();
    points_.clear();
  }

  [[noreturn]] void refuse_stray_point() const {
    refuse_file(file_,
                "has points outside the bounds in its header, so it is damaged or that header is "
                "stale; get the file again, or write it anew with `pdal translate` or las2las");
  }

 private:
  const CloudFile& file_;
  Steps steps_;
  const PointSink& sink_;
  std::vector<Point> places_;
  std::vector<CloudPoint> points_;
};

}  // namespace

CloudFiles::CloudFiles(const SourceSpec& spec, Opening& opening)
    : z_limits_(spec.z_limits), nodata_(spec.nodata) {
  const std::string name = spec.path.string();
  const std::vector<std::filesystem::path> paths = expand_tiles(spec.path);
  FrameReader reader(spec, opening.reporter);
  std::vector<RasterFile> frames;
  for (const std::filesystem::path& path : paths) {
    CloudFile file;
    file.header.path = path;
    file.is_text = has_xyz_extension(path.string());
    const bool says_degrees = file.is_text && describe_text(file);
    if (!file.is_text) describe_las(file, paths.size() == 1);
    if (file.header.count == 0) continue;
    const Box box = header_box(file);
    if (!(box.width() >= 0 && box.height() >= 0 && box.width() + box.height() < kFarthestPoint))
      refuse_file(file,
                  "is damaged: its bounds are inside out, or over 100,000 km wide; get it again");
    frames.push_back(reader.settle(file, says_degrees));
    if (frames.back().crs.empty() != frames.front().crs.empty()) {
      throw Error(fmt::format(
          "{}: of {} and {}, only one has a CRS; set crs (--source-crs) to that of all the tiles",
          name, frames.front().path.filename().string(), path.filename().string()));
    }
    files_.push_back(std::move(file));
  }
  if (files_.empty()) throw Error(name + ": has no points; check the file");

  Box whole = kNoBox;
  for (size_t k = 0; k < files_.size(); ++k) {
    if (frames[k].crs.name() == frames[0].crs.name()) whole = whole.joined(header_box(files_[k]));
  }
  if (opening.crs.empty() && !frames[0].crs.empty()) {
    opening.crs = database_crs_for(frames[0].crs, middle_of(outline_of(whole)), whole.width(), name,
                                   opening.reporter);
  }
  shift_datums(frames, spec, opening);

  std::vector<size_t> firsts;  // The first file of each CRS.
  for (size_t k = 0; k < files_.size(); ++k) {
    CloudFile& file = files_[k];
    const auto like = std::ranges::find_if(
        firsts, [&](size_t first) { return frames[first].crs.same_as(frames[k].crs); });
    if (like != firsts.end()) {
      file.transform = files_[*like].transform;
    } else {
      file.transform =
          std::make_shared<Transform>(frames[k].crs, opening.crs, frames[k].path.string());
      firsts.push_back(k);
    }
    // A survey in feet gets steps that divide a foot, so that rounding moves none of its points.
    const double metres = file.unit * file.transform->scale();
    if (k == 0 && metres > 0.3 && metres < 1) steps_.step *= metres;
    file.shift = frames[k].shift;
    file.claimed = steps_.spots(bounds_in_database(file, opening.crs));
    file.reach = file.claimed.grown(steps_.count(kBoundsSlack));
  }
  if (!frames[0].crs.empty()) warn_of_distortion(name, steps_.box(files_[0].claimed), opening);
}

SeenClasses CloudFiles::read(const CloudFile& file, const PointSink& sink) const {
  const LasHeader& header = file.header;
  Converter converter(file, steps_, sink);
  SeenClasses seen;
  const auto add = [&](const Vec3& p, Kinds kind) {
    const double z = p.z * file.z_unit;
    if (marks_a_void(p.z, z)) return;
    if (nodata_ && std::abs(p.z - *nodata_) <= 1e-9 * std::abs(p.z)) return;
    if (z_limits_ && (z < (*z_limits_)[0] || z > (*z_limits_)[1])) return;
    converter.add(p.plan(), z, kind);
  };
  if (file.is_text) {
    PointReader rows = open_rows(header.path);
    for (PointRow p; rows.next(p);) {
      if (std::isfinite(p.z)) add({p.x, p.y, p.z}, kOther), ++seen.others;
    }
  } else {
    const double slack = kBoundsSlack / std::abs(file.z_unit);
    read_las_points(header, [&](std::span<const LasPoint> points) {
      constexpr uint8_t kUnassigned = 1, kOverlap = 12;
      for (const LasPoint& point : points) {
        const Kinds kind = kind_of_point(point);
        if (kind == 0) continue;
        seen.has_ground |= kind == kGround;
        seen.others += kind == kOther ? 1 : 0;
        seen.has_any |= point.point_class > kUnassigned && point.point_class != kOverlap;
        const Vec3 p = coordinates_of(header, point);
        if (header.is_compressed && (p.z < header.low.z - slack || p.z > header.high.z + slack))
          converter.refuse_stray_point();
        add(p, kind);
      }
    });
  }
  converter.flush();
  return seen;
}

}  // namespace underfoot::cloud
