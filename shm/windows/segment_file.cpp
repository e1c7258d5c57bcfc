// On Windows an object is two things. Its memory is a section with a random name, which no file
// backs, so that no query waits for a disk. A section cannot be locked, renamed or removed, so a
// small file in the user's own folder stands for it: that has the name and the locks, and says
// which section is meant.
#include "shm/segment_file.hpp"

#include "base/os/windows/win32.hpp"
// This needs the header above.
#include <userenv.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/os/thread.hpp"
#include "format/file_layout.hpp"

namespace underfoot {

namespace {

/// All that the file holds, once the object is allocated. The same in every version.
struct SectionTicket {
  std::array<char, 32> name{};
  uint64_t bytes = 0;
  uint64_t session = 0;  ///< Each logon session has names of its own.
};

uint64_t own_session() {
  DWORD session = 0;
  ::ProcessIdToSessionId(::GetCurrentProcessId(), &session);
  return session;
}

std::string section_name(const SectionTicket& ticket) {
  const std::string space =
      ticket.session == own_session() ? "Local" : "Session\\" + std::to_string(ticket.session);
  return space + "\\underfoot-" + std::string(ticket.name.begin(), ticket.name.end());
}

/// It comes from the user's account and not from the environment, so all their processes agree.
std::filesystem::path folder_of_names() {
  HANDLE token = nullptr;
  ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token);
  const Descriptor closes_token = win32::owned(token);
  std::array<wchar_t, 1024> profile{};
  DWORD length = profile.size();
  if (::GetUserProfileDirectoryW(token, profile.data(), &length) == 0) {
    win32::failed();
    throw Error(Fault::io, "cannot find this user's profile folder: " + errno_text(errno) +
                               "; run as a user who has logged on before");
  }
  return std::filesystem::path(profile.data()) / "AppData" / "Local" / "Underfoot";
}

/// Windows keeps others from reading what is locked, so the locks lie far beyond the ticket.
OVERLAPPED lock_place(uint32_t byte) {
  OVERLAPPED place{};
  place.Offset = byte;
  place.OffsetHigh = 1;
  return place;
}

bool take_byte(const Descriptor& file, uint32_t byte, LockKind kind) {
  OVERLAPPED place = lock_place(byte);
  const DWORD how = kind == LockKind::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0;
  return ::LockFileEx(win32::handle_of(file), how | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) !=
         0;
}

std::optional<std::array<DWORD, 3>> identity_of(const Descriptor& file) {
  BY_HANDLE_FILE_INFORMATION info{};
  if (!file || ::GetFileInformationByHandle(win32::handle_of(file), &info) == 0) return {};
  return std::array{info.dwVolumeSerialNumber, info.nFileIndexHigh, info.nFileIndexLow};
}

}  // namespace

const SegmentWords kSegmentWords{"memory", "close other programs or enlarge the paging file",
                                 "run as its user (the server for Windows is underfoot-serve.exe)"};

std::optional<GroupId> find_group(const std::string& name) {
  if (name.empty()) return std::nullopt;
  throw Error("on Windows only the server's own user can attach; leave out --group");
}

struct SegmentFile::Opening {
  std::string path;
  Descriptor file;
  bool may_write = false;
  /// A section keeps its name only while a handle is open, so each mapping shares this one.
  std::shared_ptr<Descriptor> section = {};
  uint64_t bytes = 0;

  std::optional<SectionTicket> ticket() const {
    SectionTicket read;
    if (os::read_at(file, 0, &read, sizeof read) != sizeof read) return std::nullopt;
    return read;
  }

  DWORD map_access() const { return may_write ? FILE_MAP_READ | FILE_MAP_WRITE : FILE_MAP_READ; }

  /// Whether it has the section now.
  bool reach() {
    if (section) return true;
    const std::optional<SectionTicket> found = ticket();
    if (!found) return false;
    const std::string name = section_name(*found);
    Descriptor opened =
        win32::owned(::OpenFileMappingA(map_access() | READ_CONTROL, FALSE, name.c_str()));
    // Once a section has gone, another user could make one of its name.
    if (!opened || !win32::belongs_to_this_user(opened)) return false;
    section = std::make_shared<Descriptor>(std::move(opened));
    bytes = found->bytes;
    return true;
  }
};

std::optional<SegmentFile> SegmentFile::open(const std::string& name, Access access) {
  const std::string path = path_of(name);
  if (access == kCreate) ::CreateDirectoryW(folder_of_names().c_str(), win32::for_this_user());
  Descriptor file = os::open(path, access == kCreate ? os::Access::update : os::Access::read);
  if (file) {
    return SegmentFile(
        std::make_shared<Opening>(Opening{path, std::move(file), access != kReadOnly}));
  }
  const int code = errno;
  if (code == ENOENT && access != kCreate) return std::nullopt;
  throw Error(code == EACCES ? Fault::permission : Fault::io,
              path + ": cannot be opened: " + errno_text(code) + "; check that folder");
}

void SegmentFile::remove(const std::string& name) {
  win32::remove_file(path_of(name));
}

void SegmentFile::rename(const std::string& from, const std::string& to) {
  if (win32::move_file(path_of(from), path_of(to))) return;
  const std::string cause = errno_text(errno);
  throw Error(Fault::io, path_of(to) + ": cannot be replaced: " + cause +
                             "; remove what is there, or choose another name");
}

std::string SegmentFile::path_of(const std::string& name) {
  // A file's name ignores case and forbids several characters, and a server's does neither.
  const bool is_plain =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == name.npos;
  const std::string file =
      is_plain ? name : "underfoot." + hex_text(content_hash_of(name.data(), name.size()));
  return (folder_of_names() / file).string();
}

std::optional<SegmentFile> SegmentFile::reopen() const {
  Descriptor again =
      win32::owned(::ReOpenFile(win32::handle_of(opening_->file), GENERIC_READ,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0));
  if (!again) return std::nullopt;
  return SegmentFile(std::make_shared<Opening>(Opening{opening_->path, std::move(again)}));
}

uint64_t SegmentFile::size() const {
  return opening_->reach() ? opening_->bytes : 0;
}

bool SegmentFile::is_lost() const {
  return opening_->ticket() && !opening_->reach();
}

bool SegmentFile::is_named() const {
  const auto named = identity_of(win32::open_file(opening_->path, 0, OPEN_EXISTING));
  return named && named == identity_of(opening_->file);
}

bool SegmentFile::is_ours() const {
  return true;  // Each user has a folder of their own.
}

std::optional<uint64_t> SegmentFile::room() const {
  return std::nullopt;  // The paging file may grow, and allocate() fails at once if it cannot.
}

int SegmentFile::allocate(uint64_t bytes) const {
  SectionTicket ticket{.bytes = bytes, .session = own_session()};
  win32::random_name().copy(ticket.name.data(), ticket.name.size());
  const std::string name = section_name(ticket);
  Descriptor section = win32::owned(::CreateFileMappingA(
      INVALID_HANDLE_VALUE, win32::for_this_user(), PAGE_READWRITE | SEC_COMMIT,
      static_cast<DWORD>(bytes >> 32), static_cast<DWORD>(bytes), name.c_str()));
  if (!section || !os::write_at(opening_->file, 0, &ticket, sizeof ticket)) return errno;
  opening_->section = std::make_shared<Descriptor>(std::move(section));
  opening_->bytes = bytes;
  return 0;
}

Mapping SegmentFile::map() const {
  if (!opening_->reach()) {
    throw Error(Fault::no_server, opening_->path + ": its memory has gone; start the server again");
  }
  void* start = ::MapViewOfFile(win32::handle_of(*opening_->section), opening_->map_access(), 0, 0,
                                opening_->bytes);
  if (start == nullptr) {
    win32::failed();
    throw Error(Fault::memory, opening_->path + ": cannot be mapped: " + errno_text(errno) +
                                   "; serve with less memory");
  }
  const auto unmap = [section = opening_->section](void* view) { ::UnmapViewOfFile(view); };
  Mapping mapping(std::shared_ptr<void>(start, unmap), opening_->bytes);
  mapping.prefault();
  return mapping;
}

bool SegmentFile::read_start(void* data, size_t bytes) const {
  if (size() < bytes) return false;
  void* start = ::MapViewOfFile(win32::handle_of(*opening_->section), FILE_MAP_READ, 0, 0, bytes);
  if (start == nullptr) return false;
  std::copy_n(static_cast<const char*>(start), bytes, static_cast<char*>(data));
  ::UnmapViewOfFile(start);
  return true;
}

int SegmentFile::admit(std::optional<GroupId> /*group*/, Access /*access*/) const {
  return 0;  // find_group() gives none, and a section is private from the start.
}

void SegmentFile::admit_as(const SegmentFile& /*model*/) const {}

bool SegmentFile::try_lock(uint32_t byte, LockKind kind) const {
  // What is in the way may be only another's is_locked_elsewhere(), which soon lets go.
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (take_byte(opening_->file, byte, kind)) return true;
    if (::GetLastError() != ERROR_LOCK_VIOLATION) {
      win32::failed();
      throw Error(Fault::io, opening_->path + ": cannot be locked: " + errno_text(errno) +
                                 "; the user's profile must be on a local disk");
    }
    if (is_locked_elsewhere(byte, LockKind::exclusive)) return false;
    os::sleep_for(std::chrono::microseconds(200));
  }
  return false;
}

void SegmentFile::unlock(uint32_t byte) const {
  OVERLAPPED place = lock_place(byte);
  ::UnlockFileEx(win32::handle_of(opening_->file), 0, 1, 0, &place);
}

bool SegmentFile::is_locked_elsewhere(uint32_t byte, LockKind kind) const {
  // Windows tells of a lock only by refusing another. Those who look for an exclusive one take a
  // shared one, so they never mistake each other for its holder.
  const LockKind trial = kind == LockKind::shared ? LockKind::exclusive : LockKind::shared;
  if (!take_byte(opening_->file, byte, trial)) return ::GetLastError() == ERROR_LOCK_VIOLATION;
  unlock(byte);
  return false;
}

}  // namespace underfoot
