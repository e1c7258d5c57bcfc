#include "bench/support/compile.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace underfoot::bench {

namespace {

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

CompileCost compile(const std::filesystem::path& input, const std::filesystem::path& output,
                    const testing::Words& options) {
  testing::Words arguments{"compile", input, "-o", output};
  arguments.insert(arguments.end(), options.begin(), options.end());
  testing::Words command = testing::underfoot_command(arguments);
  std::vector<char*> words(command.size() + 1);
  std::transform(command.begin(), command.end(), words.begin(),
                 [](std::string& word) { return word.data(); });

  // Not a testing::Process, which gives up long before a large raster is done on a slow disk.
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = ::fork();
  if (child == 0) {
    ::dup2(::open("/dev/null", O_WRONLY), STDOUT_FILENO);
    ::execv(words[0], words.data());
    ::_exit(127);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || ::wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw std::runtime_error("cannot compile " + input.string());
  }
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          static_cast<double>(usage.ru_maxrss) * 1024,
          seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)};
}

}  // namespace underfoot::bench
