// A layer of lines or polygons, opened to read those that lie over a terrain.
#pragma once

#include <ogr_api.h>

#include <functional>
#include <memory>
#include <string>

#include "compiler/geo/grid_map.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {

/// Whether the file is to be read as features, and not as a raster. Throws Error.
bool has_features(const LandCoverSpec& spec);

/// A river is read as land cover of one material is.
inline LandCoverSpec river_as_cover(const RiverSpec& river,
                                    const std::vector<Material>& materials) {
  LandCoverSpec spec;
  spec.where = river.where, spec.path = river.path, spec.layer = river.layer, spec.crs = river.crs;
  spec.material = materials.front().name;
  return spec;
}

struct VectorLayer {
  /// Throws Error.
  VectorLayer(const LandCoverSpec& spec, const Box& area, const Opening& opening);

  /// Gives each feature in the area with its geometry, in which curves have become straight lines.
  /// Warns of features that have no geometry. Throws Error if the file is damaged.
  void for_each(const std::function<void(OGRFeatureH, OGRGeometryH)>& visit) const;

  std::string name;
  gdal::Dataset dataset;
  OGRLayerH handle;
  Reporter& reporter;
  std::unique_ptr<GridMap> map;  ///< Its grid is the layer's own coordinates.
  Box window;                    ///< The area in those coordinates; xmin > xmax if it has none.
};

}  // namespace underfoot
