// Files for tests: scratch folders, and the optional real data.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace underfoot::testing {

/// A new folder that is removed with everything in it.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  /// Writes a file in the folder and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// A file of the project, by its path from the root.
std::filesystem::path source_path(const std::filesystem::path& path);

/// The folder of real files: UNDERFOOT_REAL_DATA, else ../shared/data. Empty if it is missing.
std::filesystem::path real_data();

/// The bytes of `text` in UTF-16.
std::string utf16(std::u16string_view text, bool big_endian);

/// `text` with its first `from` changed to `to`. Throws if it has none.
std::string replaced(std::string text, const std::string& from, const std::string& to);

}  // namespace underfoot::testing

#define SKIP_WITHOUT_REAL_DATA()                 \
  if (::underfoot::testing::real_data().empty()) \
  GTEST_SKIP() << "no real data here; set UNDERFOOT_REAL_DATA to its folder"
