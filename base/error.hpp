// The one exception type that carries a message for the user.
#pragma once

#include <stdexcept>
#include <string>

namespace underfoot {

/// What went wrong, for callers that act on it. The values are those of the C API's UF_ERR_* codes.
enum class Fault {
  argument = 1,
  io = 2,
  format = 3,
  version = 4,
  no_server = 5,
  memory = 6,
  no_cursor = 7,
  timeout = 8,
  loader_dead = 9,
  permission = 10,
  busy = 11,
  bad_page = 12,
  internal = 13,
  no_route = 14,
  limit = 15,
};

/// The message is complete as it stands: "file: place: cause; way out".
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  /// Bad arguments or bad input.
  explicit Error(const std::string& message) : Error(Fault::argument, message) {}

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

struct Failure {
  Fault fault;
  const char* message;  ///< Valid until the catch block ends.
};

/// Describes the exception that is being handled, so call it only in a catch block. It allocates
/// nothing, and so can report a lack of memory.
Failure current_failure() noexcept;

/// The system's text for an errno value. base/os/ defines it.
std::string errno_text(int code);

/// A size as people write it, such as "256 MiB" or "1.5 GiB".
std::string size_text(unsigned long long bytes);

}  // namespace underfoot
