// Mapped memory, and what it takes for a real-time call never to fault on it.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>

namespace underfoot {

/// Copies share the mapping, which goes with the last of them.
class Mapping {
 public:
  Mapping() = default;
  Mapping(std::shared_ptr<void> memory, size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}

  /// Zeroed memory of this process alone. It takes no room until it is touched, unless it is
  /// `prefaulted`. Throws Error.
  static Mapping anonymous(size_t bytes, bool prefaulted);

  void* data() const { return memory_.get(); }
  size_t size() const { return bytes_; }

  /// Enters every page in this process's page table, which a fork does not inherit.
  void prefault() const;
  /// Whether the system agreed to keep it out of swap.
  bool lock() const;

 private:
  std::shared_ptr<void> memory_;
  size_t bytes_ = 0;
};

/// Locks each segment that is not empty. If it cannot and that is `required`, throws Error with the
/// way out.
bool lock_segments(std::initializer_list<Mapping> segments, bool required);

/// Touches this library's code and constants, and the stack that a real-time call can use.
void prefault_code_and_stack();

/// Seconds of the monotonic clock, which all processes of a host share.
double monotonic_seconds();

}  // namespace underfoot
