// The interactions of Underfoot.xml, which says what each means.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "adapters/hla/event.hpp"

namespace underfoot::hla {

/// A number or a text that was left out is 0 or empty.
struct EventRequest {
  uint64_t term = 0, request = 0, takes_back = 0;
  SharedEvent event;
};

struct OrderedEvent {
  uint64_t term = 0, request = 0, sequence = 0;
  SharedEvent event;
};

struct Refusal {
  uint64_t term = 0, request = 0;
  std::string reason;
};

struct HistoryRequest {
  uint64_t term = 0, request = 0, from = 0;
};

struct LeaderStatus {
  uint64_t term = 0, request = 0, sequence = 0;
  std::string federate, content_hash, state_hash;
};

struct Mismatch {
  std::string federate, reason;
};

using Message =
    std::variant<EventRequest, OrderedEvent, Refusal, HistoryRequest, LeaderStatus, Mismatch>;

struct InteractionClass {
  const char* name;
  std::vector<const char*> parameters;
};

/// In the order of Message's alternatives.
const std::vector<InteractionClass>& interaction_classes();

Parameters encode(const Message& message);
/// Throws Error if the class is unknown or a parameter is malformed.
Message decode(const std::string& interaction, const Parameters& parameters);

}  // namespace underfoot::hla
