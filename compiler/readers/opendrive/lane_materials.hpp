// What lanes and islands are made of.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/readers/material_names.hpp"
#include "compiler/readers/opendrive/network.hpp"
#include "compiler/readers/specs.hpp"

namespace underfoot::opendrive {

/// The material that stands for a surface at each hundredth of friction.
class FrictionTable {
 public:
  /// `base` itself if nothing was added for it.
  uint16_t find(uint16_t base, double friction) const;

 private:
  friend class LaneMaterials;
  std::map<std::pair<uint16_t, int>, uint16_t> ids_;
};

/// A friction that no material has gets a new one in `table`, such as "asphalt_0.9". Every call
/// throws Error.
class LaneMaterials {
 public:
  LaneMaterials(const SourceSpec& spec, std::vector<Material>& table);

  uint16_t of_lane(const Lane& lane, double s, const Road& road, Doubts& doubts);
  uint16_t of_island(const std::string& fill);
  void add_frictions(uint16_t base, Interval frictions, FrictionTable& to);

  /// Says which names were matched, and which patterns were not.
  void report(Reporter& reporter) const;

 private:
  /// By the layout's `materials`.
  std::optional<uint16_t> chosen_for(std::initializer_list<std::string> names);
  uint16_t named(const std::string& surface, uint16_t otherwise);
  uint16_t with_friction(uint16_t base, double friction);

  const SourceSpec& spec_;
  std::string where_;
  std::vector<Material>& table_;
  MaterialNames names_;
  uint16_t paving_;
  std::vector<uint16_t> of_pattern_;
  std::set<size_t> used_patterns_;
  std::map<std::string, uint16_t> by_surface_;
  std::map<uint16_t, uint16_t> base_of_;  ///< For those that were added.
};

}  // namespace underfoot::opendrive
