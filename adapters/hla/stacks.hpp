// The events that stand, as a stack: an undo pops it, a reset empties it, and any other event is
// pushed. A terrain's state depends on nothing else, so hosts agree once their stacks do, whatever
// generations they have.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "adapters/hla/event.hpp"

namespace underfoot::hla {

/// Names a stack by a digest of its events.
using Stack = uint64_t;
inline constexpr Stack kEmptyStack = 0;

/// Every stack that has been met. They share what they have in common.
class Stacks {
 public:
  Stack after(Stack stack, const SharedEvent& event);
  size_t depth(Stack stack) const;
  Stack deeper(Stack a, Stack b) const { return depth(a) > depth(b) ? a : b; }
  /// The digest of the event that an undo would take back; 0 if there is none.
  uint64_t top_digest(Stack stack) const;
  /// The deepest stack that both begin with.
  Stack common(Stack a, Stack b) const;
  /// The events that lead from one to the other.
  std::vector<SharedEvent> way(Stack from, Stack to) const;

 private:
  struct Top {
    Stack below;
    size_t depth;
    SharedEvent event;
  };

  std::unordered_map<Stack, Top> tops_;
};

}  // namespace underfoot::hla
