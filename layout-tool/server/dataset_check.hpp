// Keeps the page from reading files outside the layout's folder. GDAL follows a file to others
// (sidecars, the tiles of a VRT, the members of an archive), so these are checked before it does.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "layout-tool/server/fence.hpp"

namespace underfoot::tool {

/// Both throw Error: the page may not add `input`.
[[noreturn]] void refuse_input(const std::filesystem::path& input, const std::string& cause);
[[noreturn]] void refuse_reference(const std::filesystem::path& input,
                                   const std::filesystem::path& other);

/// The files that a VRT names, none of which is opened. Empty if it cannot be read.
std::vector<std::filesystem::path> tiles_of_mosaic(const std::filesystem::path& path);

class DatasetCheck {
 public:
  explicit DatasetCheck(const Fence& fence) : fence_(fence) {}

  /// Throws Error unless all that `input`, a file or a pattern, leads to lies within the fence. A
  /// format whose references are not known is refused.
  void check(const std::filesystem::path& input);

 private:
  void check_file(const std::filesystem::path& path, int depth);
  void check_sidecars(const std::filesystem::path& path, int depth);
  void check_contents(const std::string& name, bool packed, int depth);
  void check_mosaic(const std::filesystem::path& path, int depth);
  [[noreturn]] void refuse(const std::string& cause) const { refuse_input(input_, cause); }

  const Fence& fence_;
  std::filesystem::path input_;
  std::set<std::filesystem::path> seen_;
  std::map<std::filesystem::path, std::multimap<std::string, std::filesystem::path>> listings_;
};

}  // namespace underfoot::tool
