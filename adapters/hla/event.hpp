// An event as a value, between the C API's struct and an interaction's parameters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "adapters/hla/encoding.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::hla {

class SharedEvent {
 public:
  SharedEvent() : SharedEvent(UF_EVENT_RESET) {}
  /// One with no members, such as an undo.
  explicit SharedEvent(int kind);
  /// Throws Error if it has a member that the FOM module lacks.
  explicit SharedEvent(const uf_event& event);
  /// Throws Error if one is malformed. Whether the members suit the kind is for a server to say.
  explicit SharedEvent(const Parameters& parameters);

  static std::vector<const char*> parameter_names();

  int kind() const { return numbers_.kind; }
  /// Such as "crater".
  std::string kind_name() const;
  Parameters parameters() const;
  /// Its pointers lead into this object.
  uf_event c_view() const;
  /// The same on every host for the same event and seed, and never 0.
  uint64_t digest(uint64_t seed = 0) const;

 private:
  uf_event numbers_{};  ///< Its pointers are null.
  std::string id_, material_;
  std::vector<double> line_;
};

}  // namespace underfoot::hla
