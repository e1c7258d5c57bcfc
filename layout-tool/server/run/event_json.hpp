// Events as the page sends and lists them. The keys are the members of uf_event.
#pragma once

#include <string>
#include <vector>

#include "base/json/json.hpp"
#include "base/settings/setting.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::tool {

/// An event, and the strings and points that it refers to.
struct RequestedEvent {
  /// Checks each member's form, and leaves their ranges to the server. Throws Error.
  explicit RequestedEvent(const Setting& given);
  RequestedEvent(const RequestedEvent&) = delete;
  RequestedEvent& operator=(const RequestedEvent&) = delete;

  uf_event event{};
  std::string id, material;
  std::vector<double> line;
};

Json describe_event(const uf_event& event);

}  // namespace underfoot::tool
