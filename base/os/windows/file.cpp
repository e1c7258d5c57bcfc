#include "base/os/file.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/os/windows/win32.hpp"

namespace underfoot {

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::CloseHandle(win32::handle_of(*this));
}

namespace os {

namespace {

/// Windows keeps others from reading what is locked, so the lock is on a byte that no file has.
constexpr uint64_t kFileLockPlace = uint64_t{1} << 62;

DWORD one_transfer(size_t bytes) {
  return static_cast<DWORD>(std::min<size_t>(bytes, 1 << 24));
}

OVERLAPPED at_offset(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

int64_t read_once(const Descriptor& file, void* data, size_t most, OVERLAPPED* place) {
  DWORD got = 0;
  if (::ReadFile(win32::handle_of(file), data, one_transfer(most), &got, place) != 0) return got;
  const DWORD code = ::GetLastError();
  if (code == ERROR_HANDLE_EOF || code == ERROR_BROKEN_PIPE) return 0;
  win32::failed();
  return -1;
}

}  // namespace

Descriptor open(const std::filesystem::path& path, Access access) {
  if (access == Access::update) {
    return win32::open_file(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
  }
  // With this flag a folder opens too, so that the caller can say what it is.
  return win32::open_file(path, GENERIC_READ, OPEN_EXISTING,
                          access == Access::read ? FILE_FLAG_BACKUP_SEMANTICS : 0);
}

std::filesystem::path real_path(const std::filesystem::path& path) {
  // MinGW's std::filesystem::canonical() follows no link, and breaks a path on the network.
  const Descriptor file = win32::open_file(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (!file) throw Error(Fault::io, path.string() + ": " + errno_text(errno) + "; check the path");
  std::wstring name(1 << 15, L'\0');
  name.resize(::GetFinalPathNameByHandleW(win32::handle_of(file), name.data(), name.size(), 0));
  // The drivers of some RAM disks and shared folders cannot say.
  if (name.empty()) name = win32::long_path(path);
  if (name.starts_with(LR"(\\?\UNC\)")) return L"\\" + name.substr(7);
  return name.starts_with(LR"(\\?\)") ? name.substr(4) : name;
}

bool means_no_room(int code) {
  return code == ENOSPC;
}

FileStatus status_of(const Descriptor& file) {
  FILE_STANDARD_INFO info{};
  if (::GetFileType(win32::handle_of(file)) != FILE_TYPE_DISK ||
      ::GetFileInformationByHandleEx(win32::handle_of(file), FileStandardInfo, &info,
                                     sizeof info) == 0) {
    return {};
  }
  return {info.Directory == 0, info.NumberOfLinks > 0 && info.DeletePending == 0,
          static_cast<uint64_t>(info.EndOfFile.QuadPart)};
}

int64_t read_some(const Descriptor& file, void* data, size_t most) {
  return read_once(file, data, most, nullptr);
}

int64_t read_at(const Descriptor& file, uint64_t offset, void* data, size_t bytes) {
  size_t done = 0;
  for (int64_t got = 1; got > 0 && done < bytes; done += got) {
    OVERLAPPED place = at_offset(offset + done);
    got = read_once(file, static_cast<char*>(data) + done, bytes - done, &place);
    if (got < 0) return -1;
  }
  return static_cast<int64_t>(done);
}

bool write_at(const Descriptor& file, uint64_t offset, const void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    OVERLAPPED place = at_offset(offset + done);
    DWORD written = 0;
    if (::WriteFile(win32::handle_of(file), static_cast<const char*>(data) + done,
                    one_transfer(bytes - done), &written, &place) == 0) {
      return win32::failed();
    }
    if (written == 0) {
      errno = ENOSPC;
      return false;
    }
    done += written;
  }
  return true;
}

bool resize(const Descriptor& file, uint64_t bytes) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<int64_t>(bytes);
  return ::SetFileInformationByHandle(win32::handle_of(file), FileEndOfFileInfo, &end,
                                      sizeof end) != 0 ||
         win32::failed();
}

bool flush(const Descriptor& file) {
  return ::FlushFileBuffers(win32::handle_of(file)) != 0 || win32::failed();
}

bool flush_folder(const std::filesystem::path& /*folder*/) {
  return true;  // Flushing a file on Windows also flushes its name.
}

bool try_lock(const Descriptor& file) {
  OVERLAPPED place = at_offset(kFileLockPlace);
  if (::LockFileEx(win32::handle_of(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0,
                   1, 0, &place) != 0) {
    return true;
  }
  if (::GetLastError() != ERROR_LOCK_VIOLATION) return win32::failed();
  errno = EWOULDBLOCK;
  return false;
}

std::string scratch_folder() {
  const wchar_t* named = ::_wgetenv(L"TMPDIR");
  if (named != nullptr && *named != L'\0') return std::filesystem::path(named).string();
  std::array<wchar_t, MAX_PATH + 2> folder{};
  ::GetTempPathW(folder.size(), folder.data());
  return std::filesystem::path(folder.data()).parent_path().string();
}

Descriptor open_scratch_file() {
  // The system removes it once it is closed, even if this process is killed.
  return win32::open_file(
      std::filesystem::path(scratch_folder()) / ("underfoot-" + win32::random_name()),
      GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE);
}

}  // namespace os
}  // namespace underfoot
