#include "cli/overwrite.hpp"

#include "base/error.hpp"
#include "base/os/file.hpp"

namespace underfoot::cli {

namespace fs = std::filesystem;

void refuse_to_overwrite(const fs::path& input, const fs::path& output) {
  std::error_code unknown;
  if (input.empty() || !fs::exists(output, unknown)) return;
  // An input may be a pattern of tiles.
  const fs::path pattern = fs::weakly_canonical(fs::absolute(input), unknown);
  if (fs::equivalent(input, output, unknown) ||
      os::matches(pattern, fs::canonical(output, unknown), os::Match::path)) {
    throw Error(output.string() + ": is also an input, and would be lost; name another output");
  }
}

void refuse_to_overwrite(const Layout& layout, const fs::path& output) {
  refuse_to_overwrite(layout.file, output);
  for (const SourceSpec& source : layout.sources) refuse_to_overwrite(source.path, output);
  for (const LandCoverSpec& cover : layout.landcover) refuse_to_overwrite(cover.path, output);
  for (const RiverSpec& river : layout.rivers) refuse_to_overwrite(river.path, output);
}

}  // namespace underfoot::cli
