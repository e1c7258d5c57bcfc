// Makes std::filesystem::path take a narrow string as UTF-8.
//
// GCC 12 gives a path's string() in UTF-8, but builds a path from a string as if that were Latin-1
// (GCC bug 95048). Strings become paths in many places, most of them unseen. So the linker sends
// the one conversion that they all use to this file: see base/CMakeLists.txt.
#include <locale>

#include "base/os/windows/win32.hpp"

/// Stands in for std::codecvt<wchar_t, char, std::mbstate_t>::do_in().
extern "C" std::codecvt_base::result __wrap__ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_(
    const void* /*facet*/, std::mbstate_t& /*state*/, const char* from, const char* from_end,
    const char*& from_next, wchar_t* to, wchar_t* to_end, wchar_t*& to_next) {
  const int made =
      ::MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, from, static_cast<int>(from_end - from),
                            to, static_cast<int>(to_end - to));
  from_next = made > 0 ? from_end : from;
  to_next = to + made;
  return from_next == from_end ? std::codecvt_base::ok : std::codecvt_base::error;
}
