#include "cli/output.hpp"

#include <cerrno>
#include <cstdio>

#include "base/error.hpp"

namespace underfoot::cli {
namespace {

[[noreturn]] void fail_to_write() {
  throw Error(Fault::io, "standard output: cannot write: " + errno_text(errno));
}

}  // namespace

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_write();
}

void flush_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail_to_write();
}

void print_row(std::string_view label, std::string_view value) {
  print("{:<11}{}\n", label, printable(value));
}

void print_message(std::string_view kind, std::string_view message) {
  const std::string line = fmt::format("underfoot: {}: {}\n", kind, printable(message));
  std::fwrite(line.data(), 1, line.size(), stderr);
  std::fflush(stderr);  // It has a buffer on Windows.
}

std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& letter : shown) {
    if ((letter & 0xFF) < ' ' || letter == '\x7F') letter = ' ';
  }
  return shown;
}

std::string counted(unsigned long long count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace underfoot::cli
