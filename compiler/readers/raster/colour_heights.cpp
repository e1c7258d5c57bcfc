#include "compiler/readers/raster/colour_heights.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/text/strings.hpp"

namespace underfoot {
namespace {

constexpr ColourCode kTerrainRgb{100000, 10}, kTerrarium{32768 * 256, 256};
/// From the middle of Web Mercator's square to its edge, in metres.
constexpr double kHalfWorld = 20037508.342789244;
constexpr int kDeepestZoom = 30;

std::optional<double> tile_number(const std::string& text) {
  const bool is_whole = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  return is_whole ? parse_number(text) : std::nullopt;
}

}  // namespace

void decode_colours(const std::string& encoding, RasterFile& file) {
  if (file.type != GDT_Byte || (file.bands < 3 && file.palette.empty())) {
    throw Error(file.path.string() +
                ": has no red, green and blue of 8 bits each to decode; leave out encoding");
  }
  file.code = encoding == "terrarium" ? kTerrarium : kTerrainRgb;
  file.voids.clear();
  file.scale = 1;
  file.offset = 0;
}

bool has_palette_of_heights(const RasterFile& file) {
  const auto is_land = [&](const ColourCode& code) {
    return std::ranges::all_of(file.palette, [&](double colour) {
      return std::isnan(colour) || colour == 0 ||
             (code.metres(colour) > -500 && code.metres(colour) < 9000);
    });
  };
  return file.in_colour && file.has_palette && (is_land(kTerrainRgb) || is_land(kTerrarium));
}

bool place_as_web_tile(RasterFile& file) {
  const std::filesystem::path path = std::filesystem::absolute(file.path).lexically_normal();
  const std::string name = path.filename();
  // A tile of twice the resolution is named as in "5@2x.png".
  const std::optional<double> y = tile_number(name.substr(0, name.find_first_of("@."))),
                              x = tile_number(path.parent_path().filename()),
                              zoom = tile_number(path.parent_path().parent_path().filename());
  if (!x || !y || !zoom || *zoom > kDeepestZoom || std::max(*x, *y) >= std::exp2(*zoom) ||
      file.columns != file.rows || std::popcount(static_cast<unsigned>(file.rows)) != 1) {
    return false;
  }
  const double side = 2 * kHalfWorld / std::exp2(*zoom), pixel = side / file.columns;
  file.grid = {{*x * side - kHalfWorld + pixel / 2, kHalfWorld - *y * side - pixel / 2},
               {pixel, 0},
               {0, -pixel}};
  file.crs = Crs::parse("EPSG:3857", file.path);
  return true;
}

}  // namespace underfoot
