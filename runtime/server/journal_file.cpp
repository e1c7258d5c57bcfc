#include "runtime/server/journal_file.hpp"

#include <algorithm>
#include <chrono>

#include "base/os/thread.hpp"
#include "format/database.hpp"
#include "runtime/events/event_file.hpp"

namespace underfoot {
namespace {

/// Attempts are 2 ms apart. Together they are long enough for a killed server to lose its lock.
constexpr int kLockAttempts = 250;

/// Whether a server died while it wrote its first bytes.
bool is_unbegun(const Bytes& bytes, const Bytes& header) {
  return bytes.size() < header.size() && std::equal(bytes.begin(), bytes.end(), header.begin());
}

}  // namespace

JournalFile::JournalFile(const std::filesystem::path& path, const Database& database)
    : path_(path.string()) {
  open_and_lock();
  Bytes bytes = read_event_bytes(file_, path_);
  const size_t length = bytes.size();
  found_.content_hash = database.content_hash();
  if (JournalEnd unused; !is_unbegun(bytes, journal_header(found_.content_hash, unused))) {
    found_ = parse_journal(std::move(bytes), path_);
    check_journal_belongs(found_, path_, database);
    torn_bytes_ = length - found_.end.bytes;
  }
  is_ours_to_remove_ = is_ours_to_remove_ && length == 0;
  end_ = found_.end;
  has_tail_ = length > end_.bytes;
}

JournalFile::~JournalFile() {
  if (std::error_code ignored; is_ours_to_remove_) std::filesystem::remove(path_, ignored);
}

void JournalFile::open_and_lock() {
  for (int attempt = 0; attempt < kLockAttempts; ++attempt) {
    std::error_code unknown;
    is_ours_to_remove_ = !exists(std::filesystem::symlink_status(path_, unknown));
    file_ = os::open(path_, os::Access::update);
    if (!file_ || !os::status_of(file_).is_regular) {
      throw Error(Fault::io, path_ + ": cannot be a journal: " +
                                 (file_ ? "it is not an ordinary file" : errno_text(errno)) +
                                 "; name a file in a folder that can be written");
    }
    if (os::try_lock(file_)) {
      if (os::status_of(file_).has_name) return;
    } else if (errno != EWOULDBLOCK) {
      throw Error(Fault::io, path_ + ": cannot be locked: " + errno_text(errno) +
                                 "; keep the journal on a local disk");
    }
    os::sleep_for(std::chrono::milliseconds(2));
  }
  throw Error(Fault::busy,
              path_ + ": another server has this journal; stop it, or name another journal");
}

void JournalFile::begin(RunStart start) {
  unwritten_start_ = start;
  write_start();
}

void JournalFile::write_start() {
  if (!unwritten_start_) return;
  JournalEnd after = end_;
  Bytes bytes = after.bytes == 0 ? journal_header(found_.content_hash, after) : Bytes{};
  const Bytes record = journal_record(*unwritten_start_, after);
  bytes.insert(bytes.end(), record.begin(), record.end());
  write(bytes, after);

  if (!os::flush_folder(os::real_path(path_).parent_path())) fail(errno_text(errno));
  is_ours_to_remove_ = false;
  unwritten_start_.reset();
}

void JournalFile::append(const TimedEvent& timed) {
  write_start();
  JournalEnd after = end_;
  const Bytes record = journal_record(timed, after);
  write(record, after);
}

void JournalFile::write(const Bytes& bytes, JournalEnd after) {
  if (after.bytes > kMaxJournalBytes) {
    throw Error(Fault::limit, path_ + ": has reached a journal's limit of " +
                                  size_text(kMaxJournalBytes) + "; start a new run");
  }
  if (!os::status_of(file_).has_name) {
    throw Error(Fault::io, path_ +
                               ": the journal has been removed or replaced, so the event would " +
                               "be lost; restart the server");
  }
  const auto cut_tail = [this] {
    has_tail_ = !os::resize(file_, end_.bytes) || !os::flush(file_);
    return !has_tail_;
  };
  if ((has_tail_ && !cut_tail()) || !os::write_at(file_, end_.bytes, bytes.data(), bytes.size()) ||
      !os::flush(file_)) {
    const std::string cause = errno_text(errno);
    cut_tail();
    fail(cause);
  }
  end_ = after;
}

void JournalFile::fail(const std::string& cause) const {
  throw Error(Fault::io, path_ + ": the journal cannot be written: " + cause +
                             "; free some space on its disk, and try again");
}

}  // namespace underfoot
