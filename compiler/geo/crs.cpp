#include "compiler/geo/crs.hpp"

#include <cpl_conv.h>
#include <fmt/core.h>
#include <ogr_spatialref.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "base/error.hpp"
#include "base/text/strings.hpp"

namespace underfoot {
namespace {

std::string wkt_of(OGRSpatialReferenceH srs) {
  constexpr std::array<const char*, 2> kOptions{"FORMAT=WKT2_2018", nullptr};
  char* text = nullptr;
  OSRExportToWktEx(srs, &text, kOptions.data());
  const gdal::Handle<VSIFree> owner(text);
  return text != nullptr ? text : "";
}

Crs::Handle handle_of(const std::string& wkt) {
  Crs::Handle srs(OSRNewSpatialReference(wkt.c_str()));
  OSRSetAxisMappingStrategy(srs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return srs;
}

std::string epsg_code(OGRSpatialReferenceH srs) {
  const char* authority = OSRGetAuthorityName(srs, nullptr);
  const char* code = OSRGetAuthorityCode(srs, nullptr);
  if (authority == nullptr || code == nullptr || std::string(authority) != "EPSG") return "";
  return std::string("EPSG:") + code;
}

std::string datum_name(OGRSpatialReferenceH srs) {
  const char* found = OSRGetAttrValue(srs, "DATUM", 0);
  std::string name = found != nullptr ? found : "unknown";
  std::ranges::replace(name, '_', ' ');
  return name;
}

bool has_reversed_axis(OGRSpatialReferenceH srs) {
  // Esri turns a map round with a negative scale, and still calls its axes east and north.
  if (OSRGetProjParm(srs, SRS_PP_SCALE_FACTOR, 1, nullptr) < 0) return true;
  std::array<OGRAxisOrientation, 2> axes{OAO_East, OAO_North};
  for (int i = 0; i < 2; ++i) OSRGetAxis(srs, nullptr, i, &axes[i]);
  // Both axes of a polar map point north, or both south, along two meridians.
  return axes[0] != axes[1] &&
         std::ranges::any_of(axes, [](auto axis) { return axis == OAO_West || axis == OAO_South; });
}

/// "+ellps=WGS84" names no datum, but is how people write WGS 84 for a projection of their own.
Crs::Handle with_implied_datum(const Crs& crs) {
  Crs::Handle srs = crs.handle();
  const std::string datum = lower_case(datum_name(srs.get()));
  std::array<double, 7> shift{};
  if ((datum.starts_with("unknown") || datum.starts_with("not specified")) &&
      OSRGetSemiMajor(srs.get(), nullptr) == SRS_WGS84_SEMIMAJOR &&
      std::abs(OSRGetInvFlattening(srs.get(), nullptr) - SRS_WGS84_INVFLATTENING) < 1e-7 &&
      OSRGetTOWGS84(srs.get(), shift.data(), shift.size()) != OGRERR_NONE) {
    OSRSetTOWGS84(srs.get(), 0, 0, 0, 0, 0, 0, 0);
  }
  return srs;
}

/// Empty if there is no known way.
std::vector<Operation> steps_between(const Crs& from, const Crs& to) {
  std::vector<Operation> steps;
  steps.push_back(known_operation(from.handle().get(), to.handle().get()));
  if (steps.front()) return steps;
  // PROJ looks no further when the direct shift needs a grid that is not installed.
  const Crs::Handle hub = handle_of(SRS_WKT_WGS84_LAT_LONG);
  steps.front() = known_operation(with_implied_datum(from).get(), hub.get());
  steps.push_back(known_operation(hub.get(), with_implied_datum(to).get()));
  if (!steps.front() || !steps.back()) steps.clear();
  return steps;
}

[[noreturn]] void refuse_transform(const Crs& from, const Crs& to, const std::string& where) {
  const double ratio =
      OSRGetSemiMajor(from.handle().get(), nullptr) / OSRGetSemiMajor(to.handle().get(), nullptr);
  if (std::abs(ratio - 1) > 0.01) {
    throw Error(fmt::format(
        "{}: there is no transformation between \"{}\" and \"{}\"; set crs to one on the same "
        "planet",
        where, from.name(), to.name()));
  }
  throw Error(fmt::format(
      "{}: PROJ knows no shift from the datum \"{}\" to \"{}\", or lacks the grid for it, and its "
      "ballpark guess can be hundreds of metres off; install the grid with projsync, or set crs "
      "(--source-crs, or --crs for points) to one on the terrain's datum if the two agree, or to "
      "a PROJ string with +towgs84=X,Y,Z, or with +nadgrids=@null if its latitudes are WGS 84's, "
      "as on MODIS's sphere",
      where, datum_name(from.handle().get()), datum_name(to.handle().get())));
}

}  // namespace

Crs::Crs(OGRSpatialReferenceH srs) {
  if (srs == nullptr || (OSRIsProjected(srs) == 0 && OSRIsGeographic(srs) == 0)) return;
  const Handle flat(OSRClone(srs));
  if (OSRIsCompound(srs) != 0) {
    const char* datum = OSRGetAttrValue(srs, "VERT_DATUM", 0);
    if (datum != nullptr && std::string(datum) != "unknown") vertical_datum_ = datum;
    vertical_unit_ = OSRGetTargetLinearUnits(srs, "VERT_CS", nullptr);
    OGRAxisOrientation direction = OAO_Up;
    OSRGetAxis(srs, "VERT_CS", 0, &direction);
    has_depths_ = direction == OAO_Down;
    OGRSpatialReference::FromHandle(flat.get())->StripVertical();
  } else if (OSRGetAxesCount(srs) == 3) {
    OSRDemoteTo2D(flat.get(), nullptr);
    vertical_datum_ = "the ellipsoid of " + datum_name(flat.get());
    has_ellipsoidal_heights_ = true;
  }
  if (!vertical_datum_.empty()) wkt_with_heights_ = wkt_of(srs);
  has_provisional_heights_ = true;
  wkt_ = wkt_of(flat.get());
  const char* name = OSRGetName(flat.get());
  name_ = name != nullptr ? name : "unknown";
  geographic_ = OSRIsGeographic(flat.get()) != 0;
  faces_east_and_north_ = !has_reversed_axis(flat.get());
  unit_ = geographic_
              ? OSRGetAngularUnits(flat.get(), nullptr) * OSRGetSemiMajor(flat.get(), nullptr)
              : OSRGetLinearUnits(flat.get(), nullptr);
  const double equator = 2 * std::numbers::pi * OSRGetSemiMajor(flat.get(), nullptr) / unit_;
  const char* projection = OSRGetAttrValue(flat.get(), "PROJECTION", 0);
  if (geographic_) {
    turn_ = std::round(equator * 1e6) / 1e6;
  } else if (projection != nullptr && std::string_view(projection) == SRS_PT_MERCATOR_1SP) {
    turn_ = equator * OSRGetProjParm(flat.get(), SRS_PP_SCALE_FACTOR, 1, nullptr);
  }
}

Crs Crs::parse(const std::string& text, const std::string& where) {
  gdal::start();
  const Handle srs(OSRNewSpatialReference(nullptr));
  const OGRErr result = OGRSpatialReference::FromHandle(srs.get())->SetFromUserInput(
      text.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get());
  Crs crs(result == OGRERR_NONE ? srs.get() : nullptr);
  if (crs.empty()) {
    throw Error(fmt::format(
        "{}: crs \"{}\" is no known map or geographic CRS; write it as \"EPSG:26911\", as WKT or "
        "as a PROJ string",
        where, text.substr(0, 80)));
  }
  return crs;
}

Crs::Handle Crs::handle() const {
  return handle_of(wkt_);
}

Crs::Handle Crs::handle_with_heights() const {
  return handle_of(wkt_with_heights_);
}

void Crs::take_heights_of(const Crs& other, bool provisional) {
  vertical_datum_ = other.vertical_datum_;
  vertical_unit_ = other.vertical_unit_;
  has_depths_ = other.has_depths_;
  has_ellipsoidal_heights_ = other.has_ellipsoidal_heights_;
  has_provisional_heights_ = provisional;
  wkt_with_heights_ = other.wkt_with_heights_;
}

bool Crs::same_as(const Crs& other) const {
  if (wkt_ == other.wkt_) return true;
  return !empty() && !other.empty() && OSRIsSame(handle().get(), other.handle().get()) != 0;
}

std::string Crs::text() const {
  if (empty()) return "";
  const Handle srs = handle();
  std::string code = epsg_code(srs.get());
  if (!code.empty()) return code;
  // PROJ gives 70 or more to a CRS that differs in nothing but its name, and also to every one on
  // the same ellipsoid if this has no datum.
  int count = 0;
  int* confidence = nullptr;
  OGRSpatialReferenceH* matches = OSRFindMatches(srs.get(), nullptr, &count, &confidence);
  for (int i = 0; i < count && code.empty(); ++i) {
    if (confidence[i] < 70) continue;
    const Crs match(matches[i]);
    if (match.unit_ == unit_ && Transform::exists(*this, match)) code = epsg_code(matches[i]);
  }
  OSRFreeSRSArray(matches);
  VSIFree(confidence);
  return code.empty() ? wkt_ : code;
}

Crs Crs::in_metres() const {
  if (metric()) return *this;
  const Handle srs = handle();
  OSRSetLinearUnitsAndUpdateParameters(srs.get(), SRS_UL_METER, 1);
  OSRSetProjCS(srs.get(), (name_.substr(0, name_.rfind(" (ft")) + " in metres").c_str());
  return Crs(srs.get());
}

Crs Crs::geographic_base() const {
  const Handle base(OSRCloneGeogCS(handle().get()));
  return Crs(base.get());
}

Crs Crs::utm_around(Point p) const {
  const Crs base = geographic_base();
  const Point at = Transform(*this, base, name_)(p);
  const bool north = at.y >= 0;
  const Handle srs = base.handle();
  if (at.y > 84 || at.y < -80) {
    OSRSetPS(srs.get(), north ? 90 : -90, 0, 0.994, 2e6, 2e6);
    OSRSetProjCS(srs.get(), (base.name_ + (north ? " / UPS North" : " / UPS South")).c_str());
  } else {
    const double zone = std::floor((longitude_near(at.x, 0) + 180) / 6) + 1;
    const int number = zone >= 1 && zone <= 60 ? static_cast<int>(zone) : 60;
    OSRSetUTM(srs.get(), number, north);
    OSRSetProjCS(srs.get(),
                 fmt::format("{} / UTM zone {}{}", base.name_, number, north ? 'N' : 'S').c_str());
  }
  return Crs(srs.get());
}

double Crs::distortion_at(Point p) const {
  constexpr double kStep = 100;
  std::array<Point, 3> at{p, {p.x + kStep / unit_, p.y}, {p.x, p.y + kStep / unit_}};
  const Crs base = geographic_base();
  Transform(*this, base, name_).apply(at);
  const double radius = OSRGetSemiMajor(base.handle().get(), nullptr);
  const double radians = base.unit_ / radius;
  double worst = 0;
  for (const Point& to : {at[1], at[2]}) {
    const double across = 2 * std::sin((to.x - at[0].x) * radians / 2);
    const double along = (to.y - at[0].y) * radians;
    const double narrowing = std::cos(to.y * radians) * std::cos(at[0].y * radians);
    const double ground = radius * std::sqrt(along * along + across * across * narrowing);
    if (ground > 0) worst = std::max(worst, std::abs(kStep / ground - 1));
  }
  return worst;
}

Operation known_operation(OGRSpatialReferenceH from, OGRSpatialReferenceH to) {
  const CPLErrorStateBackuper earlier_error;
  OGRCoordinateTransformationOptions options;
  options.SetBallparkAllowed(false);
  return Operation(OCTNewCoordinateTransformationEx(from, to, &options));
}

Transform::Transform(const Crs& from, const Crs& to, const std::string& where) {
  if (from.empty() || to.empty() || from.same_as(to)) {
    scale_ = 1;
    return;
  }
  if (!from.geographic() && !to.geographic() && from.unit() != to.unit() &&
      from.in_metres().same_as(to.in_metres())) {
    scale_ = from.unit() / to.unit();
    return;
  }
  steps_ = steps_between(from, to);
  if (steps_.empty()) refuse_transform(from, to, where);
}

bool Transform::exists(const Crs& from, const Crs& to) {
  return !steps_between(from, to).empty();
}

void Transform::apply(std::span<Point> points) const {
  if (scale_ != 0) {
    for (Point& p : points) p = {p.x * scale_, p.y * scale_};
    return;
  }
  std::vector<double> x(points.size()), y(points.size());
  std::vector<int> done(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    x[i] = points[i].x;
    y[i] = points[i].y;
  }
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  for (const Operation& step : steps_) {
    {
      const std::lock_guard lock(mutex_);
      OCTTransformEx(step.get(), static_cast<int>(points.size()), x.data(), y.data(), nullptr,
                     done.data());
    }
    for (size_t i = 0; i < points.size(); ++i) {
      if (done[i] == 0 || !std::isfinite(x[i] + y[i])) x[i] = y[i] = kNan;
    }
  }
  for (size_t i = 0; i < points.size(); ++i) points[i] = {x[i], y[i]};
}

}  // namespace underfoot
