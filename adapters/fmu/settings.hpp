// What `underfoot fmu` tells the FMU's binary, through a file among its resources.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace underfoot::fmu {

/// Names in the folder resources/.
inline constexpr const char* kSettingsResource = "settings.txt";
inline constexpr const char* kTerrainResource = "terrain.ufdb";
inline constexpr const char* kEventsResource = "events";

/// Each takes a cursor.
inline constexpr uint32_t kMostWheels = 256;

struct FmuSettings {
  std::string guid;
  uint32_t wheels = 4;
  std::string server;  ///< Empty if the database is inside.
  bool has_events = false, has_contact = false, has_soil = false;

  bool attaches() const { return !server.empty(); }
};

/// Names the release, and the edition of the settings and variables. Every binary has this text in
/// it, so the program can tell whether one that was built apart belongs with it.
const char* binary_mark();

std::string settings_text(const FmuSettings& settings);
/// Throws std::runtime_error.
FmuSettings read_settings(const std::filesystem::path& file);

}  // namespace underfoot::fmu
