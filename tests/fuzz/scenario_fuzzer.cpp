// Any bytes are a scenario of well-formed events in order, or are refused with Error.

#include "runtime/events/scenario.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<Cue> cues;
  try {
    cues = parse_scenario(text_of(data, size), "drill.toml");
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with("drill.toml"), "a refusal names the file");
    return 0;
  }
  insist(cues.size() <= kMaxScenarioEvents, "it keeps to its limit");
  double time = 0;
  for (const Cue& cue : cues) {
    insist(cue.timed.time >= time, "its events are in order");
    time = cue.timed.time;
  }
  if (!cues.empty()) check_event_form(cues[size % cues.size()].timed.event);
  return 0;
}
