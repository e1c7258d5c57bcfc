#include "compiler/readers/raster/raw_heights.hpp"

#include <cpl_vsi.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/readers/raster/height_grid.hpp"
#include "compiler/readers/raster/sidecars.hpp"

namespace underfoot {
namespace {

/// Ground that is read in the wrong byte order is noise, and at least this many times rougher.
constexpr double kRougherIfSwapped = 4;

/// The steps between neighbours in a row, as a share of the range of the values.
class Roughness {
 public:
  void add(double before, double value) {
    steps_ += std::abs(value - before);
    range_.widen(before);
    range_.widen(value);
  }
  double value() const { return steps_ == 0 ? 0 : steps_ / (range_.high - range_.low); }

 private:
  double steps_ = 0;
  Interval range_;
};

void settle_raw_shape(const SourceSpec& spec, uint64_t bytes, RasterFile& file) {
  const auto side = static_cast<int>(std::lround(std::sqrt(static_cast<double>(bytes) / 2)));
  const auto [columns, rows] = spec.pixels.value_or(std::array{side, side});
  if (bytes == 0 || uint64_t{2} * columns * rows != bytes) {
    throw Error(fmt::format(
        "{}: has {} bytes, which is not {} of 16 bits; check that it is whole, and set pixels = "
        "[columns, rows] (--pixels W,H)",
        file.path.string(), bytes,
        spec.pixels ? fmt::format("{} x {} heights", columns, rows) : "a square of heights"));
  }
  file.columns = file.block_columns = columns;
  file.rows = rows;
  file.block_rows = 1;
  check_raster_size({0, 0, columns, rows}, file.path);
}

}  // namespace

bool is_raw_height_map(const std::filesystem::path& path) {
  const std::filesystem::path name = plain_name(gdal::unpacked_name(path));
  const std::string extension = lower_case(name.extension().string());
  if (extension != ".r16" && extension != ".raw") return false;
  return std::ranges::none_of(std::array{".hdr", ".HDR", ".aux", ".AUX"}, [&](const char* ending) {
    return gdal::exists(name.string() + ending) ||
           gdal::exists(std::filesystem::path(name).replace_extension(ending));
  });
}

RasterFile read_raw_height_map(const std::filesystem::path& path, const SourceSpec& spec) {
  RasterFile file;
  file.path = path;
  file.bands = 1;
  file.type = GDT_UInt16;
  file.white = UINT16_MAX;
  file.is_raw = true;
  gdal::start();
  CPLErrorReset();
  VSILFILE* opened = VSIFOpenExL(gdal::unpacked_name(path).c_str(), "rb", TRUE);
  if (opened == nullptr) gdal::fail(path, "cannot be read", "check the path");
  const std::shared_ptr<VSILFILE> stream(opened, VSIFCloseL);
  settle_raw_shape(spec, VSIFSeekL(opened, 0, SEEK_END) == 0 ? VSIFTellL(opened) : 0, file);
  VSIRewindL(opened);

  const std::shared_ptr<double> cells = void_cells(file);
  const size_t high_byte = spec.byte_order == "big" ? 0 : 1;
  std::vector<std::array<uint8_t, 2>> row(file.columns);
  const auto value = [&](size_t i, size_t high) { return row[i][high] * 256.0 + row[i][1 - high]; };
  Roughness as_read, swapped;
  double* out = cells.get();
  for (int j = 0; j < file.rows; ++j) {
    if (VSIFReadL(row.data(), 2, row.size(), opened) != row.size())
      gdal::fail(path, "its pixels cannot be read", "check that it is whole");
    for (size_t i = 0; i < row.size(); ++i) {
      *out++ = value(i, high_byte);
      if (i == 0) continue;
      as_read.add(value(i - 1, high_byte), value(i, high_byte));
      swapped.add(value(i - 1, 1 - high_byte), value(i, 1 - high_byte));
    }
  }
  if (!spec.byte_order && as_read.value() > kRougherIfSwapped * swapped.value()) {
    throw Error(path.string() +
                ": is far smoother with the two bytes of each height exchanged; set byte_order = "
                "\"big\" (--byte-order), or \"little\" if it is that rough");
  }
  file.cells = cells;
  return file;
}

}  // namespace underfoot
