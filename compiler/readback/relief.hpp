// Shaded relief, and the overlays that are drawn on it.
#pragma once

#include <span>
#include <vector>

#include "compiler/readback/image.hpp"
#include "compiler/readback/open_terrain.hpp"

namespace underfoot {

/// How each pixel is lit from the north-west: 0 on level ground, to -1 in shade and 1 facing the
/// light. Gentle terrain is exaggerated until it shows. `heights` may hold NaN.
std::vector<float> hillshade(const RasterGrid& grid, std::span<const float> heights);
/// The slope that the steepest tenth of the ground exceeds.
double steep_slope(const RasterGrid& grid, std::span<const float> heights);
/// For a part of a terrain whose steep_slope() is `steep`.
std::vector<float> hillshade(const RasterGrid& grid, std::span<const float> heights, double steep);
Colour lit(Colour colour, float shade);

/// From 0, the lowest ground, to 1, the highest.
Colour height_tint(double share);
/// A colour that suggests a built-in material, or a muted one for each custom id.
Colour material_colour(uint16_t id);

/// The top surface, coloured by material if it shows several and else by height. Transparent where
/// there is no terrain. Throws Error if a page is damaged.
Image shaded_relief(const OpenTerrain& terrain, const RasterGrid& grid);

/// Outlines the zones, in a colour for each spacing, and adds their legend.
void draw_zones(Image& image, const OpenTerrain& terrain, const RasterGrid& grid);

}  // namespace underfoot
