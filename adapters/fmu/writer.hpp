// Writes an FMU: the description, the binary with its libraries, and the resources.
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
  std::filesystem::path program;   ///< `underfoot`, from whose place the FMU's binary is found.
  std::string server;
  uint32_t wheels = 4;
};

/// Writes into `file`, which is to become the request's output. Returns the libraries inside it
/// whose licences this system does not have. Throws std::runtime_error.
std::vector<std::string> write_fmu(const FmuRequest& request, const std::filesystem::path& file);

}  // namespace underfoot::fmu
