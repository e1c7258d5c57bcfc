// The files that a layout names, each with the keys that say how to read it.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/source/placed.hpp"
#include "compiler/source/stack.hpp"

namespace underfoot {

/// A [[source]] that is a test course.
struct CourseSpec {
  std::string kind;                ///< Such as "iso8608".
  std::optional<char> road_class;  ///< 'A' to 'H'.
  std::optional<int> seed;
  std::map<std::string, double> dimensions;  ///< Those that were given, by key.
};

/// One [[source]]. An unset member was not given.
struct SourceSpec {
  std::string where;           ///< Starts a message about it, such as "site.toml:12".
  std::filesystem::path path;  ///< Ready to open: the layout's folder is already joined to it.
  std::optional<Placement> place;
  std::optional<Combine> combine;
  std::optional<std::string> material;
  std::optional<double> spacing;
  std::optional<double> units;  ///< Metres per unit.
  std::optional<double> z_units;
  std::optional<double> z_offset;

  // For `grade` and `follow`.
  std::optional<double> side_slope;  ///< Degrees.
  std::optional<double> max_fill, smoothing;

  // Rasters.
  std::optional<std::string> crs;
  std::optional<double> nodata;
  std::optional<int> band;
  std::optional<std::array<double, 2>> size, z_range, z_limits;
  std::optional<std::array<int, 2>> pixels;
  std::optional<std::string> encoding, byte_order;

  // Clouds.
  std::optional<std::string> ground;
  std::optional<double> max_edge;

  // Meshes.
  std::optional<char> up;  ///< 'x', 'y' or 'z'.
  std::vector<std::string> include, exclude;
  std::vector<std::pair<std::string, std::string>> materials;  ///< Pattern and material, in order.
  std::optional<double> max_slope, clearance;                  ///< Default to the layout's.
  bool lower_paint = true;

  std::optional<CourseSpec> course;  ///< In place of a path.
  std::optional<Box> bounds;         ///< The window of an endless world or a cloud.

  /// `place`, with `z_offset` added.
  Placement placement() const {
    Placement whole = place.value_or(Placement{});
    whole.z += z_offset.value_or(0);
    return whole;
  }

  /// Whether the user has set how high it lies, so that its vertical datum does not count.
  bool has_own_level() const { return z_offset || (place && place->z != 0); }
};

/// One [[landcover]].
struct LandCoverSpec {
  std::string where;
  std::filesystem::path path;
  std::optional<std::string> legend;           ///< A built-in legend's name, or else:
  std::map<std::string, std::string> classes;  ///< Code or field value, to material.
  std::optional<std::string> field, layer, material, crs;
  std::optional<int> band;
};

/// One [[material]]: the values that it sets, by key.
struct MaterialSpec {
  std::string where, name;
  std::optional<std::string> like;  ///< The material that a new one starts from.
  std::map<std::string, double> values;
};

/// One [[river]].
struct RiverSpec {
  std::string where;
  std::filesystem::path path;
  std::optional<std::string> layer, crs;
};

}  // namespace underfoot
