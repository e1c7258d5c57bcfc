// Writes an FMU: the description, a binary for each platform, and the resources.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace underfoot::fmu {

struct FmuRequest {
  std::filesystem::path output;    ///< Its stem names the model.
  std::filesystem::path database;  ///< Goes inside, unless there is a server.
  std::filesystem::path events;    ///< A scenario or journal to go with it, or empty.
  std::filesystem::path program;   ///< `underfoot`, from whose place the binaries are found.
  std::vector<std::filesystem::path> binaries;  ///< For more platforms.
  /// If `events` is a scenario, its text in UTF-8. The FMU's binary reads no other encoding.
  std::string scenario;
  std::string server;
  uint32_t wheels = 4;
  bool contact = false, soil = false;
};

struct WrittenFmu {
  std::vector<std::string> platforms;  ///< For people to read.
  std::vector<std::string> warnings;
};

/// Writes into `file`, which is to become the request's output. Throws std::runtime_error.
WrittenFmu write_fmu(const FmuRequest& request, const std::filesystem::path& file);

}  // namespace underfoot::fmu
