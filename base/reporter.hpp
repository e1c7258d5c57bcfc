// How long-running work talks to whoever started it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace underfoot {

/// Called from any thread. The base class ignores everything.
class Reporter {
 public:
  virtual ~Reporter() = default;

  /// Something that was decided or found, such as an inferred up axis.
  virtual void note(const std::string& /*message*/) {}
  /// Something that may make the result differ from what the user meant, with the way out.
  virtual void warn(const std::string& /*message*/) {}
  /// May throw, to cancel the work.
  virtual void progress(std::string_view /*stage*/, uint64_t /*done*/, uint64_t /*total*/) {}
};

}  // namespace underfoot
