// The binaries that go into an FMU, one for each platform.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace underfoot::fmu {

struct FmuBinary {
  /// Its folder's name in the FMU, such as "linux64". It follows from the file's own header.
  std::string platform;
  std::string bytes;
  /// On Windows, the licence of MinGW's libraries, if that was found beside it.
  std::string notice = {};

  bool is_for_windows() const { return platform.starts_with("win"); }
  /// The platform, with the glibc that it needs on Linux.
  std::string description() const;
};

/// Those that are installed with `program`, and then the `named` ones, each of which replaces any
/// of its platform. A named file is a binary, or a ZIP archive that holds fmu.dll. Adds to
/// `warnings`, and throws std::runtime_error.
std::vector<FmuBinary> find_binaries(const std::filesystem::path& program,
                                     const std::vector<std::filesystem::path>& named,
                                     std::vector<std::string>& warnings);

}  // namespace underfoot::fmu
