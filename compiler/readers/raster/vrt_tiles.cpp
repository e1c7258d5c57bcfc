#include "compiler/readers/raster/vrt_tiles.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>

#include <algorithm>

#include "compiler/geo/hull.hpp"
#include "compiler/readers/raster/mosaic.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

/// In pixels: VRTs round the places of their tiles.
constexpr double kVrtRounding = 1e-3;

std::vector<CPLXMLNode*> elements_of(CPLXMLNode* parent, std::string_view ending) {
  std::vector<CPLXMLNode*> found;
  for (CPLXMLNode* node = parent != nullptr ? parent->psChild : nullptr; node != nullptr;
       node = node->psNext) {
    if (node->eType == CXT_Element && std::string_view(node->pszValue).ends_with(ending))
      found.push_back(node);
  }
  return found;
}

std::string text_in(const CPLXMLNode* node, const char* path, const char* usual = "") {
  return CPLGetXMLValue(node, path, usual);
}

double number_in(const CPLXMLNode* node, const char* path, double usual) {
  const char* text = CPLGetXMLValue(node, path, nullptr);
  return text != nullptr ? CPLAtof(text) : usual;
}

void remove_element(CPLXMLNode* parent, const char* name) {
  CPLXMLNode* node = CPLGetXMLNode(parent, name);
  if (node != nullptr && CPLRemoveXMLChild(parent, node) != 0) CPLDestroyXMLNode(node);
}

Box rect_in(CPLXMLNode* source, const char* name, const Box& usual) {
  const CPLXMLNode* rect = CPLGetXMLNode(source, name);
  if (rect == nullptr) return usual;
  const double x = number_in(rect, "xOff", 0), y = number_in(rect, "yOff", 0);
  return {x, y, x + number_in(rect, "xSize", 0), y + number_in(rect, "ySize", 0)};
}

/// What one band of a file has data for, in pixels from the outer corner of its first.
struct VrtPart {
  Box whole;
  std::vector<Box> tiles;
  std::string definition{}, folder{};  ///< Empty unless it has to be read by another definition.
};

class VrtWalk {
 public:
  /// A file that cannot be opened has no tiles. It is reported when its pixels are read.
  VrtPart part_of(const std::string& name, int band) {
    GDALDriverH driver = GDALIdentifyDriver(name.c_str(), nullptr);
    if (driver != nullptr && std::string_view(GDALGetDriverShortName(driver)) == "VRT")
      return part_of_vrt(name, band);
    const gdal::Dataset file(GDALOpenEx(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
    if (!file) return {};
    const Box whole{0, 0, 1.0 * GDALGetRasterXSize(file.get()),
                    1.0 * GDALGetRasterYSize(file.get())};
    return {whole, {whole}};
  }

 private:
  VrtPart part_of_vrt(const std::string& name, int wanted) {
    std::error_code not_on_disk;
    const fs::path real = fs::canonical(name, not_on_disk);
    const fs::path path = not_on_disk ? fs::path(name) : real;
    const CPLXMLTreeCloser tree(name.starts_with('<') ? CPLParseXMLString(name.c_str())
                                                      : CPLParseXMLFile(name.c_str()));
    CPLXMLNode* root = CPLGetXMLNode(tree.get(), "=VRTDataset");
    if (root == nullptr || !entered_.insert(path).second) return {};
    VrtPart part{{0, 0, number_in(root, "rasterXSize", 0), number_in(root, "rasterYSize", 0)}, {}};
    const std::vector<CPLXMLNode*> bands = elements_of(root, "VRTRasterBand");
    const bool has_mask = CPLGetXMLNode(root, "MaskBand") != nullptr ||
                          (!bands.empty() && text_in(bands.back(), "ColorInterp") == "Alpha");
    bool changed = false;
    for (int number = 1; CPLXMLNode * band : bands) {
      const std::string kind = text_in(band, "subClass", "VRTSourcedRasterBand");
      std::vector<Box> tiles;
      if (kind == "VRTSourcedRasterBand") {
        for (CPLXMLNode* source : elements_of(band, "Source"))
          changed |= add_source(source, path.parent_path(), tiles);
      }
      const bool starts_at_zero = !has_mask && CPLGetXMLNode(band, "NoDataValue") == nullptr;
      if (kind == "VRTSourcedRasterBand" &&
          (starts_at_zero || number_in(band, "HideNoDataValue", 0) != 0)) {
        start_as_void(band);
        changed = true;
      } else if (kind == "VRTWarpedRasterBand" && starts_at_zero) {
        start_as_void(band);
        warp_onto_void(CPLGetXMLNode(root, "GDALWarpOptions"));
        changed = true;
      }
      if (number++ == wanted) part.tiles = std::move(tiles);
    }
    if (part.tiles.empty()) part.tiles = {part.whole};
    if (changed) {
      const gdal::Handle<VSIFree> text(CPLSerializeXMLTree(root));
      part.definition = static_cast<const char*>(text.get());
      part.folder = name.starts_with('<') ? "" : path.parent_path();
    }
    entered_.erase(path);
    return part;
  }

  static void start_as_void(CPLXMLNode* band) {
    if (text_in(band, "dataType") != "Float32") CPLSetXMLValue(band, "#dataType", "Float64");
    CPLSetXMLValue(band, "NoDataValue", "nan");
    remove_element(band, "HideNoDataValue");
  }

  static void warp_onto_void(CPLXMLNode* options) {
    if (options == nullptr) return;
    CPLSetXMLValue(options, "WorkingDataType", "Float64");
    // Of two options with one name, the later counts.
    CPLXMLNode* start = CPLCreateXMLNode(options, CXT_Element, "Option");
    CPLAddXMLAttributeAndValue(start, "name", "INIT_DEST");
    CPLCreateXMLNode(start, CXT_Text, "NO_DATA");
    for (CPLXMLNode* band : elements_of(CPLGetXMLNode(options, "BandList"), "BandMapping"))
      CPLSetXMLValue(band, "DstNoDataReal", "nan");
  }

  /// Appends what `source` covers. Returns whether it had to be changed.
  bool add_source(CPLXMLNode* source, const fs::path& folder, std::vector<Box>& tiles) {
    std::string name = text_in(source, "SourceFilename");
    if (number_in(source, "SourceFilename.relativeToVRT", 0) != 0) name = folder / name;
    const VrtPart inner = part_of(name, std::atoi(text_in(source, "SourceBand", "1").c_str()));
    const Box from = rect_in(source, "SrcRect", inner.whole), to = rect_in(source, "DstRect", from);
    if (inner.tiles.empty()) tiles.push_back(to);
    const auto moved = [&](double x, double y) {
      return Point{to.xmin + (x - from.xmin) * to.width() / from.width(),
                   to.ymin + (y - from.ymin) * to.height() / from.height()};
    };
    for (const Box& tile : inner.tiles) {
      if (!overlap(tile, from)) continue;
      const Box part = overlap_of(tile, from);
      const Point low = moved(part.xmin, part.ymin), high = moved(part.xmax, part.ymax);
      tiles.push_back({low.x, low.y, high.x, high.y});
    }
    if (inner.definition.empty()) return false;
    remove_element(source, "SourceFilename");
    remove_element(source, "SourceProperties");
    remove_element(source, "OpenOptions");
    CPLSetXMLValue(source, "SourceFilename", inner.definition.c_str());
    CPLSetXMLValue(source, "OpenOptions.OOI.#key", "ROOT_PATH");
    CPLSetXMLValue(source, "OpenOptions.OOI", inner.folder.c_str());
    // Only a complex source lets the tiles under it show through its voids.
    if (std::string_view(source->pszValue) == "SimpleSource") {
      CPLFree(source->pszValue);
      source->pszValue = CPLStrdup("ComplexSource");
    }
    if (CPLGetXMLNode(source, "NODATA") == nullptr) CPLSetXMLValue(source, "NODATA", "nan");
    return true;
  }

  std::set<fs::path> entered_;  ///< A VRT may name itself.
};

}  // namespace

void find_vrt_tiles(const std::string& name, RasterFile& file) {
  VrtPart part = VrtWalk().part_of(name, file.band);
  for (const Box& tile : part.tiles) {
    // A pixel counts if the tile has any part of it.
    const Box centres{tile.xmin - 1, tile.ymin - 1, tile.xmax, tile.ymax};
    const CellRect pixels =
        pixels_around(centres, -kVrtRounding).clipped({0, 0, file.columns, file.rows});
    if (!pixels.empty()) file.tiles.push_back(pixels);
  }
  file.definition = std::move(part.definition);
  file.definition_folder = std::move(part.folder);
}

}  // namespace underfoot
