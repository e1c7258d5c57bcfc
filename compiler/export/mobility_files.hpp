// A mobility map as a GeoTIFF and as a picture. Both calls throw Error on failure.
#pragma once

#include <array>
#include <filesystem>

#include "base/reporter.hpp"
#include "compiler/readback/image.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {

/// By UF_LIMIT_*.
inline constexpr std::array<const char*, UF_LIMIT_OUTSIDE + 1> kLimitWords{
    "none", "slope",   "soil",  "vegetation", "water",
    "fire", "surface", "power", "obstacle",   "outside"};

/// The colour of a speed, or of what stops the vehicle if that is 0.
Colour mobility_tint(double speed, uint8_t limit, double top_speed);

/// The bands are "speed" and "limit". `crs` may be empty.
void write_mobility_geotiff(const std::filesystem::path& path, const uf_mobility& map,
                            const std::string& crs, Reporter& reporter);

/// Speeds up to `top_speed` and the causes of no-go, on shaded relief, with a legend beside them.
void write_mobility_picture(const std::filesystem::path& path, const uf_mobility& map,
                            double top_speed, const uf::Terrain& terrain);

}  // namespace underfoot
