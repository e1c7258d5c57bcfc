#include "base/os/process.hpp"

#include <cstdlib>

#include "base/os/windows/win32.hpp"

// The C library's own parser of the command line, which no header of MinGW declares.
extern "C" int __wgetmainargs(int* count, wchar_t*** arguments, wchar_t*** environment,
                              int expand_wildcards, int* start_info);

namespace underfoot::os {

int process_id() {
  return static_cast<int>(::GetCurrentProcessId());
}

void around_forks(void (* /*before*/)(), void (* /*after*/)()) {}

std::vector<std::string> begin_program(int /*argc*/, char** /*argv*/) {
  // The console outlives this program, so it gets its code page back.
  static const UINT kCodePage = ::GetConsoleOutputCP();
  if (kCodePage != 0 && ::SetConsoleOutputCP(CP_UTF8) != 0) {
    std::atexit([] { ::SetConsoleOutputCP(kCodePage); });
  }
  // Without a buffer the C library writes to a console byte by byte, which splits a character.
  for (std::FILE* stream : {stdout, stderr}) std::setvbuf(stream, nullptr, _IOFBF, 1 << 12);

  // main() gets its arguments in the system's code page, which lacks most letters.
  int count = 0, start_info = 0;
  wchar_t **wide = nullptr, **environment = nullptr;
  __wgetmainargs(&count, &wide, &environment, 0, &start_info);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(std::filesystem::path(wide[i]).string());
  return arguments;
}

const std::atomic<bool>& catch_stop_signals() {
  static constinit std::atomic<bool> stop_asked{false};
  const auto handle = [](DWORD event) -> BOOL {
    // A service is told whenever anybody logs off.
    if (event == CTRL_LOGOFF_EVENT) return TRUE;
    stop_asked = true;
    // After the other events, Windows ends the process as soon as this returns. So this thread
    // waits, and goes with the process when main() has finished.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) ::Sleep(INFINITE);
    return TRUE;
  };
  ::SetConsoleCtrlHandler(handle, TRUE);
  return stop_asked;
}

void prefer_huge_pages(void* /*memory*/, size_t /*bytes*/) {
  // Windows gives large pages only when memory is allocated, and only to a privileged user.
}

}  // namespace underfoot::os
