#include "compiler/geo/offline.hpp"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_vsi_virtual.h>
#include <gdal_priv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <string_view>

namespace underfoot::gdal {
namespace {

/// A VRT can name a remote file too, so the handlers themselves are replaced.
void close_remote_file_systems() {
  constexpr std::array kLocal{"/vsimem/", "/vsizip/",     "/vsigzip/",   "/vsitar/",   "/vsi7z/",
                              "/vsirar/", "/vsisubfile/", "/vsisparse/", "/vsicached?"};
  // GDAL keeps a pointer to each prefix, and forgets the handlers that are replaced.
  static auto& replaced = *new std::deque<std::pair<std::string, VSIFilesystemHandler*>>;
  CPLStringList prefixes(VSIGetFileSystemsPrefixes());
  prefixes.AddString("/vsicurl?");
  for (int i = 0; i < prefixes.size(); ++i) {
    const std::string prefix = prefixes[i];
    if (std::count(kLocal.begin(), kLocal.end(), prefix) > 0) continue;
    replaced.emplace_back(prefix, VSIFileManager::GetHandler(prefix.c_str()));
    VSIFilesystemPluginCallbacksStruct* callbacks = VSIAllocFilesystemPluginCallbacksStruct();
    callbacks->stat = [](void*, const char*, VSIStatBufL*, int) { return -1; };
    callbacks->open = [](void*, const char* name, const char*) -> void* {
      CPLError(CE_Failure, CPLE_OpenFailed, "%s: %s", name, kOffline);
      return nullptr;
    };
    VSIInstallPluginHandler(replaced.back().first.c_str(), callbacks);
    VSIFreeFilesystemPluginCallbacksStruct(callbacks);
  }
}

/// The netCDF library has a web client of its own.
void close_remote_netcdf() {
  GDALDriver* driver = GetGDALDriverManager()->GetDriverByName("netCDF");
  if (driver == nullptr || driver->pfnOpen == nullptr) return;
  static const auto kOpen = driver->pfnOpen;
  driver->pfnOpen = [](GDALOpenInfo* info) -> GDALDataset* {
    const bool remote = std::string_view(info->pszFilename).find("://") != std::string_view::npos;
    return remote ? nullptr : kOpen(info);
  };
}

}  // namespace

void stay_offline() {
  close_remote_file_systems();
  close_remote_netcdf();
  OSRSetPROJEnableNetwork(FALSE);
  CPLHTTPSetFetchCallback(
      [](const char*, CSLConstList, GDALProgressFunc, void*, CPLHTTPFetchWriteFunc, void*, void*) {
        auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
        result->nStatus = 1;
        result->pszErrBuf = CPLStrdup(kOffline);
        return result;
      },
      nullptr);
  // These make their own connections.
  for (const char* name : {"HTTP", "WMS", "WMTS", "WCS", "OGCAPI", "PostGISRaster", "PostgreSQL",
                           "MySQL", "MSSQLSpatial", "ODBC", "OGR_OGDI", "MongoDBv3", "DODS"}) {
    if (GDALDriverH driver = GDALGetDriverByName(name)) {
      GDALDeregisterDriver(driver);
      GDALDestroyDriver(driver);
    }
  }
}

}  // namespace underfoot::gdal
