#include "layout-tool/server/stamps.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot::tool {

namespace fs = std::filesystem;

std::string stamp_of(const fs::path& path) {
  std::error_code missing;
  std::string stamps;
  try {
    const fs::path holder = gdal::holder_of(path);
    for (const fs::path& file :
         fs::exists(holder, missing) ? std::vector{holder} : expand_tiles(path)) {
      stamps += fmt::format("{} {} {}\n", file.string(), fs::file_size(file, missing),
                            fs::last_write_time(file, missing).time_since_epoch().count());
    }
  } catch (const Error&) {
    // A pattern that matches nothing has an empty stamp. Opening it tells the user.
  }
  return fmt::format("{:x} ", std::hash<std::string>{}(stamps));
}

std::string stamp_of(const Layout& layout, const Fence& fence) {
  std::string stamps;
  const auto add = [&](const auto& specs) {
    for (const auto& spec : specs) {
      if (!spec.path.empty() && fence.may_list(spec.path)) stamps += stamp_of(spec.path);
    }
  };
  add(layout.sources), add(layout.landcover), add(layout.rivers);
  return stamps;
}

}  // namespace underfoot::tool
