// The bytes of a journal: every event of a run, in order. docs/internals/format.md gives them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/events/event_log.hpp"

namespace underfoot {

class Database;

inline constexpr uint32_t kJournalVersion = 1;
inline constexpr size_t kJournalHeaderBytes = 56;
inline constexpr size_t kMaxJournalBytes = size_t{1} << 30;

/// A server took up the run.
struct RunStart {
  double time = 0;       ///< In the run.
  double unix_time = 0;  ///< At that moment.
};

/// The end of a journal's sound part. Each record's checksum starts from the one before.
struct JournalEnd {
  uint64_t bytes = 0, checksum = 0;
};

struct Journal {
  std::string content_hash;
  EventLog events;
  std::optional<RunStart> last_start;
  JournalEnd end;  ///< What lies beyond is a torn record.
};

/// Whether a file that begins so is meant to be one.
bool is_journal(std::span<const uint8_t> first_bytes);
/// Leaves out a last record that was never finished. Throws Error for any other damage.
Journal parse_journal(Bytes bytes, const std::string& name);
/// Its events, each with its place in the file of that name.
std::vector<Cue> cues_of(const Journal& journal, const std::string& name);
/// Throws Error unless it was written for this database.
void check_journal_belongs(const Journal& journal, const std::string& name,
                           const Database& database);

/// Each gives the bytes to append at `end`, and moves that past them.
Bytes journal_header(const std::string& content_hash, JournalEnd& end);
Bytes journal_record(const TimedEvent& timed, JournalEnd& end);
Bytes journal_record(RunStart start, JournalEnd& end);

}  // namespace underfoot
