// Legends: what the classes of land cover stand for. The built-in ones are in data/legends/.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/specs.hpp"
#include "compiler/source/source.hpp"
#include "format/material.hpp"

namespace underfoot {

/// What a layer says about a place.
struct Cover {
  uint16_t material = kNoMaterial;  ///< kNoMaterial leaves it to earlier layers.
  float vegetation = -1;            ///< Density; a negative one leaves it to earlier layers.

  void lay_over(Cover& earlier) const {
    if (material != kNoMaterial) earlier.material = material;
    if (vegetation >= 0) earlier.vegetation = vegetation;
  }
};

/// The meaning of each of the `classes` that occur in a layer, by its `legend` or `material`; with
/// neither, classes are the names of materials. Names match in any case, and numbers however they
/// are written. Warns once of unknown classes. Throws Error if the legend is plainly the wrong one.
std::vector<Cover> covers_of(const std::vector<std::string>& classes, const LandCoverSpec& spec,
                             const std::vector<Material>& materials, Reporter& reporter);

/// The values that `legend` can have as text.
std::vector<std::string> legend_names();

}  // namespace underfoot
