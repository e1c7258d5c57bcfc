// The CRS and the units that a LAS file declares, in WKT or in GeoTIFF keys.
#pragma once

#include "compiler/geo/crs.hpp"
#include "compiler/readers/cloud/las_file.hpp"

namespace underfoot::cloud {

struct DeclaredCrs {
  Crs crs;
  double unit = 0;    ///< Metres in a unit of x and y, if it has no CRS but says that. Else 0.
  double z_unit = 0;  ///< Likewise of z. It is 0 too if the file contradicts itself.
  bool has_two_z_units = false;
  /// The code in key 3076 or 4099, if that is no known unit and nothing else gives one. Else 0.
  int unknown_unit = 0, unknown_z_unit = 0;
  bool is_geocentric = false;
  bool is_unreadable = false;  ///< It has such records, and they give no CRS or unit.
  /// Its keys name a CRS in one kind of foot, and give the other as the unit.
  bool has_two_feet = false;
};

DeclaredCrs read_declared_crs(const ProjectionRecords& records);

}  // namespace underfoot::cloud
