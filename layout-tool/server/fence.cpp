#include "layout-tool/server/fence.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/raster/raster_file.hpp"
#include "compiler/readers/read_guard.hpp"
#include "layout-tool/server/dataset_check.hpp"

namespace underfoot::tool {
namespace {

namespace fs = std::filesystem;

/// Calls `visit` with each source, land cover and river, and whether GDAL reads any part of it.
template <class Visit>
void for_each_input(const Layout& layout, const Visit& visit) {
  for (const SourceSpec& spec : layout.sources) {
    // A cloud has the sidecars of a raster.
    const std::string& kind = kind_of(spec).name;
    if (!spec.course) visit(spec, kind == "raster" || kind == "cloud");
  }
  for (const LandCoverSpec& spec : layout.landcover) visit(spec, true);
  for (const RiverSpec& spec : layout.rivers) visit(spec, true);
}

/// A PROJ string, and WKT, can name grids and other files.
bool may_name_files(const std::string& crs) {
  constexpr std::array kWords{"grids", "init", "file", "proj4", "proj-based", "model", "\\", "{"};
  const std::string text = lower_case(crs);
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  return std::any_of(kWords.begin(), kWords.end(), has);
}

/// Another program follows an OpenFlight file's external references, where no guard sees them.
void refuse_external_references(const fs::path& path) {
  constexpr int kExternalReference = 63, kRecordHead = 4;
  const std::string bytes = InputFile(path).read_from(0);
  const auto word_at = [&](size_t at) {
    return static_cast<uint8_t>(bytes[at]) << 8 | static_cast<uint8_t>(bytes[at + 1]);
  };
  for (size_t at = 0; at + kRecordHead <= bytes.size();
       at += std::max(word_at(at + 2), kRecordHead)) {
    if (word_at(at) == kExternalReference) refuse_input(path, "has external references");
  }
}

}  // namespace

void Fence::trust(const Layout& layout) {
  named_crs_.insert(layout.crs.value_or(""));
  for_each_input(layout, [this](const auto& spec, bool /*by_gdal*/) {
    named_.insert(spec.path);
    named_crs_.insert(spec.crs.value_or(""));
  });
}

bool Fence::holds(const fs::path& path) const {
  // The system cannot resolve "missing/../link", and its plain form may be a link.
  std::error_code failed;
  const fs::path once = fs::weakly_canonical(fs::absolute(path), failed);
  const fs::path real = failed ? once : fs::weakly_canonical(once, failed);
  const auto ends = std::mismatch(folder_.begin(), folder_.end(), real.begin(), real.end());
  const bool dangles = fs::is_symlink(real, failed);
  return !real.empty() && ends.first == folder_.end() && !dangles &&
         path.native().find('\0') == std::string::npos;
}

fs::path Fence::inside(const fs::path& path) const {
  if (holds(path)) return path;
  throw Error(Fault::permission,
              path.string() +
                  ": lies beyond the layout's folder; copy it there, or name it in the layout's "
                  "file and start `underfoot layout` again");
}

bool Fence::may_list(const fs::path& path) const {
  if (trusts(path)) return true;
  // A wildcard among the folders could match ".." or a link.
  std::error_code missing;
  const fs::path folder = path.parent_path();
  return holds(path) &&
         (fs::exists(folder, missing) ||
          folder.lexically_relative(folder_).string().find_first_of("*?[") == std::string::npos);
}

void Fence::check(const Layout& layout) const {
  const auto check_crs = [this](const std::optional<std::string>& crs, const std::string& where) {
    if (!crs || named_crs_.contains(*crs) || !may_name_files(*crs)) return;
    throw Error(Fault::permission,
                where +
                    ": crs may refer to a file; write it as \"EPSG:26911\", or put it in the "
                    "layout's file and start `underfoot layout` again");
  };
  check_crs(layout.crs, layout.file);
  DatasetCheck datasets(*this);
  for_each_input(layout, [&](const auto& spec, bool by_gdal) {
    check_crs(spec.crs, spec.where);
    if (trusts(spec.path)) return;
    inside(spec.path);
    if (!may_list(spec.path)) refuse_input(spec.path, "has a wildcard among its folders");
    if (by_gdal) return datasets.check(spec.path);
    for (const fs::path& tile : expand_tiles(spec.path)) {
      if (!holds(tile)) refuse_reference(spec.path, tile);
    }
    if (lower_case(spec.path.extension().string()) == ".flt") refuse_external_references(spec.path);
  });
}

OpenedSource FencedOpener::open_source(const SourceSpec& spec, Opening& opening) {
  if (fence_.trusts(spec.path)) return SceneOpener::open_source(spec, opening);
  const ReadGuard guard([&](const fs::path& path) {
    if (!fence_.holds(path)) refuse_reference(spec.path, path);
  });
  return SceneOpener::open_source(spec, opening);
}

}  // namespace underfoot::tool
