// Events and hazards in words and in JSON, for `event` and `status`.
#pragma once

#include <string>

#include "cli/output.hpp"
#include "runtime/control/run_state.hpp"

namespace underfoot::cli {

/// Such as "1 flood over 2.5 km2, wetness 0.5", or "nothing stands".
std::string hazards_text(const HazardStatus& status);
Json hazards_json(const HazardStatus& status);

/// As it is typed after `underfoot event NAME`, with exact numbers.
std::string event_text(const Event& event);
/// With a scenario's keys.
Json event_json(uint32_t generation, const TimedEvent& timed);

}  // namespace underfoot::cli
