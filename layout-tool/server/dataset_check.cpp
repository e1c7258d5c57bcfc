#include "layout-tool/server/dataset_check.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot::tool {
namespace {

namespace fs = std::filesystem;

constexpr int kMostDepth = 8;

/// Drivers that read their own file, and those beside it of the same name.
constexpr std::array kPlainDrivers{
    "GTiff", "HFA",       "AAIGrid",     "GRASSASCIIGrid", "SRTMHGT", "USGSDEM", "DTED",
    "EHdr",  "XYZ",       "BT",          "GSAG",           "GSBG",    "GS7BG",   "PNG",
    "BMP",   "JPEG",      "JP2OpenJPEG", "ESRI Shapefile", "GPKG",    "GeoJSON", "FlatGeobuf",
    "CSV",   "GeoJSONSeq"};

template <class Words>
bool is_one_of(const std::string& word, const Words& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string extension_of(const fs::path& path) {
  return lower_case(path.extension().string());
}

/// Empty if GDAL does not know the file.
std::string driver_of(const std::string& name) {
  GDALDriverH driver = GDALIdentifyDriver(name.c_str(), nullptr);
  return driver != nullptr ? GDALGetDriverShortName(driver) : "";
}

/// Calls `visit` with each element and attribute, and its name in lower case.
template <class Visit>
void walk(const CPLXMLNode* root, const Visit& visit) {
  for (std::vector<const CPLXMLNode*> waiting{root}; !waiting.empty();) {
    const CPLXMLNode* node = waiting.back();
    waiting.pop_back();
    if (node == nullptr) continue;
    if (node->eType == CXT_Element || node->eType == CXT_Attribute) {
      visit(node, lower_case(node->pszValue));
    }
    waiting.insert(waiting.end(), {node->psNext, node->psChild});
  }
}

/// The file that a node names, in a VRT that lies in `folder`.
fs::path named_file(const CPLXMLNode* node, const fs::path& folder) {
  const fs::path name = CPLGetXMLValue(node, "", "");
  const bool relative = std::atoi(CPLGetXMLValue(node, "relativeToVRT", "0")) != 0;
  return (relative ? folder : fs::current_path()) / name;
}

bool names_a_file(const std::string& node_name) {
  return node_name == "sourcefilename" || node_name == "sourcedataset";
}

}  // namespace

std::vector<fs::path> tiles_of_mosaic(const fs::path& path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return {};
  gdal::start();
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  const fs::path folder = fs::canonical(path, missing).parent_path();
  std::vector<fs::path> tiles;
  walk(tree.get(), [&](const CPLXMLNode* node, const std::string& name) {
    if (names_a_file(name)) tiles.push_back(named_file(node, folder));
  });
  return tiles;
}

void refuse_input(const fs::path& input, const std::string& cause) {
  throw Error(Fault::permission,
              input.string() + ": " + cause +
                  "; name it in the layout's file and start `underfoot layout` again");
}

void refuse_reference(const fs::path& input, const fs::path& other) {
  refuse_input(input, "refers to " + other.string() + ", beyond the layout's folder");
}

void DatasetCheck::check(const fs::path& input) {
  gdal::start();
  input_ = input;
  for (const fs::path& tile : expand_tiles(input)) check_file(tile, 0);
}

void DatasetCheck::check_file(const fs::path& path, int depth) {
  if (!fence_.holds(path)) refuse_reference(input_, path);
  if (!seen_.insert(path).second) return;
  if (depth > kMostDepth) refuse("leads through too many files");
  std::error_code missing;
  if (!fs::exists(path, missing)) {
    // It may be a member of an archive. If it is nothing, opening it says so.
    fs::path holder = path;
    while (holder.has_relative_path() && !fs::exists(holder, missing)) {
      holder = holder.parent_path();
    }
    if (fs::is_regular_file(holder, missing)) check_file(holder, depth);
    return;
  }
  if (!fs::is_regular_file(path, missing)) refuse("is not an ordinary file");
  check_sidecars(path, depth);
  if (gdal::is_archive(path)) {
    const std::string root = gdal::archive_root(path) + "/";
    const CPLStringList members(VSIReadDirRecursive(root.c_str()));
    for (int k = 0; k < members.size(); ++k) {
      if (!std::string_view(members[k]).ends_with('/')) check_contents(root + members[k], true, 0);
    }
    if (is_one_of(driver_of(path), std::array{"", "ESRI Shapefile"})) return;
  }
  if (extension_of(path) == ".gz") check_contents("/vsigzip/" + path.string(), true, depth);
  check_contents(path, false, depth);
}

void DatasetCheck::check_sidecars(const fs::path& path, int depth) {
  const auto [place, is_new] = listings_.try_emplace(path.parent_path());
  std::error_code unreadable;
  if (is_new) {
    for (const auto& entry : fs::directory_iterator(path.parent_path(), unreadable)) {
      place->second.emplace(lower_case(entry.path().filename().string()), entry.path());
    }
  }
  const std::string stem = lower_case(path.stem().string()) + ".";
  for (auto at = place->second.lower_bound(stem);
       at != place->second.end() && at->first.starts_with(stem); ++at) {
    const fs::path& sidecar = at->second;
    const std::string extension = extension_of(sidecar);
    if (is_one_of(extension, std::array{".toml", ".ufdb"})) continue;
    if (!fence_.holds(sidecar)) refuse_reference(input_, sidecar);
    // These are opened as rasters, of any format.
    if (is_one_of(extension, std::array{".ovr", ".msk", ".aux", ".rrd"})) {
      check_file(sidecar, depth + 1);
    }
  }
}

void DatasetCheck::check_contents(const std::string& name, bool packed, int depth) {
  const std::string driver = driver_of(name);
  if (driver.empty()) return;
  if (driver == "VRT" && !packed) {
    check_mosaic(name, depth);
  } else if (!is_one_of(driver, kPlainDrivers)) {
    refuse("the format " + driver + " can refer to other files, so the page cannot add it");
  }
  // An overview or a spill file may be named inside the file.
  const gdal::Dataset dataset(GDALOpenEx(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  if (!dataset) return;
  if (const char* overview = GDALGetMetadataItem(dataset.get(), "OVERVIEW_FILE", "OVERVIEWS")) {
    refuse(std::string("keeps its overviews in ") + overview);
  }
  if (packed || driver == "VRT") return;
  const CPLStringList files(GDALGetFileList(dataset.get()));
  for (int k = 0; k < files.size(); ++k) {
    if (!fence_.holds(files[k])) refuse_reference(input_, files[k]);
  }
}

void DatasetCheck::check_mosaic(const fs::path& path, int depth) {
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  if (!tree) refuse("is a VRT that cannot be read");
  const fs::path folder = fs::canonical(path).parent_path();
  walk(tree.get(), [&](const CPLXMLNode* node, const std::string& name) {
    const std::string value = CPLGetXMLValue(node, "", "");
    if ((name == "subclass" && value != "VRTSourcedRasterBand") || name == "openoptions") {
      refuse("is a VRT that does more than join tiles");
    }
    if (!names_a_file(name)) return;
    // Anything else may be a URL, a connection or a VRT of its own.
    if (value.find_first_of(":<\\") != std::string::npos || value.starts_with("/vsi")) {
      refuse_reference(input_, value);
    }
    check_file(named_file(node, folder), depth + 1);
  });
}

}  // namespace underfoot::tool
