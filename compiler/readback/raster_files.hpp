// GeoTIFF and PNG files, which appear whole or not at all. Every call throws Error on failure.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/os/replacing_file.hpp"
#include "base/reporter.hpp"
#include "compiler/readback/image.hpp"
#include "compiler/readback/raster_grid.hpp"

namespace underfoot {

/// No height is this low.
inline constexpr float kNoData = -32768;

/// Fills `values`, row by row, for the window of a raster that begins at that pixel.
using WindowFiller =
    std::function<void(int column, int row, const RasterGrid& window, std::span<float> values)>;

struct RasterBand {
  std::string name;
  WindowFiller fill;
  std::string unit = "m";
  std::vector<std::pair<std::string, std::string>> tags{};  ///< Its metadata, by key.
};

/// Smooth values, such as heights, pack best as differences. A few that recur pack better as they
/// are, and much faster.
enum class BandValues { smooth, few };

/// Writes Float32 bands, in which NaN becomes kNoData. It holds only a few tiles at a time, and
/// fills them on several threads. `crs` may be empty.
void write_geotiff(const std::filesystem::path& path, const RasterGrid& grid,
                   const std::string& crs, const std::vector<RasterBand>& bands, Reporter& reporter,
                   BandValues values = BandValues::smooth);

void write_png(const std::filesystem::path& path, const Image& image);
/// Writes 16-bit grey pixels into `file`, which is to become `path`, and does not commit it.
void write_grey_png(const ReplacingFile& file, const std::filesystem::path& path, int columns,
                    int rows, std::span<const uint16_t> pixels);

/// ".tif" for ".tif" and ".tiff" in any case, and so on.
std::string format_of(const std::filesystem::path& path);

}  // namespace underfoot
