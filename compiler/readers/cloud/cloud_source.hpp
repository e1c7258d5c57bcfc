// A cloud as a source: the triangulations of its ground and of its decks.
#pragma once

#include "compiler/readers/cloud/blocks.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::cloud {

struct CloudShape {
  SurfaceRules rules;
  std::vector<SpotBox> area;  ///< Boxes that hold all its surfaces.
  Box bounds;                 ///< Its surfaces are cut off here.
  double spacing = 1;
  Spot first_read;  ///< The tiles here have been read, so they cost least to look at.
  uint16_t ground_material = kNoMaterial, water_material = kNoMaterial, deck_material = kNoMaterial;
};

SourcePtr make_cloud_source(std::shared_ptr<const PointStore> store, CloudShape shape);

}  // namespace underfoot::cloud
