// The features of a vector layer, none of which goes missing in silence.
#pragma once

#include <gdal.h>
#include <ogr_api.h>

#include <cstddef>
#include <functional>
#include <string>

namespace underfoot {

/// An open option, with which read_features() sees what GDAL left out of a GeoJSON geometry.
inline constexpr const char* kKeepFeatureText = "@NATIVE_DATA=YES";

/// The features whose geometry is null or empty, or is text that GDAL made nothing of.
struct Shapeless {
  size_t count = 0;
  size_t first = 0;  ///< Its place in the layer, from 1.
};

/// Gives `visit` each feature that has a geometry. Throws Error, with the file's `name`, if the
/// file is damaged or GDAL lost points of a geometry.
Shapeless read_features(GDALDatasetH dataset, OGRLayerH layer, const std::string& name,
                        const std::function<void(OGRFeatureH, OGRGeometryH)>& visit);

}  // namespace underfoot
