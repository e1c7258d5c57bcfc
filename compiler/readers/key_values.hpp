// The kinds of value that several of a layout's tables take. Each reader throws Error.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/settings/setting.hpp"
#include "compiler/readers/specs.hpp"

namespace underfoot {

/// A key of a [[source]], and how its value is stored.
struct SourceKey {
  std::string name;
  void (*read)(const Setting& value, SourceSpec& spec) = nullptr;  ///< Null if it is read apart.
};

struct LengthUnit {
  std::string name;
  double metres = 1;
};
/// A unit's usual name comes before its others.
const std::vector<LengthUnit>& length_units();

/// In the order of Combine.
inline const std::vector<std::string> kCombineNames{"replace", "add",   "drape",
                                                    "tunnel",  "grade", "follow"};

/// A local file. A relative path starts at `folder`.
std::filesystem::path read_path(const Setting& setting, const std::filesystem::path& folder);
/// A bare number is an EPSG code.
std::string read_crs(const Setting& setting);
/// The metres in a unit, which is given by name or as that number.
double read_unit(const Setting& setting);
double read_spacing(const Setting& setting);
int read_band(const Setting& setting);
Placement read_place(const Setting& setting);
void read_material_patterns(const Setting& setting, SourceSpec& spec);
Box read_bounds(const Setting& setting);

}  // namespace underfoot
