// Tells a material from an ordinary name, such as Road_01, by the words of
// data/material_names.toml.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/source/surface.hpp"
#include "format/material.hpp"

namespace underfoot {

struct NameMatch {
  /// kNoMaterial if the name is that of something else, such as Road_Sign or Terrain.
  uint16_t material = kNoMaterial;
  /// The name says what the surface is made of, as Gravel does, and not only its use, as Road does.
  bool is_substance = false;
  bool is_paint = false;  ///< It is that of a marking.
};

/// Make one for each file, and not for each name. Const calls are thread-safe.
class MaterialNames {
 public:
  /// The names of a layout's own `materials` count as words too, before all others.
  explicit MaterialNames(const std::vector<Material>& materials);

  /// None if the name has no known word.
  std::optional<NameMatch> match(std::string_view name) const;

  /// The material that `name` calls for, or kNoMaterial.
  uint16_t material_of(std::string_view name) const {
    return match(name).value_or(NameMatch{}).material;
  }

 private:
  struct Meaning {
    int rank;  ///< The least wins.
    NameMatch match;
    bool only_alone = false;     ///< It does not count beside an unknown word.
    bool may_name_road = false;  ///< It does not count before a word that `is_road`.
    bool is_road = false;
  };

  const Meaning* meaning_of(std::string_view word) const;
  std::vector<std::string> taken_apart(const std::string& word) const;

  std::unordered_map<std::string, uint16_t> by_whole_name_;
  std::unordered_map<std::string, Meaning> by_word_;
};

}  // namespace underfoot
