#include "base/os/windows/win32.hpp"

#include <sddl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <system_error>
#include <vector>

#include "base/error.hpp"

namespace underfoot {

namespace {

/// An errno value above this is a Windows error code plus this.
constexpr int kFirstWindowsError = 1 << 20;

}  // namespace

std::string errno_text(int code) {
  if (code < kFirstWindowsError) return std::generic_category().message(code);
  std::array<wchar_t, 512> words{};
  ::FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      nullptr, code - kFirstWindowsError, 0, words.data(), words.size(), nullptr);
  std::string text = std::filesystem::path(words.data()).string();
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return text.empty() ? "Windows error " + std::to_string(code - kFirstWindowsError) : text;
}

namespace win32 {

namespace {

/// MinGW's headers lack these two.
constexpr auto kFileRenameInfoEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
constexpr DWORD kDiskQuotaExceeded = 1295;

/// Virus scanners and indexers hold a new file for a moment, and let nobody rename it.
bool move_patiently(const std::wstring& from, const std::wstring& to, DWORD flags) {
  for (int attempt = 0; ::MoveFileExW(from.c_str(), to.c_str(), flags) == 0; ++attempt) {
    if (::GetLastError() != ERROR_SHARING_VIOLATION || attempt == 20) return failed();
    ::Sleep(10);
  }
  return true;
}

/// Only NTFS can put a file in the place of one that is open, in one step.
bool replace_as_posix_does(const std::filesystem::path& from, const std::wstring& to) {
  const Descriptor file = open_file(from, DELETE, OPEN_EXISTING);
  const size_t name_bytes = to.size() * sizeof(wchar_t);
  std::vector<uint8_t> request(sizeof(FILE_RENAME_INFO) + name_bytes);
  auto* info = reinterpret_cast<FILE_RENAME_INFO*>(request.data());
  info->Flags = FILE_RENAME_FLAG_REPLACE_IF_EXISTS | FILE_RENAME_FLAG_POSIX_SEMANTICS;
  info->FileNameLength = name_bytes;
  std::memcpy(&request[offsetof(FILE_RENAME_INFO, FileName)], to.data(), name_bytes);
  return file && ::SetFileInformationByHandle(handle_of(file), kFileRenameInfoEx, info,
                                              request.size()) != 0;
}

std::wstring place_aside(const std::filesystem::path& path) {
  return long_path(path.parent_path() / (".underfoot-" + random_name() + ".old"));
}

/// This user's identity, and a security descriptor that names only that.
struct ThisUser {
  ThisUser() {
    HANDLE token = nullptr;
    ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token);
    const Descriptor closes_token = owned(token);
    DWORD bytes = 0;
    char* text = nullptr;
    if (::GetTokenInformation(token, TokenUser, found.data(), found.size(), &bytes) == 0 ||
        ::ConvertSidToStringSidA(id(), &text) == 0) {
      refuse();
    }
    const std::string name = text;
    ::LocalFree(text);
    // The user is the owner and has all rights, which a folder's files inherit. Nothing is
    // inherited from above.
    const std::string rules = "O:" + name + "D:P(A;OICI;GA;;;" + name + ")";
    if (::ConvertStringSecurityDescriptorToSecurityDescriptorA(
            rules.c_str(), SDDL_REVISION_1, &attributes.lpSecurityDescriptor, nullptr) == 0) {
      refuse();
    }
  }
  ThisUser(const ThisUser&) = delete;
  ThisUser& operator=(const ThisUser&) = delete;
  ~ThisUser() { ::LocalFree(attributes.lpSecurityDescriptor); }

  PSID id() const { return reinterpret_cast<const TOKEN_USER*>(found.data())->User.Sid; }

  [[noreturn]] static void refuse() {
    failed();
    throw Error(Fault::permission, "cannot tell which user runs this: " + errno_text(errno));
  }

  alignas(TOKEN_USER) std::array<uint8_t, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> found{};
  SECURITY_ATTRIBUTES attributes{sizeof(SECURITY_ATTRIBUTES), nullptr, FALSE};
};

ThisUser& this_user() {
  static ThisUser user;
  return user;
}

}  // namespace

bool failed() {
  switch (const DWORD code = ::GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
      errno = ENOENT;
      break;
    case ERROR_ACCESS_DENIED:
      errno = EACCES;
      break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case kDiskQuotaExceeded:
      errno = ENOSPC;
      break;
    default:
      errno = kFirstWindowsError + static_cast<int>(code & 0xFFFF);
  }
  return false;
}

Descriptor owned(HANDLE handle) {
  if (handle != nullptr && handle != INVALID_HANDLE_VALUE) return Descriptor(HandleToLong(handle));
  failed();
  return {};
}

std::wstring long_path(const std::filesystem::path& path) {
  std::wstring full(::GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  const size_t length = ::GetFullPathNameW(path.c_str(), full.size(), full.data(), nullptr);
  if (length == 0 || length >= full.size()) return path.native();
  full.resize(length);
  if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

Descriptor open_file(const std::filesystem::path& path, DWORD access, DWORD disposition,
                     DWORD flags) {
  const std::wstring name = long_path(path);
  return owned(::CreateFileW(name.c_str(), access,
                             FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                             disposition, flags, nullptr));
}

bool remove_file(const std::filesystem::path& path) {
  // A deleted file may keep its name until it is closed, but it can be given another first.
  const std::wstring aside = place_aside(path);
  return move_patiently(long_path(path), aside, 0) &&
         (::DeleteFileW(aside.c_str()) != 0 || failed());
}

bool move_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  const std::wstring source = long_path(from), target = long_path(to);
  if (replace_as_posix_does(from, target) ||
      move_patiently(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
    return true;
  }
  const bool is_read_only = (::GetFileAttributesW(target.c_str()) & FILE_ATTRIBUTE_READONLY) != 0;
  if (errno != EACCES || is_read_only) return false;
  // The target is open, on a file system that needs two steps for that.
  const std::wstring aside = place_aside(to);
  if (!move_patiently(target, aside, 0)) return false;
  if (!move_patiently(source, target, MOVEFILE_WRITE_THROUGH)) {
    ::MoveFileExW(aside.c_str(), target.c_str(), 0);
    return false;
  }
  ::DeleteFileW(aside.c_str());
  return true;
}

std::string random_name() {
  std::random_device entropy;
  std::string name(32, '0');
  for (char& digit : name) digit = "0123456789abcdef"[entropy() % 16];
  return name;
}

SECURITY_ATTRIBUTES* for_this_user() {
  return &this_user().attributes;
}

bool belongs_to_this_user(const Descriptor& object) {
  alignas(SECURITY_DESCRIPTOR) std::array<uint8_t, 256> security{};
  DWORD bytes = 0;
  PSID owner = nullptr;
  BOOL is_default = FALSE;
  return ::GetKernelObjectSecurity(handle_of(object), OWNER_SECURITY_INFORMATION, security.data(),
                                   security.size(), &bytes) != 0 &&
         ::GetSecurityDescriptorOwner(security.data(), &owner, &is_default) != 0 &&
         owner != nullptr && ::EqualSid(owner, this_user().id()) != 0;
}

Descriptor precise_timer(double seconds) {
  constexpr DWORD kHighResolution = 2;  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
  Descriptor timer =
      owned(::CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS));
  // A negative time counts from now, in units of 100 ns.
  LARGE_INTEGER due{};
  due.QuadPart = -1 - static_cast<int64_t>(std::clamp(seconds, 0.0, 1e6) * 1e7);
  if (!timer || ::SetWaitableTimer(handle_of(timer), &due, 0, nullptr, nullptr, FALSE) == 0) {
    return {};
  }
  return timer;
}

DWORD milliseconds_of(double seconds) {
  return static_cast<DWORD>(std::ceil(std::clamp(seconds, 0.0, 1e6) * 1e3));
}

}  // namespace win32
}  // namespace underfoot
