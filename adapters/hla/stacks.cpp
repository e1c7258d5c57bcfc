#include "adapters/hla/stacks.hpp"

#include <algorithm>

namespace underfoot::hla {

Stack Stacks::after(Stack stack, const SharedEvent& event) {
  if (event.kind() == UF_EVENT_RESET) return kEmptyStack;
  if (event.kind() == UF_EVENT_UNDO) return stack == kEmptyStack ? stack : tops_.at(stack).below;
  const Stack pushed = event.digest(stack);
  tops_.try_emplace(pushed, Top{stack, depth(stack) + 1, event});
  return pushed;
}

size_t Stacks::depth(Stack stack) const {
  return stack == kEmptyStack ? 0 : tops_.at(stack).depth;
}

uint64_t Stacks::top_digest(Stack stack) const {
  return stack == kEmptyStack ? 0 : tops_.at(stack).event.digest();
}

Stack Stacks::common(Stack a, Stack b) const {
  while (a != b) {
    Stack& popped = depth(a) > depth(b) ? a : b;
    popped = tops_.at(popped).below;
  }
  return a;
}

std::vector<SharedEvent> Stacks::way(Stack from, Stack to) const {
  const Stack base = common(from, to);
  std::vector<SharedEvent> events;
  for (Stack stack = to; stack != base; stack = tops_.at(stack).below) {
    events.push_back(tops_.at(stack).event);
  }
  const size_t pops = depth(from) - depth(base);
  if (base == kEmptyStack && pops > 1) {
    events.emplace_back(UF_EVENT_RESET);
  } else {
    events.insert(events.end(), pops, SharedEvent(UF_EVENT_UNDO));
  }
  std::ranges::reverse(events);
  return events;
}

}  // namespace underfoot::hla
