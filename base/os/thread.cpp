#include "base/os/thread.hpp"

#include <charconv>

#include "base/error.hpp"

namespace underfoot::os {
namespace {

/// As many as Linux's cpu_set_t holds.
constexpr unsigned kMostProcessors = 1024;

std::vector<unsigned> parse_cpus(const std::string& list) {
  std::vector<unsigned> cpus;
  const char* next = list.data();
  const char* end = next + list.size();
  const auto refuse = [&] {
    throw Error("\"" + list + "\" is not a list of processors; write one such as 2 or 2,4-5");
  };
  const auto take = [&](char mark) {
    while (next != end && *next == ' ') ++next;
    return next != end && *next == mark && ++next != nullptr;
  };
  const auto number = [&] {
    take(' ');
    unsigned value = 0;
    const auto parsed = std::from_chars(next, end, value);
    if (parsed.ec != std::errc() || value >= kMostProcessors) refuse();
    next = parsed.ptr;
    return value;
  };
  do {
    const unsigned first = number();
    const unsigned last = take('-') ? number() : first;
    if (last < first) refuse();
    for (unsigned cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  } while (take(','));
  if (next != end) refuse();
  return cpus;
}

}  // namespace

void apply_scheduling(const Scheduling& scheduling) {
  if (!scheduling.cpus.empty()) pin_thread(parse_cpus(scheduling.cpus), scheduling.cpus);
  const int priority = scheduling.priority;
  if (priority == 0) return;
  if (priority < 1 || priority > 99) {
    throw Error("priority " + std::to_string(priority) + " is out of range; use 1 to 99");
  }
  raise_priority(priority);
}

}  // namespace underfoot::os
