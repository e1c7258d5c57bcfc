// Legends: what the classes of a land cover layer stand for. The built-in ones are in
// data/legends/.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/layout/layout.hpp"
#include "compiler/sources/source.hpp"
#include "format/material.hpp"

namespace underfoot {

/// What a layer says about a place.
struct Cover {
  uint16_t material = kNoMaterial;  ///< kNoMaterial leaves it to earlier layers.
  float vegetation = -1;            ///< Density; a negative one leaves it to earlier layers.
};

class Legend {
 public:
  /// From the layer's `legend` or `material`; with neither, classes are the names of materials.
  /// `highest_code` in the data tells the two LANDFIRE legends apart. Throws Error.
  Legend(const LandCoverSpec& spec, const std::vector<Material>& materials, double highest_code);

  /// Names match in any case, and numbers however they are written. Empty for an unknown class.
  std::optional<Cover> find(const std::string& name) const;
  /// Of the built-in legend in use, else empty.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::map<std::string, Cover> classes_;
  std::optional<Cover> everywhere_;
};

/// The values that `legend` can have as text.
std::vector<std::string> legend_names();

}  // namespace underfoot
