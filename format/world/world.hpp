// An endless world: height, material and vegetation as a pure function of recipe and position.
#pragma once

#include <array>
#include <cstdint>

#include "format/page.hpp"
#include "format/world/recipe.hpp"
#include "format/world/streams.hpp"

namespace underfoot::world {

/// One cell of the world's lattice.
struct WorldCell {
  std::array<int32_t, 4> posts;  ///< South-west, south-east, north-west, north-east.
  uint16_t material;
  float vegetation;  ///< Density, 0 to 1.
};

/// Makes the world's pages. Its results never depend on what it was asked before. One thread at a
/// time; the memory that it keeps is fixed when it is made.
class World {
 public:
  /// Enough for some tens of vehicles that are far apart, in 2 MiB.
  static constexpr size_t kDefaultCachedPlots = 4096;

  explicit World(const Recipe& recipe, size_t cached_plots = kDefaultCachedPlots)
      : recipe_(recipe), ponds_(recipe, cached_plots) {}

  const Recipe& recipe() const { return recipe_; }
  /// Gives `out` the one full sheet of a page of level 0.
  void generate(PageKey key, Page& out);
  /// What the page that holds cell (i, j) says of it, and its vegetation.
  WorldCell cell(int32_t i, int32_t j);

 private:
  Recipe recipe_;
  PondCache ponds_;
};

/// A cell as the largest octaves alone give it.
struct CoarseCell {
  std::array<int32_t, 4> posts;  ///< As in WorldCell.
  /// No exact post of the cell is further than this from its coarse one, in kHeightUnit. The same
  /// therefore holds between their bilinear surfaces.
  int32_t error;
  uint16_t material;  ///< Lake or plants; the finer kinds of ground are left out.
};

/// Real-time: no allocation, no state, and a fixed amount of work.
CoarseCell coarse_cell(const Recipe& recipe, int32_t i, int32_t j) noexcept;

/// What a user chooses about a world.
struct WorldOptions {
  uint64_t seed = 1;
  int spacing_level = 0;
  double relief = 100;  ///< Metres; about the height of the higher hills above the valleys.
  double water = 0.2;   ///< Lakes, as a share of the area.
  double forest = 0.3;  ///< As a share of the area; at most 1 - water.
};

/// Surveys the world for the lake height and forest threshold that give these shares. The options
/// must be in range.
Recipe make_recipe(const WorldOptions& options);

}  // namespace underfoot::world
