// The shared libraries that have to travel with a binary.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace underfoot::fmu {

/// The files that `binary` links, by the names that it asks for, without the C and C++ runtimes,
/// which every machine has. Loads the binary. Throws std::runtime_error if it cannot.
std::map<std::string, std::filesystem::path> linked_libraries(const std::filesystem::path& binary);

}  // namespace underfoot::fmu
