// A journal that a server appends to.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/os/file.hpp"
#include "runtime/events/journal.hpp"

namespace underfoot {

/// Every call throws Error on failure.
class JournalFile {
 public:
  /// Locks the file against other servers and reads it, but changes nothing in it before begin().
  JournalFile(const std::filesystem::path& path, const Database& database);
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;
  /// Removes a file that it made and never began.
  ~JournalFile();

  /// What it held when it was opened. The caller may take the events.
  Journal& found() { return found_; }
  /// Of a last record that was never finished, which begin() drops.
  uint64_t torn_bytes() const { return torn_bytes_; }

  /// If it throws, the journal holds what it held, and append() tries to begin it again.
  void begin(RunStart start);
  /// On the disk when it returns. If it throws, the journal is as it was.
  void append(const TimedEvent& timed);

 private:
  void open_and_lock();
  void write_start();
  void write(const Bytes& bytes, JournalEnd after);
  [[noreturn]] void fail(const std::string& cause) const;

  std::string path_;
  Descriptor file_;
  bool is_ours_to_remove_ = false;
  Journal found_;
  uint64_t torn_bytes_ = 0;
  std::optional<RunStart> unwritten_start_;
  JournalEnd end_;
  bool has_tail_ = false;  ///< The file may go on past `end_`.
};

}  // namespace underfoot
