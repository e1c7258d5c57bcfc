#include "compiler/geo/decoded_text.hpp"

#include <cpl_vsi.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "base/error.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/geo/features.hpp"
#include "compiler/geo/scratch_file.hpp"

namespace underfoot::gdal {
namespace {

constexpr const char* kPrefix = "/vsidecoded/";

/// UTF-8, with no byte order mark, empty line or indent. Throws Error.
FILE* plain_copy(const std::string& name) {
  LineReader lines = lines_of(name, name);
  const auto refuse = [&] {
    const int code = errno;
    VSIStatBufL status{};
    refuse_scratch_file(name, code, VSIStatL(name.c_str(), &status) == 0 ? status.st_size : 0);
  };
  const Descriptor scratch = os::open_scratch_file();
  std::unique_ptr<FILE, int (*)(FILE*)> copy(
      scratch ? ::fdopen(::fcntl(scratch.get(), F_DUPFD_CLOEXEC, 0), "w+") : nullptr, std::fclose);
  if (!copy) refuse();
  for (std::string line; lines.next(line);) {
    const std::string_view text = trimmed(line);
    if (text.empty()) continue;
    if (std::fwrite(text.data(), 1, text.size(), copy.get()) != text.size() ||
        std::fputc('\n', copy.get()) == EOF) {
      refuse();
    }
  }
  if (std::fseek(copy.get(), 0, SEEK_SET) != 0) refuse();
  return copy.release();
}

/// Its first five letters, in lower case. Empty for a file that is not text.
std::string start_of(const std::string& name) {
  const CPLErrorStateBackuper earlier_error;
  try {
    LineReader lines = lines_of(name, name);
    std::string first;
    while (lines.next(first) && trimmed(first).empty()) continue;
    return lower_case(trimmed(first).substr(0, 5));
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

void install_decoding() {
  VSIFilesystemPluginCallbacksStruct* calls = VSIAllocFilesystemPluginCallbacksStruct();
  calls->stat = [](void*, const char* name, VSIStatBufL* status, int flags) {
    return VSIStatExL(name, status, flags);
  };
  calls->open = [](void*, const char* name, const char* access) -> void* {
    if (access[0] != 'r' || !exists(name)) return nullptr;
    try {
      return plain_copy(name);
    } catch (const std::exception& error) {
      CPLError(CE_Failure, CPLE_OpenFailed, "%s", error.what());
      return nullptr;
    }
  };
  calls->tell = [](void* file) -> vsi_l_offset { return ::ftello(static_cast<FILE*>(file)); };
  calls->seek = [](void* file, vsi_l_offset offset, int whence) {
    return ::fseeko(static_cast<FILE*>(file), static_cast<off_t>(offset), whence);
  };
  calls->read = [](void* file, void* out, size_t size, size_t count) {
    return std::fread(out, size, count, static_cast<FILE*>(file));
  };
  calls->eof = [](void* file) { return std::feof(static_cast<FILE*>(file)); };
  calls->close = [](void* file) { return std::fclose(static_cast<FILE*>(file)); };
  VSIInstallPluginHandler(kPrefix, calls);
  VSIFreeFilesystemPluginCallbacksStruct(calls);
}

bool is_ascii_grid(const std::string& name) {
  return start_of(name) == "ncols";
}

Dataset open_decoded(const std::string& name, unsigned kinds) {
  const bool is_grid = (kinds & GDAL_OF_RASTER) != 0 && is_ascii_grid(name);
  if (!is_grid && ((kinds & GDAL_OF_VECTOR) == 0 || !start_of(name).starts_with('{')))
    return nullptr;
  const std::array<const char*, 2> only_driver{is_grid ? "AAIGrid" : "GeoJSON"};
  const std::array<const char*, 2> options{kKeepFeatureText};
  CPLErrorReset();
  Dataset dataset(
      GDALOpenEx((kPrefix + name).c_str(), kinds, only_driver.data(), options.data(), nullptr));
  if (dataset) GDALSetDescription(dataset.get(), name.c_str());
  return dataset;
}

}  // namespace underfoot::gdal
