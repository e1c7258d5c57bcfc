#include "compiler/readers/raster/text_grids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/os/file.hpp"
#include "base/text/words.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/readers/raster/block_store.hpp"

namespace underfoot {
namespace {

constexpr size_t kMaxGridLines = 1 << 20;
/// In cells: what the digits of a coordinate may lose.
constexpr double kMostOffGrid = 0.02;
/// The limit is generous, because a corridor of points leaves most of the grid around it empty.
constexpr double kMostCellsPerPoint = 256;
/// A full grid has two pairs of neighbours to each point. Scattered points have next to none.
constexpr double kLeastPairsPerPoint = 0.8;

/// The evenly spaced lines, along x or along y, that the points lie on.
struct GridLines {
  double first = 0, step = 0, count = 0;

  double index(double at) const { return std::round((at - first) / step); }
};

GridLines lines_through(const std::unordered_set<double>& places, const RasterFile& file) {
  std::vector<double> at(places.begin(), places.end());
  std::sort(at.begin(), at.end());
  if (at.size() < 2) {
    throw Error(file.path.string() + ": has too few points; a terrain needs a grid of 2 x 2");
  }
  const double span = at.back() - at.front();
  double least = span, steps = 0;
  for (size_t i = 1; i < at.size(); ++i) {
    if (const double gap = at[i] - at[i - 1]; gap > span * 1e-7) least = std::min(least, gap);
  }
  for (size_t i = 1; i < at.size(); ++i) steps += std::round((at[i] - at[i - 1]) / least);
  const GridLines lines{at.front(), span / steps, steps + 1};
  for (const double place : at) {
    const double off = std::abs((place - lines.first) / lines.step - lines.index(place));
    if (!(off <= kMostOffGrid)) throw ScatteredPoints(file.path);
  }
  return lines;
}

bool are_scattered(const double* cells, size_t columns, size_t count) {
  double points = 0, pairs = 0;
  for (size_t i = 0; i < count; ++i) {
    if (std::isnan(cells[i])) continue;
    ++points;
    pairs += (i % columns > 0 && !std::isnan(cells[i - 1])) +
             (i >= columns && !std::isnan(cells[i - columns]));
  }
  return pairs < kLeastPairsPerPoint * points;
}

}  // namespace

bool is_las_name(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension.starts_with(".l") &&
         (os::matches(extension, ".las") || os::matches(extension, ".laz"));
}

bool has_xyz_extension(const std::string& name) {
  std::filesystem::path plain = lower_case(name);
  if (plain.extension() == ".gz") plain.replace_extension();
  constexpr std::array kExtensions{".xyz", ".csv", ".tsv", ".txt", ".asc", ".pts"};
  return std::count(kExtensions.begin(), kExtensions.end(), plain.extension()) > 0;
}

PointReader open_xyz_points(const std::string& name, const std::filesystem::path& shown) {
  PointReader points(gdal::lines_of(name, shown));
  points.take_third_column_as_z();
  if (!points.has_z()) {
    throw Error(shown.string() + ": has no heights; give it the columns x, y and z");
  }
  return points;
}

bool is_xyz_file(const std::string& name) {
  if (!has_xyz_extension(name) || !gdal::exists(name)) return false;
  if (GDALDriverH driver = GDALIdentifyDriverEx(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr)) {
    return std::string_view(GDALGetDriverShortName(driver)) == "XYZ";
  }
  // An Esri ASCII grid that GDAL does not recognise must not be taken for rows of points.
  LineReader lines = gdal::lines_of(name, name);
  std::string first;
  while (lines.next(first) && trimmed(first).empty()) continue;
  return !lower_case(trimmed(first)).starts_with("ncols");
}

void read_xyz(const std::string& name, RasterFile& file) {
  std::unordered_set<double> xs, ys;
  double count = 0;
  PointReader survey = open_xyz_points(name, file.path);
  for (PointRow p; survey.next(p); ++count) {
    if (!std::isfinite(p.x + p.y)) {
      throw Error(survey.where() + ": x or y is not finite; correct or delete the row");
    }
    xs.insert(p.x);
    ys.insert(p.y);
    if (std::max(xs.size(), ys.size()) > kMaxGridLines) throw ScatteredPoints(file.path);
  }
  const GridLines x = lines_through(xs, file), y = lines_through(ys, file);
  if (x.count * y.count > kMostCellsPerPoint * count) throw ScatteredPoints(file.path);
  file.columns = static_cast<int>(x.count);
  file.rows = static_cast<int>(y.count);
  check_raster_size({0, 0, file.columns, file.rows}, file.path);

  const size_t size = static_cast<size_t>(file.columns) * file.rows;
  const std::shared_ptr<double> cells = void_cells(file);
  PointReader points = open_xyz_points(name, file.path);
  for (PointRow p; points.next(p);) {
    if (!std::isfinite(p.z)) continue;
    const double column = x.index(p.x), row = y.count - 1 - y.index(p.y);
    if (!(column >= 0 && column < x.count && row >= 0 && row < y.count)) {
      throw Error(points.where() + ": changed while it was read; try again once it is written");
    }
    double& cell = cells.get()[static_cast<size_t>(row * x.count + column)];
    if (!std::isnan(cell) && cell != p.z) {
      throw Error(fmt::format("{}: ({}, {}) has the height {} here and {} above; delete one row",
                              points.where(), p.x, p.y, p.z, cell));
    }
    cell = p.z;
  }
  if (are_scattered(cells.get(), file.columns, size)) throw ScatteredPoints(file.path);
  file.cells = cells;
  file.grid = {{x.first, y.first + (y.count - 1) * y.step}, {x.step, 0}, {0, -y.step}};
  file.bands = 1;
  file.type = GDT_Float64;
  file.block_columns = file.columns;
  file.block_rows = 1;
  file.says_degrees = survey.in_degrees();
}

void check_ascii_grid(const std::string& name, const RasterFile& file) {
  LineReader lines = gdal::lines_of(name, file.path);
  int64_t count = 0;
  for (std::string line; lines.next(line);) {
    // GDAL takes a comma as the decimal mark.
    std::replace(line.begin(), line.end(), ',', '.');
    std::string_view rest = line;
    for (std::string_view word; !(word = take_word(rest)).empty(); ++count) {
      if (parse_number(word) || word == "null") continue;
      const bool is_header = count == 0 && std::isalpha(static_cast<unsigned char>(word[0])) != 0;
      // Some DOS programs end a file with this byte.
      if (is_header || word == "\x1A") break;
      throw Error(fmt::format(
          "{}:{}: {} is not a number; part the heights by blanks, and write a void as the header's "
          "NODATA_value",
          lines.name(), lines.line_number(), excerpt(word)));
    }
  }
  if (count == int64_t{file.columns} * file.rows) return;
  throw Error(fmt::format(
      "{}: has {} heights, but its header declares {} x {}; check that it is whole, and its ncols "
      "and nrows",
      lines.name(), count, file.columns, file.rows));
}

}  // namespace underfoot
