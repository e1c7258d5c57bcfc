// This host's server, and a copy of its run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/hla/stacks.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::hla {

struct LocalEvent {
  SharedEvent event;
  Stack before = kEmptyStack;
  /// For an event that was raised on this host, a digest that is the same after a restart.
  uint64_t request = 0;
  bool is_relayed = false;  ///< This object applied it.
};

/// Every call throws once the server has gone, stalled or restarted. The copy is then of no use.
class LocalServer {
 public:
  explicit LocalServer(const std::string& name);

  const std::string& content_hash() const { return content_hash_; }
  Stacks& stacks() { return stacks_; }
  /// The event at index n made generation n + 1.
  const std::vector<LocalEvent>& run() const { return run_; }
  Stack stack() const { return stack_; }

  /// Adds the server's new events to the copy.
  void read();
  /// Returns the reason if the server refuses it. Others' events may come before it in the copy.
  std::optional<std::string> apply(const SharedEvent& event, uint64_t request = 0);
  /// At the end of the copy. Empty if the server has gone further.
  std::string state_hash();

 private:
  void check_alive() const;
  void read_up_to(uint32_t generation);
  void append(SharedEvent event, uint64_t request, bool is_relayed);

  std::string name_;
  uf::Terrain terrain_;
  uint32_t starts_;
  std::string content_hash_;
  uf_hazards last_known_;
  Stacks stacks_;
  std::vector<LocalEvent> run_;
  Stack stack_ = kEmptyStack;
};

}  // namespace underfoot::hla
