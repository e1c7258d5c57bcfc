#include "compiler/readers/raster/height_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/key_values.hpp"
#include "compiler/readers/raster/colour_heights.hpp"
#include "compiler/readers/raster/raw_heights.hpp"
#include "compiler/readers/raster/vrt_unit.hpp"

namespace underfoot {
namespace {

/// No land is higher, and little of the sea floor is lower.
constexpr double kUnlikelyHeight = 9000;

[[noreturn]] void refuse(const RasterFile& file, const std::string& cause) {
  throw Error(file.path.string() + ": " + cause);
}

/// Metres in a unit as files spell it, or 0.
double metres_in(const std::string& spelling) {
  std::string name = lower_case(spelling);
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return c == '.' || c == ',' || c == '(' || c == ')' || c == '[' || c == ']'; },
      ' ');
  name = std::string(trimmed(name));
  if (name.find("us") != std::string::npos &&
      (name.find("ft") != std::string::npos || name.find("foot") != std::string::npos ||
       name.find("feet") != std::string::npos)) {
    name = "us-ft";
  }
  for (const char* prefix : {"centi", "milli", "deci", "kilo"}) {
    if (name.starts_with(std::string(prefix) + "met")) name = {prefix[0], 'm'};
  }
  for (const LengthUnit& unit : length_units()) {
    if (name == unit.name || name.starts_with(unit.name + " ") || name.ends_with(" " + unit.name)) {
      return unit.metres;
    }
  }
  return 0;
}

bool looks_like_degrees(const RasterFile& file) {
  const Affine& grid = *file.grid;
  const Point first = grid.origin, last = grid({1.0 * file.columns, 1.0 * file.rows});
  const Box world{-181, -91, 361, 91};
  return std::sqrt(std::abs(grid.determinant())) < 0.009 && world.contains(first) &&
         world.contains(last) && std::abs(first.x) > 1 && std::abs(last.y) > 1;
}

void settle_grid(const SourceSpec& spec, RasterFile& file) {
  if (file.columns < 2 || file.rows < 2) {
    if (!file.grid) refuse(file, "is a single row or column; a terrain needs 2 x 2 pixels");
  }
  if (file.grid && spec.size) refuse(file, "has its own pixel size; leave out size");
  if (!file.grid && !spec.size && file.is_raw) {
    refuse(
        file,
        "is a height map with no header, so its scale is unknown; set size = [width, height] and "
        "z_range = [height of 0, height of 65535], in metres (--size W,H --z-range LOW,HIGH)");
  }
  if (!file.grid && !spec.size && file.code && !place_as_web_tile(file)) {
    refuse(file,
           "has no georeference; set size = [width, height] in metres (--size W,H), or keep web "
           "map tiles in folders as ZOOM/X/Y.png");
  }
  if (!file.grid) {
    if (!spec.size) {
      refuse(file,
             "has no georeference, so its scale is unknown; set size = [width, height] and, for "
             "an image, z_range = [black, white], in metres (--size W,H --z-range LOW,HIGH). A "
             "world file counts only if gdalinfo reads it: six numbers with no byte order mark, "
             "beside a raster that is not a .gz");
    }
    const auto [width, height] = *spec.size;
    file.grid = {{0, height}, {width / (file.columns - 1), 0}, {0, -height / (file.rows - 1)}};
    const bool image = file.type == GDT_Byte || file.type == GDT_UInt16;
    if (image && !file.code && !spec.z_range && !spec.z_units && file.scale == 1) {
      refuse(file,
             "is an image, so its heights are unknown; set z_range = [black, white] in metres "
             "(--z-range LOW,HIGH), or z_units if its values are heights");
    }
  } else if (file.crs.empty() && !spec.units && (file.says_degrees || looks_like_degrees(file))) {
    refuse(file,
           "has no CRS, and its coordinates look like degrees; give the source crs = "
           "\"EPSG:4326\" (--source-crs), or units = \"m\" if they are metres");
  }
  if (file.crs.empty() && !spec.units && std::abs(file.local_unit - 1) > 1e-9) {
    refuse(file,
           fmt::format("is on a site's own grid, whose unit is {:g} m; set units (--units) to "
                       "that, and z_units if its heights are in another",
                       file.local_unit));
  }
  if (!spec.units) return;
  if (!file.crs.empty()) {
    refuse(file, "has a CRS, which gives the unit of x and y; use z_units for heights, or crs");
  }
  for (Point* p : {&file.grid->origin, &file.grid->along_u, &file.grid->along_v}) {
    *p = {p->x * *spec.units, p->y * *spec.units};
  }
}

double height_unit(const SourceSpec& spec, const RasterFile& file) {
  if (spec.z_units) return *spec.z_units;
  if (file.code) return 1;
  if (spec.z_range) return spec.units.value_or(1);
  if (spec.crs && file.crs.vertical_unit() != 0) return file.crs.vertical_unit();
  if (metres_in(file.unit) != 0) return metres_in(file.unit);
  if (file.vertical_unit != 0) return file.vertical_unit;
  if (file.is_vrt && file.unit.empty()) {
    if (const double unit = unit_of_vrt(file, metres_in); unit != 0) return unit;
  }
  if (!file.crs.geographic() && !file.crs.metric()) {
    refuse(file,
           "its x and y are not in metres, and it does not say what its heights are in; set "
           "z_units (--z-units) to \"us-ft\", \"ft\" or \"m\"");
  }
  return spec.units.value_or(1);
}

RasterFile describe_by_form(const SourceSpec& spec, const std::filesystem::path& path) {
  if (is_raw_height_map(path) && spec.band.value_or(1) == 1) return read_raw_height_map(path, spec);
  RasterFile file = describe_raster(path, spec.band.value_or(1));
  if (spec.pixels || spec.byte_order)
    refuse(file, "has a header of its own; leave out pixels and byte_order");
  return file;
}

void settle_colours(const SourceSpec& spec, RasterFile& file) {
  if (spec.encoding) {
    if (spec.band || spec.z_range)
      refuse(file, "its encoding gives its heights; leave out band and z_range");
    return decode_colours(*spec.encoding, file);
  }
  const bool is_picture =
      file.bands_differ || (file.in_colour && spec.z_range) || has_palette_of_heights(file);
  if (is_picture && !spec.band) {
    refuse(file,
           "is a colour picture; set encoding (--encoding) to \"terrain-rgb\" or \"terrarium\" if "
           "its colours stand for heights, or band (--band) if one band holds them");
  }
}

void settle_values(const SourceSpec& spec, RasterFile& file) {
  const double unit = height_unit(spec, file);
  const bool plain = file.scale == 1 && unit > 0.3;
  if (spec.z_range) {
    file.as_greys = !file.greys.empty();
    file.offset = (*spec.z_range)[0];
    file.scale = ((*spec.z_range)[1] - file.offset) / (file.as_greys ? 255 : file.white);
  }
  const double upward = file.crs.has_depths() && !spec.z_range ? -unit : unit;
  file.scale *= upward;
  file.offset *= upward;

  file.limits = spec.z_limits;
  if (spec.nodata && std::isnan(*spec.nodata)) file.voids.clear();
  if (spec.nodata) file.voids.push_back(file.stored(*spec.nodata));
  if (!may_guess_voids(spec)) return;
  // Tiles are black where they have no data.
  if (file.code) return file.likely_voids.push_back(file.code->metres(0));
  for (const double marker : {-999999, -99999, -32768, -32767, -9999, 9999, 32767, 65535, 99999}) {
    if ((plain && marker < 0) || (file.type == GDT_Int16 && marker == -32768) ||
        std::abs(marker * file.scale + file.offset) > kUnlikelyHeight) {
      file.likely_voids.push_back(marker);
    }
  }
}

/// Empty if there is no reason to doubt how the file is read.
std::string doubt_about(const SourceSpec& spec, const RasterFile& file) {
  if (file.has_bad_prj && !spec.crs) {
    return "its .prj is no known CRS, so it is ignored; set crs (--source-crs)";
  }
  if (spec.z_range || file.code) return "";
  if (file.crs.has_depths() && !spec.crs) {
    return "its CRS counts depths, so its values are negated; if they are heights already, set crs "
           "(--source-crs) to the horizontal one alone";
  }
  if (spec.z_units) return "";
  if (!file.unit.empty() && metres_in(file.unit) == 0) {
    return fmt::format("its unit \"{}\" is no known length, so it is ignored; set z_units",
                       file.unit);
  }
  const bool is_bare_image = file.type == GDT_Byte && file.scale == 1;
  if (file.unit.empty() && (is_bare_image || file.is_thematic)) {
    return "looks like classes or an image, but its values are taken as metres; list land cover as "
           "[[landcover]] (--landcover), or set z_range or z_units";
  }
  return "";
}

}  // namespace

bool may_guess_voids(const SourceSpec& spec) {
  return !spec.z_range && !(spec.nodata && std::isnan(*spec.nodata));
}

bool may_doubt_heights(const SourceSpec& spec) {
  return may_guess_voids(spec) && !spec.z_limits;
}

std::vector<RasterFile> describe_height_files(const SourceSpec& spec, Reporter& reporter) {
  const Crs named = spec.crs ? Crs::parse(*spec.crs, spec.where) : Crs();
  std::vector<RasterFile> files;
  for (const std::filesystem::path& path : expand_tiles(spec.path)) {
    RasterFile& file = files.emplace_back(describe_by_form(spec, path));
    if (files.size() > 1 && spec.size) {
      refuse(file, "tiles with no georeference would all lie in one place; give each a source");
    }
    if (spec.crs) file.crs = named;
    settle_colours(spec, file);
    settle_grid(spec, file);
    settle_values(spec, file);
  }
  const RasterFile& first = files.front();
  if (first.bands > 1 && !spec.band && !spec.z_range && !spec.encoding) {
    reporter.note(fmt::format("{}: heights are read from band 1 of {}; set band for another",
                              spec.path.string(), first.bands));
  }
  std::set<std::string> doubts{""};
  for (const RasterFile& file : files) {
    const std::string doubt = doubt_about(spec, file);
    if (doubts.insert(doubt).second) reporter.warn(file.path.string() + ": " + doubt);
  }
  return files;
}

}  // namespace underfoot
