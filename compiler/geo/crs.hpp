// Coordinate reference systems, and exact transforms between them. East or longitude comes before
// north or latitude.
#pragma once

#include <ogr_srs_api.h>

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "compiler/geo/gdal.hpp"
#include "format/lattice.hpp"

namespace underfoot {

/// A horizontal CRS with what is known of its heights, or none. A plain value.
class Crs {
 public:
  using Handle = gdal::Handle<OSRRelease>;

  Crs() = default;
  /// Copies `srs`. A null or local one gives none.
  explicit Crs(OGRSpatialReferenceH srs);
  /// From "EPSG:n", WKT or a PROJ string. Throws Error, which begins with `where`.
  static Crs parse(const std::string& text, const std::string& where);

  bool empty() const { return wkt_.empty(); }
  bool geographic() const { return geographic_; }
  bool metric() const { return !geographic_ && unit_ == 1; }
  /// False if an axis points west or south, as in Krovak and South Africa's Lo. A polar map counts
  /// as true.
  bool faces_east_and_north() const { return faces_east_and_north_; }
  /// Metres in one unit of x or y; along the equator if they are angles.
  double unit() const { return unit_; }
  /// How much x grows once round the planet, for angles and for Mercator; else 0.
  double turn() const { return turn_; }
  const std::string& name() const { return name_; }
  /// The vertical datum's name and metres in its unit; empty and 0 if the CRS does not say.
  const std::string& vertical_datum() const { return vertical_datum_; }
  double vertical_unit() const { return vertical_unit_; }
  /// Whether its vertical axis points down.
  bool has_depths() const { return has_depths_; }
  /// Whether its heights count from its own ellipsoid, and not from a geoid or a tide gauge.
  bool has_ellipsoidal_heights() const { return has_ellipsoidal_heights_; }
  /// Takes its vertical datum, unit and direction from `other`. They are `provisional` while no
  /// heights depend on them, so that another datum may still take their place.
  void take_heights_of(const Crs& other, bool provisional);
  bool has_provisional_heights() const { return has_provisional_heights_; }
  void settle_heights() { has_provisional_heights_ = false; }

  bool same_as(const Crs& other) const;
  /// "EPSG:n" where one fits, else WKT.
  std::string text() const;
  /// This projected CRS, counted in metres.
  Crs in_metres() const;
  /// The UTM zone, or near a pole the polar projection, that holds `p`, on the same datum.
  Crs utm_around(Point p) const;
  /// The greatest share by which a short length at `p` differs from that on the ground.
  double distortion_at(Point p) const;
  /// A new GDAL object for this CRS, which must not be empty.
  Handle handle() const;
  /// The CRS in three dimensions that its vertical datum came with, if it has one.
  Handle handle_with_heights() const;

 private:
  Crs geographic_base() const;

  std::string wkt_, name_, vertical_datum_, wkt_with_heights_;
  bool geographic_ = false, faces_east_and_north_ = true;
  bool has_depths_ = false, has_ellipsoidal_heights_ = false, has_provisional_heights_ = false;
  double unit_ = 1, vertical_unit_ = 0, turn_ = 0;
};

using Operation = gdal::Handle<OCTDestroyCoordinateTransformation>;

/// PROJ's way from one CRS to another, or null if it has none but its "ballpark" one, which takes
/// two datums to be the same.
Operation known_operation(OGRSpatialReferenceH from, OGRSpatialReferenceH to);

/// Converts points exactly, at about a microsecond each. Thread-safe. If either CRS is empty it
/// changes nothing. Datums that PROJ cannot relate directly are related through WGS 84.
class Transform {
 public:
  /// Throws Error, which begins with `where`, if there is no known way from one to the other.
  Transform(const Crs& from, const Crs& to, const std::string& where);
  /// Whether there is such a way between two CRSs that are not empty.
  static bool exists(const Crs& from, const Crs& to);

  /// Not 0 if the transform only multiplies x and y by this.
  double scale() const { return scale_; }
  /// A point that cannot be converted becomes NaN.
  void apply(std::span<Point> points) const;
  Point operator()(Point p) const {
    apply({&p, 1});
    return p;
  }

 private:
  double scale_ = 0;
  mutable std::mutex mutex_;
  std::vector<Operation> steps_;
};

/// The same meridian as `x`, within half a turn of `near`. A turn of 0 leaves it as it is.
inline double longitude_near(double x, double near, double turn = 360) {
  return turn == 0 ? x : x - turn * std::round((x - near) / turn);
}

}  // namespace underfoot
