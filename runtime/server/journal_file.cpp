#include "runtime/server/journal_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

#include "format/database.hpp"
#include "runtime/events/event_file.hpp"

namespace underfoot {
namespace {

/// Attempts are 2 ms apart. Together they are long enough for a killed server to lose its lock.
constexpr int kLockAttempts = 250;

struct stat status_of(const Descriptor& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  return status;
}

bool write_all(const Descriptor& file, std::span<const uint8_t> bytes, uint64_t offset) {
  while (!bytes.empty()) {
    const ssize_t written =
        ::pwrite(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    bytes = bytes.subspan(written);
    offset += written;
  }
  return true;
}

/// Whether a server died while it wrote its first bytes.
bool is_unbegun(const Bytes& bytes, const Bytes& header) {
  return bytes.size() < header.size() && std::equal(bytes.begin(), bytes.end(), header.begin());
}

}  // namespace

JournalFile::JournalFile(const std::filesystem::path& path, const Database& database)
    : path_(path.string()) {
  open_and_lock();
  const Bytes bytes = read_event_bytes(file_, path_);
  found_.content_hash = database.content_hash();
  if (JournalEnd unused; !is_unbegun(bytes, journal_header(found_.content_hash, unused))) {
    found_ = parse_journal(bytes, path_);
    check_journal_belongs(found_, path_, database);
    torn_bytes_ = bytes.size() - found_.end.bytes;
  }
  is_ours_to_remove_ = is_ours_to_remove_ && bytes.empty();
  end_ = found_.end;
  has_tail_ = bytes.size() > end_.bytes;
}

JournalFile::~JournalFile() {
  if (is_ours_to_remove_) ::unlink(path_.c_str());
}

void JournalFile::open_and_lock() {
  for (int attempt = 0; attempt < kLockAttempts; ++attempt) {
    std::error_code unknown;
    is_ours_to_remove_ = !exists(std::filesystem::symlink_status(path_, unknown));
    file_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
    if (!file_ || !S_ISREG(status_of(file_).st_mode)) {
      throw Error(Fault::io, path_ + ": cannot be a journal: " +
                                 (file_ ? "it is not an ordinary file" : errno_text(errno)) +
                                 "; name a file in a folder that can be written");
    }
    if (::flock(file_.get(), LOCK_EX | LOCK_NB) == 0) {
      if (status_of(file_).st_nlink > 0) return;
    } else if (errno != EWOULDBLOCK) {
      throw Error(Fault::io, path_ + ": cannot be locked: " + errno_text(errno) +
                                 "; keep the journal on a local disk");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  throw Error(Fault::busy,
              path_ + ": another server has this journal; stop it, or name another journal");
}

void JournalFile::begin(RunStart start) {
  JournalEnd after = end_;
  Bytes bytes = after.bytes == 0 ? journal_header(found_.content_hash, after) : Bytes{};
  const Bytes record = journal_record(start, after);
  bytes.insert(bytes.end(), record.begin(), record.end());
  write(bytes, after);

  const std::filesystem::path folder_path = std::filesystem::weakly_canonical(path_).parent_path();
  const Descriptor folder(::open(folder_path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || (::fsync(folder.get()) != 0 && errno != EINVAL)) fail(errno_text(errno));
  is_ours_to_remove_ = false;
}

void JournalFile::append(const TimedEvent& timed) {
  JournalEnd after = end_;
  const Bytes record = journal_record(timed, after);
  write(record, after);
}

void JournalFile::write(const Bytes& bytes, JournalEnd after) {
  if (after.bytes > kMaxJournalBytes) {
    throw Error(Fault::limit, path_ + ": has reached a journal's limit of " +
                                  size_text(kMaxJournalBytes) + "; start a new run");
  }
  if (status_of(file_).st_nlink == 0) {
    throw Error(Fault::io, path_ +
                               ": the journal has been removed or replaced, so the event would " +
                               "be lost; restart the server");
  }
  const auto cut_tail = [this] {
    has_tail_ = ::ftruncate(file_.get(), static_cast<off_t>(end_.bytes)) != 0 ||
                ::fdatasync(file_.get()) != 0;
    return !has_tail_;
  };
  if ((has_tail_ && !cut_tail()) || !write_all(file_, bytes, end_.bytes) ||
      ::fdatasync(file_.get()) != 0) {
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
