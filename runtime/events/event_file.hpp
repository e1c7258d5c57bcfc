// Reads the files that hold events.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "runtime/events/timed_event.hpp"

namespace underfoot {

class Database;

struct EventFile {
  std::vector<Cue> cues;
  bool is_journal = false;
};

/// A scenario, or a journal of this database, told apart by its content. Throws Error.
EventFile read_event_file(const std::filesystem::path& path, const Database& database);

/// The rest of a file or pipe. It stops soon after the limit of a journal or, if it does not begin
/// as one, of a scenario. Throws Error.
Bytes read_event_bytes(const Descriptor& file, const std::string& name);

}  // namespace underfoot
