#include "compiler/generate/generated_files.hpp"

#include <cpl_conv.h>
#include <cpl_vsi.h>
#include <fmt/core.h>

#include <array>
#include <fstream>
#include <iterator>
#include <type_traits>

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "compiler/geo/gdal.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/readers/materials.hpp"
#include "format/world/cover.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

constexpr const char* kElevationFile = "elevation.tif";
constexpr const char* kCoverFile = "landcover.tif";
constexpr const char* kRiversFile = "rivers.tif";
constexpr const char* kLayout = "layout.toml";
/// Marks the rasters that may be written over.
constexpr const char* kMakerTag = "TIFFTAG_SOFTWARE";
constexpr const char* kMaker = "underfoot generate";
/// Begins the line of the layout that says how to make its rasters again.
constexpr const char* kRecord = "# The rasters were made by: underfoot generate ";

struct CoverColour {
  world::Ground ground;
  GDALColorEntry colour;
};
constexpr std::array<CoverColour, 9> kColours{{{world::kDirt, {176, 150, 110, 255}},
                                               {world::kGrass, {170, 190, 120, 255}},
                                               {world::kShrub, {135, 165, 100, 255}},
                                               {world::kForest, {85, 135, 85, 255}},
                                               {world::kSand, {225, 210, 160, 255}},
                                               {world::kMud, {120, 100, 70, 255}},
                                               {world::kSnow, {245, 245, 250, 255}},
                                               {world::kRock, {170, 165, 160, 255}},
                                               {world::kWater, {90, 140, 200, 255}}}};

void set_cover_colours(GDALRasterBandH band) {
  const gdal::Handle<GDALDestroyColorTable> table(GDALCreateColorTable(GPI_RGB));
  for (const CoverColour& entry : kColours)
    GDALSetColorEntry(table.get(), entry.ground, &entry.colour);
  GDALSetRasterColorTable(band, table.get());
}

/// A file in GDAL's memory, which lives as long as this.
class MemoryFile {
 public:
  MemoryFile() : name_(fmt::format("/vsimem/underfoot-{}.tif", static_cast<void*>(this))) {}
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { VSIUnlink(name_.c_str()); }

  const std::string& name() const { return name_; }
  void copy_to(ReplacingFile& out) const {
    vsi_l_offset bytes = 0;
    const GByte* data = VSIGetMemFileBuffer(name_.c_str(), &bytes, FALSE);
    out.append(data, bytes);
  }

 private:
  std::string name_;
};

/// Each pixel's centre is a post. `describe` may be null.
template <class T>
void write_geotiff(const Grid<T>& grid, double spacing, void (*describe)(GDALRasterBandH),
                   ReplacingFile& out) {
  constexpr bool kFloat = std::is_same_v<T, float>;
  constexpr GDALDataType kType = kFloat ? GDT_Float32 : GDT_Byte;
  const MemoryFile file;
  gdal::Dataset dataset = gdal::create(
      "GTiff", file.name(), grid.width(), grid.height(), 1, kType,
      {"TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", kFloat ? "PREDICTOR=3" : "PREDICTOR=1"});
  std::array<double, 6> transform{-spacing / 2, spacing, 0, (grid.height() - 0.5) * spacing, 0,
                                  -spacing};
  GDALSetGeoTransform(dataset.get(), transform.data());
  GDALSetMetadataItem(dataset.get(), kMakerTag, kMaker, nullptr);
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  if (describe != nullptr) describe(band);
  // A negative line stride puts the northern row first.
  gdal::check(
      GDALRasterIOEx(band, GF_Write, 0, 0, grid.width(), grid.height(),
                     const_cast<T*>(&grid(0, grid.height() - 1)), grid.width(), grid.height(),
                     kType, 0, -static_cast<GSpacing>(sizeof(T)) * grid.width(), nullptr),
      "a generated raster", "cannot be encoded");
  gdal::finish(std::move(dataset), file.name());
  file.copy_to(out);
}

/// The same for every landscape, so one that differs has been edited.
std::string landscape_layout(const fs::path& folder) {
  Layout layout;
  layout.sources.emplace_back().path = folder / kElevationFile;
  LandCoverSpec& cover = layout.landcover.emplace_back();
  cover.path = folder / kCoverFile;
  for (const CoverColour& entry : kColours) {
    cover.classes[std::to_string(entry.ground)] = builtin_materials()[entry.ground].name;
  }
  layout.rivers.emplace_back().path = folder / kRiversFile;
  return layout_text(layout, folder);
}

void write_layout(const LandscapeOptions& options, const fs::path& folder, Reporter& reporter) {
  const fs::path path = folder / kLayout;
  const std::string record = kRecord + flags_of(options), plain = landscape_layout(folder);
  std::string text = plain;
  if (std::ifstream old{path, std::ios::binary}; old && fs::is_regular_file(path)) {
    text.assign(std::istreambuf_iterator<char>(old), {});
  }
  const size_t start = text.find(kRecord);
  if (start != text.npos) text.replace(start, text.find_first_of("\r\n", start) - start, record);
  const std::string unedited = record + "\n\n" + plain;
  if (text == plain || text == unedited) return replace_file(path, unedited);
  reporter.warn(path.string() + ": has been edited, so it is kept; remove it to get a new one");
  if (start != text.npos) replace_file(fs::canonical(path), text);
}

bool was_generated(const fs::path& raster) {
  try {
    const gdal::Dataset dataset = gdal::open(raster, GDAL_OF_RASTER);
    const char* maker = GDALGetMetadataItem(dataset.get(), kMakerTag, nullptr);
    return maker != nullptr && std::string(maker) == kMaker;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void prepare_landscape_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw Error(Fault::io, fmt::format("{}: cannot be made a folder: {}; name another with -o",
                                       folder.string(), error.message()));
  }
  const ReplacingFile trial(folder / kElevationFile);
  for (const char* name : {kElevationFile, kCoverFile, kRiversFile}) {
    if (!fs::exists(folder / name) || was_generated(folder / name)) continue;
    throw Error(
        fmt::format("{}: was not made by `generate`, and would be lost; move it, or name another "
                    "folder with -o",
                    (folder / name).string()));
  }
}

void write_landscape_rasters(const Landscape& land, const fs::path& folder) {
  prepare_landscape_folder(folder);
  ReplacingFile elevation(folder / kElevationFile), cover(folder / kCoverFile),
      rivers(folder / kRiversFile);
  write_geotiff(
      land.heights, land.spacing, [](GDALRasterBandH band) { GDALSetRasterUnitType(band, "m"); },
      elevation);
  write_geotiff(land.cover, land.spacing, set_cover_colours, cover);
  write_geotiff(land.rivers, land.spacing, nullptr, rivers);
  for (ReplacingFile* file : {&elevation, &cover, &rivers}) file->commit();
}

fs::path write_landscape(const Landscape& land, const LandscapeOptions& options,
                         const fs::path& folder, Reporter& reporter) {
  write_landscape_rasters(land, folder);
  write_layout(options, folder, reporter);
  return folder / kLayout;
}

WrittenDatabase write_endless_world(const EndlessOptions& options, const fs::path& path) {
  const world::Recipe recipe = world::make_recipe(resolved(options));
  return DatabaseWriter(path, world::describe_world(recipe, builtin_materials())).commit();
}

}  // namespace underfoot
