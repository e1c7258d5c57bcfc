// Finds the tiles that a pattern names, on the disk or in an archive.
#include <algorithm>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "compiler/geo/archive.hpp"
#include "compiler/readers/raster/raster_file.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> matches_in_archive(const fs::path& archive, const fs::path& pattern) {
  const std::string inner = pattern.lexically_relative(archive);
  if (inner.find_first_of("*?[") == std::string::npos ||
      gdal::exists(gdal::unpacked_name(pattern))) {
    return {pattern};
  }
  std::vector<fs::path> paths;
  for (const std::string& name : gdal::archive_members(archive)) {
    if (os::matches(inner, name)) paths.push_back(archive / name);
  }
  return paths;
}

std::vector<fs::path> matches_on_disk(const fs::path& pattern) {
  std::error_code ignored;
  // A folder that exists is taken literally, even if its name has wildcard characters.
  std::string escaped;
  fs::path so_far;
  bool has_wildcard = false;
  for (const fs::path& part : pattern) {
    so_far /= part;
    const bool literal = fs::exists(so_far, ignored);
    if (!escaped.empty() && !escaped.ends_with('/')) escaped += '/';
    for (const char c : part.string()) {
      const bool special = c == '*' || c == '?' || c == '[';
      if (literal && (special || c == '\\')) escaped += '\\';
      has_wildcard = has_wildcard || (special && !literal);
      escaped += c;
    }
  }
  if (!has_wildcard) return {pattern};
  std::vector<fs::path> paths = os::glob(escaped);
  std::erase_if(paths, gdal::is_sidecar);
  return paths;
}

}  // namespace

std::vector<fs::path> expand_tiles(const fs::path& pattern) {
  const fs::path holder = gdal::holder_of(pattern);
  gdal::check_whole_if_tar(holder);
  if (std::error_code ignored; fs::exists(pattern, ignored)) return {pattern};
  std::vector<fs::path> paths =
      holder == pattern ? matches_on_disk(pattern) : matches_in_archive(holder, pattern);
  if (paths.empty()) {
    throw Error(Fault::io, pattern.string() + ": matches no file; check the pattern");
  }
  if (holder == pattern) std::for_each(paths.begin(), paths.end(), gdal::check_whole_if_tar);
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace underfoot
