#include "layout-tool/server/stamps.hpp"

#include <cpl_vsi.h>
#include <fmt/core.h>

#include <array>
#include <set>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/readers/raster/raster_file.hpp"
#include "layout-tool/server/dataset_check.hpp"

namespace underfoot::tool {
namespace {

namespace fs = std::filesystem;

/// The files beside an input that say what it means. Overviews and `.aux.xml` are not among them,
/// because a viewer writes those when it merely shows a raster.
constexpr std::array kSidecars{".prj", ".PRJ", ".tfw", ".pgw", ".wld",
                               ".hdr", ".dbf", ".mtl", ".bin"};

}  // namespace

std::string stamp_of(const fs::path& file) {
  VSIStatBufL status{};
  // GDAL would follow a name such as /vsicurl/ to the network.
  if (file.string().starts_with("/vsi") || VSIStatL(file.c_str(), &status) != 0) return "";
  // A copy can keep the size and the time of the last write, but not the time of the last change.
  return fmt::format("{} {} {} {} {}\n", file.string(), status.st_size, status.st_ino,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string stamp_of_input(const fs::path& input, const Fence& fence) {
  if (input.empty() || !fence.may_list(input)) return "";
  std::vector<fs::path> waiting;
  try {
    std::error_code missing;
    const fs::path holder = gdal::holder_of(input);
    waiting = fs::exists(holder, missing) ? std::vector{holder} : expand_tiles(input);
  } catch (const Error&) {
    return "";  // The pattern matches nothing. Opening it tells the user.
  }
  std::string stamps;
  for (std::set<fs::path> seen; !waiting.empty();) {
    const fs::path file = waiting.back().lexically_normal();
    waiting.pop_back();
    if (!seen.insert(file).second) continue;
    stamps += stamp_of(file);
    for (const char* extension : kSidecars)
      stamps += stamp_of(fs::path(file).replace_extension(extension));
    const auto is_allowed = [&](const fs::path& path) {
      return fence.trusts(input) || fence.holds(path);
    };
    if (lower_case(file.extension().string()) != ".vrt" || !is_allowed(file)) continue;
    for (const fs::path& tile : tiles_of_mosaic(file)) {
      if (is_allowed(tile)) waiting.push_back(tile);
    }
  }
  return fmt::format("{:x}", std::hash<std::string>{}(stamps));
}

std::string stamp_of(const Layout& layout, const Fence& fence) {
  std::string stamps;
  const auto add = [&](const auto& specs) {
    for (const auto& spec : specs) stamps += stamp_of_input(spec.path, fence) + " ";
  };
  add(layout.sources), add(layout.landcover), add(layout.rivers);
  return stamps;
}

}  // namespace underfoot::tool
