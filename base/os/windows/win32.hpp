// The Windows API, and what its callers in base/os/ and shm/ share. A call that fails returns false
// or a closed Descriptor, and leaves the cause in errno.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <filesystem>
#include <string>

#include "base/os/file.hpp"

namespace underfoot::win32 {

/// Sets errno from the last Windows error, and returns false. An error that has no errno value of
/// its own gets one that errno_text() knows.
bool failed();

inline HANDLE handle_of(const Descriptor& descriptor) {
  return LongToHandle(descriptor.get());
}
/// Takes the result of a call that opens a handle, with either of Windows' values for a failure.
Descriptor owned(HANDLE handle);

/// The path in a form that may be longer than 260 characters.
std::wstring long_path(const std::filesystem::path& path);
/// Others may read, write, rename and remove the file while it is open, as on Linux.
Descriptor open_file(const std::filesystem::path& path, DWORD access, DWORD disposition,
                     DWORD flags = 0);
/// Both free the old name at once, even if its file is open.
bool remove_file(const std::filesystem::path& path);
bool move_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// 32 hexadecimal digits that nobody can guess.
std::string random_name();

/// Gives a new object to this user, and keeps all others out of it and of what it will hold. Throws
/// Error.
SECURITY_ATTRIBUTES* for_this_user();
/// Whether an object was made with for_this_user(). The handle needs READ_CONTROL.
bool belongs_to_this_user(const Descriptor& object);

/// A handle that is set after this time, to within about half a millisecond. A timeout would be
/// rounded up to the scheduler's tick of 15.6 ms. Closed before Windows 10 version 1803.
Descriptor precise_timer(double seconds);
/// Rounded up, for a call that waits.
DWORD milliseconds_of(double seconds);

}  // namespace underfoot::win32
