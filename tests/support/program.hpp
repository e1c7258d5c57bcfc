// The real `underfoot` program, for the tests that underfoot_program_tests() builds.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/process.hpp"

namespace underfoot::testing {

using Words = std::vector<std::string>;

/// The program's path, then `arguments`.
Words underfoot_command(const Words& arguments);
Finished run_underfoot(const Words& arguments, const ProcessOptions& options = {});

/// The message, if the program refused as it should: exit status 2, nothing on standard output,
/// and one error line, last, on standard error. Else it fails the test.
std::string refusal_of(const Words& arguments, const ProcessOptions& options = {});

/// A server's name that no other test or process has.
std::string unique_server_name();
/// The files in /dev/shm that belong to a server of this name.
std::vector<std::string> segments_of(const std::string& name);

/// `underfoot serve`, ready for clients. It is stopped cleanly if it still runs at the end.
class Served {
 public:
  explicit Served(const std::filesystem::path& database, const Words& options = {},
                  std::string name = unique_server_name());
  ~Served();

  const std::string& name() const { return name_; }
  const std::string& ready_line() const { return ready_line_; }
  Process& process() { return process_; }

 private:
  std::string name_;
  Process process_;
  std::string ready_line_;
};

/// Lines, each split at every comma.
std::vector<Words> csv_rows(const std::string& text);

}  // namespace underfoot::testing
