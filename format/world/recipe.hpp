// The recipe of an endless world: all that its file holds. docs/internals/format.md has the bytes.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "format/terrain.hpp"

namespace underfoot::world {

/// A stored world never changes, so any change to a constant or a formula in this folder that
/// moves a height or a material needs a new version beside the old one.
inline constexpr uint32_t kRecipeVersion = 1;

inline constexpr int kMinSpacingLevel = -2;
inline constexpr int kMaxSpacingLevel = 1;
inline constexpr int kMaxReliefMetres = 2000;

/// Plain data, which may be copied into shared memory.
struct Recipe {
  uint64_t seed = 0;
  int32_t spacing_level = 0;     ///< Posts are 2^this metres apart.
  int32_t relief = 0;            ///< In kHeightUnit.
  int32_t lake_height = 0;       ///< In kHeightUnit.
  int32_t forest_threshold = 0;  ///< Forest grows where the cover noise is above this.

  double spacing() const { return std::ldexp(1.0, spacing_level); }
  bool operator==(const Recipe&) const = default;
};

std::vector<uint8_t> encode_recipe(const Recipe& recipe);

/// Throws Error, starting with `file`, for a version or a value that this library does not know.
Recipe decode_recipe(std::span<const uint8_t> bytes, const std::string& file);

/// For bytes that decode_recipe() has accepted. Real-time.
Recipe trusted_recipe(std::span<const uint8_t> bytes) noexcept;

/// A world's one zone and its recipe. `materials` are the built-in ones.
TerrainDescription describe_world(const Recipe& recipe, std::vector<Material> materials);

/// The recipe of an endless terrain. Also throws Error if the rest of the description is not what
/// the recipe's pages need.
Recipe recipe_of(const TerrainDescription& terrain, const std::string& file);

}  // namespace underfoot::world
