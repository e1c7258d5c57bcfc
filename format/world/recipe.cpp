#include "format/world/recipe.hpp"

#include <cstddef>
#include <cstring>

#include "base/error.hpp"
#include "format/world/cover.hpp"

namespace underfoot::world {
namespace {

struct StoredRecipe {
  uint32_t version, reserved;
  Recipe recipe;
};
static_assert(sizeof(StoredRecipe) == 32 && offsetof(StoredRecipe, recipe) == 8);
static_assert(sizeof(StoredRecipe) <= kMaxRecipeBytes);

constexpr CellRect kWorldCells{-kMaxCellsFromOrigin, -kMaxCellsFromOrigin, kMaxCellsFromOrigin,
                               kMaxCellsFromOrigin};

void require(bool holds, const std::string& file, const char* cause) {
  if (holds) return;
  throw Error(Fault::format, file + ": recipe: " + cause + "; generate the world again");
}

bool within(int64_t value, int64_t low, int64_t high) {
  return value >= low && value <= high;
}

}  // namespace

std::vector<uint8_t> encode_recipe(const Recipe& recipe) {
  const StoredRecipe stored{kRecipeVersion, 0, recipe};
  std::vector<uint8_t> bytes(sizeof stored);
  std::memcpy(bytes.data(), &stored, sizeof stored);
  return bytes;
}

Recipe decode_recipe(std::span<const uint8_t> bytes, const std::string& file) {
  StoredRecipe stored{};
  require(bytes.size() >= sizeof stored.version, file, "it is cut short");
  std::memcpy(&stored.version, bytes.data(), sizeof stored.version);
  if (stored.version != kRecipeVersion) {
    throw Error(Fault::version, file + ": recipe: it has version " +
                                    std::to_string(stored.version) + ", and this program knows " +
                                    std::to_string(kRecipeVersion) + "; use a newer Underfoot");
  }
  require(bytes.size() == sizeof stored, file, "it has the wrong length");
  std::memcpy(&stored, bytes.data(), sizeof stored);
  const Recipe& recipe = stored.recipe;
  require(stored.reserved == 0, file, "its reserved bytes are not 0");
  require(within(recipe.spacing_level, kMinSpacingLevel, kMaxSpacingLevel), file,
          "its spacing is out of range");
  require(within(recipe.relief, 0, to_height_units(kMaxReliefMetres)), file,
          "its relief is out of range");
  const int32_t furthest = to_height_units(kMaxHeight / 2);
  require(within(recipe.lake_height, -furthest, furthest), file, "its lake height is out of range");
  require(within(recipe.forest_threshold, -kCoverLimit, kCoverLimit), file,
          "its forest threshold is out of range");
  return recipe;
}

Recipe trusted_recipe(std::span<const uint8_t> bytes) noexcept {
  StoredRecipe stored{};
  std::memcpy(&stored, bytes.data(), sizeof stored);
  return stored.recipe;
}

TerrainDescription describe_world(const Recipe& recipe, std::vector<Material> materials) {
  TerrainDescription terrain;
  terrain.lattice.base_spacing = recipe.spacing();
  terrain.zones.push_back({"world", 0, kWorldCells, {}});
  terrain.materials = std::move(materials);
  terrain.recipe = encode_recipe(recipe);
  return terrain;
}

Recipe recipe_of(const TerrainDescription& terrain, const std::string& file) {
  const Recipe recipe = decode_recipe(terrain.recipe, file);
  const Lattice& lattice = terrain.lattice;
  require(lattice.base_spacing == recipe.spacing() && lattice.origin.x == 0 &&
              lattice.origin.y == 0 && terrain.surface == SurfaceKind::linear,
          file, "it does not match the file's lattice");
  require(terrain.finest_level == 0 && terrain.zones.size() == 1 && terrain.zones[0].level == 0 &&
              terrain.zones[0].rect == kWorldCells,
          file, "it does not match the file's zones");
  require(terrain.materials.size() > kWater, file, "the file lacks the built-in materials");
  return recipe;
}

}  // namespace underfoot::world
