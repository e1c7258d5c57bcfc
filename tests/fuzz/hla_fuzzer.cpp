// Any parameters are refused with Error, or are a message that is sent on as it was understood.
// The first byte chooses the class. Each parameter is a byte for its name, one for its size, and
// its bytes.

#include "adapters/hla/messages.hpp"
#include "base/error.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::hla;
using namespace underfoot::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const auto& [interaction, names] = interaction_classes()[data[0] % interaction_classes().size()];
  Parameters parameters;
  for (size_t at = 1; at + 2 <= size; at += 2 + data[at + 1]) {
    parameters[names[data[at] % names.size()]] = text_of(data, size).substr(at + 2, data[at + 1]);
  }
  Parameters sent;
  try {
    sent = encode(decode(interaction, parameters));
  } catch (const Error&) {
    return 0;
  }
  insist(encode(decode(interaction, sent)) == sent, "what is sent is read back the same");
  return 0;
}
