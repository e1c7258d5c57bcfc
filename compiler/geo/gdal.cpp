#include "compiler/geo/gdal.hpp"

#include <cpl_conv.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/text/strings.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/geo/features.hpp"
#include "compiler/geo/offline.hpp"

namespace underfoot::gdal {
namespace {

namespace fs = std::filesystem;

constexpr GIntBig kCacheBytes = GIntBig{128} << 20;

GDALDriverH driver_named(const std::string& name) {
  start();
  GDALDriverH driver = GDALGetDriverByName(name.c_str());
  if (driver == nullptr) throw Error("this GDAL has no " + name + " driver; install a full one");
  CPLErrorReset();
  return driver;
}

Dataset try_open(const std::string& name, unsigned kinds) {
  const std::array<const char*, 2> options{kinds == GDAL_OF_VECTOR ? kKeepFeatureText : nullptr};
  return Dataset(GDALOpenEx(name.c_str(), kinds | GDAL_OF_READONLY | GDAL_OF_VERBOSE_ERROR, nullptr,
                            options.data(), nullptr));
}

/// Opens the only dataset in an archive that has others beside it, such as a .prj or a licence.
Dataset open_in_archive(const fs::path& archive, unsigned kinds) {
  // Only vector drivers may see the archive itself: a raster's header beside it would have its
  // packed bytes taken for pixels.
  Dataset only =
      (kinds & GDAL_OF_VECTOR) != 0 ? try_open(fs::absolute(archive), GDAL_OF_VECTOR) : nullptr;
  if (only) return only;
  fs::path first;
  for (const std::string& name : archive_members(archive)) {
    Dataset dataset = try_open(unpacked_name(archive / name), kinds);
    if (!dataset) continue;
    if (only) {
      const fs::path one = archive.filename() / first;
      const fs::path all = one.parent_path() / ("*" + first.extension().string());
      throw Error(archive.string() + ": holds both " + first.string() + " and " + name +
                  "; name one, as in \"" + one.string() + "\", or tiles, as in \"" + all.string() +
                  "\"");
    }
    only = std::move(dataset);
    first = name;
  }
  return only;
}

bool is_las_file(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".las" || extension == ".laz";
}

/// Says what a file is that GDAL could not open as a raster, if it is a usual mistake.
void refuse_other_kinds(const fs::path& path) {
  const std::string name = lower_case(path.string());
  const auto refuse = [&](const std::string& cause) { throw Error(path.string() + ": " + cause); };
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    refuse("is a folder; name its tiles by a pattern, as in \"" + (path / "*.tif").string() + "\"");
  }
  if (is_las_file(path)) refuse("is a point cloud, and no raster; list it as a source");
  if (is_archive(path) ? std::ranges::any_of(archive_members(path), is_las_file)
                       : name.ends_with(".gz") && is_las_file(path.stem())) {
    refuse("holds LAS or LAZ, which is not read while it is packed; unpack it first");
  }
  for (const char* ending : {".7z", ".rar", ".bz2", ".xz", ".zst"}) {
    if (name.ends_with(ending))
      refuse("is an archive other than .zip, .tar or .gz; unpack it first");
  }
  const CPLErrorStateBackuper raster_error;
  if (GDALIdentifyDriverEx(unpacked_name(path).c_str(), GDAL_OF_VECTOR, nullptr, nullptr) !=
          nullptr &&
      try_open(unpacked_name(path), GDAL_OF_VECTOR)) {
    refuse(
        "holds points, lines or polygons, not a grid of heights; list it as [[landcover]] or "
        "[[river]] beside a source (--landcover, --river), or as a path for `drive`");
  }
}

}  // namespace

void start() {
  static std::once_flag once;
  std::call_once(once, [] {
    CPLSetErrorHandler(CPLQuietErrorHandler);
    if (CPLGetConfigOption("GDAL_CACHEMAX", nullptr) == nullptr) GDALSetCacheMax64(kCacheBytes);
    // Text grids would otherwise pass through floats, or be cut to integers.
    CPLSetConfigOption("AAIGRID_DATATYPE", "Float64");
    // Each thread opens a VRT for itself, and must not share the tiles with another.
    CPLSetConfigOption("VRT_SHARED_SOURCE", "0");
    CPLSetConfigOption("GTIFF_REPORT_COMPD_CS", "YES");
    CPLSetConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
    GDALAllRegister();
    stay_offline();
  });
}

void fail(const std::string& name, const std::string& what, const std::string& way_out) {
  std::string cause(trimmed(CPLGetLastErrorMsg()));
  std::replace(cause.begin(), cause.end(), '\n', ' ');
  if (cause.ends_with('.')) cause.pop_back();
  throw Error(Fault::io, name + ": " + what + (cause.empty() ? "" : ": " + cause) +
                             (way_out.empty() ? "" : "; " + way_out));
}

void check(CPLErr result, const std::string& name, const std::string& what) {
  if (result != CE_None) fail(name, what);
}

Dataset open(const fs::path& path, unsigned kinds) {
  start();
  const fs::path file = holder_of(path);
  if (!os::can_read(file)) {
    const std::string cause = errno_text(errno);
    const bool remote =
        path.string().find("://") != std::string::npos || path.string().starts_with("/vsi");
    throw Error(Fault::io, path.string() + ": " + (remote ? kOffline : cause + "; check the path"));
  }
  const std::string extension = lower_case(path.extension().string());
  const bool archive = is_archive(path);
  CPLErrorReset();
  Dataset dataset = archive ? open_in_archive(path, kinds) : try_open(unpacked_name(path), kinds);
  if (!dataset && !archive && extension == ".gz") dataset = try_open(fs::absolute(path), kinds);
  if (!dataset) {
    if (kinds == GDAL_OF_RASTER) refuse_other_kinds(path);
    fail(path.string(), kinds == GDAL_OF_RASTER ? "cannot be read as a raster" : "cannot be read",
         std::string(extension == ".asc"
                         ? "check its header"
                         : "check that it is whole, and that gdalinfo or ogrinfo opens it") +
             "; if it is text, save it as UTF-8 with no byte order mark");
  }
  CPLErrorReset();
  return dataset;
}

Dataset create(const std::string& driver, const fs::path& path, int columns, int rows, int bands,
               GDALDataType type, const std::vector<std::string>& options) {
  Dataset dataset(GDALCreate(driver_named(driver), path.c_str(), columns, rows, bands, type,
                             string_list(options).data()));
  if (!dataset) fail(path.string(), "cannot be created", "check its folder");
  return dataset;
}

void finish(Dataset dataset, const fs::path& path) {
  CPLErrorReset();
  dataset.reset();
  if (CPLGetLastErrorType() >= CE_Failure) {
    fail(path.string(), "cannot be written", "check the free space");
  }
}

void write_copy(const std::string& driver, const fs::path& path, GDALDatasetH from,
                const std::vector<std::string>& options) {
  Dataset copy(GDALCreateCopy(driver_named(driver), path.c_str(), from, FALSE,
                              string_list(options).data(), nullptr, nullptr));
  if (!copy) fail(path.string(), "cannot be written", "check its folder and the free space");
  finish(std::move(copy), path);
}

std::vector<char*> string_list(const std::vector<std::string>& strings) {
  std::vector<char*> list;
  list.reserve(strings.size() + 1);
  for (const std::string& text : strings) list.push_back(const_cast<char*>(text.c_str()));
  list.push_back(nullptr);
  return list;
}

}  // namespace underfoot::gdal
