// Writes generated terrain: a landscape as GIS files with a layout, and an endless world's recipe.
#pragma once

#include <filesystem>

#include "base/reporter.hpp"
#include "compiler/generate/landscape.hpp"
#include "compiler/generate/options.hpp"
#include "format/database_writer.hpp"

namespace underfoot {

/// Makes `folder` if need be. Throws Error if it cannot be written, so call it before long work.
void prepare_landscape_folder(const std::filesystem::path& folder);

/// Writes elevation.tif, landcover.tif and rivers.tif, each whole or not at all. Throws Error.
void write_landscape_rasters(const Landscape& land, const std::filesystem::path& folder);

/// Also writes layout.toml, with the options that made `land` in a comment, and returns its path.
/// Of a layout that the user has changed, only that comment is replaced.
std::filesystem::path write_landscape(const Landscape& land, const LandscapeOptions& options,
                                      const std::filesystem::path& folder, Reporter& reporter);

/// Throws Error.
WrittenDatabase write_endless_world(const EndlessOptions& options,
                                    const std::filesystem::path& path);

}  // namespace underfoot
