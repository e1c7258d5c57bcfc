// A scenario: a TOML file of timed events. docs/guides/events.md describes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/events/timed_event.hpp"

namespace underfoot {

inline constexpr int kScenarioVersion = 1;
inline constexpr size_t kMaxScenarioBytes = size_t{4} << 20;
/// With each step of a rise or spread.
inline constexpr size_t kMaxScenarioEvents = 100'000;

/// Turns a scenario's bytes into UTF-8. It is null in libunderfoot, which takes UTF-8 alone; the
/// `underfoot` program sets it to decode_text() as it starts.
inline std::string (*scenario_decoder)(std::string_view bytes, const std::string& name) = nullptr;

/// Plain events in the order of their times, and then of the file. Throws Error with the line.
std::vector<Cue> parse_scenario(std::string_view bytes, const std::string& name);

}  // namespace underfoot
