// The way into GDAL's C API: it is started here, prints nothing, stays off the network, and its
// failures become Error.
#pragma once

#include <gdal.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace underfoot::gdal {

/// Owns a GDAL handle that `Release` frees.
template <auto Release>
struct Releaser {
  void operator()(void* handle) const { Release(handle); }
};
template <auto Release>
using Handle = std::unique_ptr<void, Releaser<Release>>;

/// Used by one thread at a time.
using Dataset = Handle<GDALClose>;

/// Call before any other use of GDAL, from any thread. The functions below do so themselves.
void start();

/// Throws Error: "`name`: `what`: GDAL's last message on this thread; `way_out`".
[[noreturn]] void fail(const std::string& name, const std::string& what,
                       const std::string& way_out = "");
/// Calls fail() unless `result` is CE_None.
void check(CPLErr result, const std::string& name, const std::string& what);

/// Opens a local file to read, also a .gz or in an archive. `kinds` is GDAL_OF_RASTER,
/// GDAL_OF_VECTOR or both. Throws Error.
Dataset open(const std::filesystem::path& path, unsigned kinds);

/// A new raster. `options` are the driver's, such as "TILED=YES". The driver "MEM" takes no path.
Dataset create(const std::string& driver, const std::filesystem::path& path, int columns, int rows,
               int bands, GDALDataType type, const std::vector<std::string>& options = {});
/// Closes a dataset that was written, and throws Error if the last of it could not be.
void finish(Dataset dataset, const std::filesystem::path& path);
/// Writes a whole raster in a format that create() cannot make, such as PNG.
void write_copy(const std::string& driver, const std::filesystem::path& path, GDALDatasetH from,
                const std::vector<std::string>& options = {});

/// Strings as the null-ended array that GDAL takes. It points into `strings`.
std::vector<char*> string_list(const std::vector<std::string>& strings);

}  // namespace underfoot::gdal
