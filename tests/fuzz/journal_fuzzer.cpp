// Any bytes are a journal whose sound part reads the same alone, or are refused with Error. No
// fuzzer guesses a checksum, so the bytes are also read as the inside of a record.

#include "runtime/events/journal.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

namespace {

void read_as_journal(std::span<const uint8_t> bytes) {
  Journal journal;
  try {
    journal = parse_journal({bytes.begin(), bytes.end()}, "run.ufj");
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with("run.ufj"), "a refusal names the file");
    return;
  }
  insist(journal.end.bytes <= bytes.size(), "it ends in the file");
  const std::span sound_bytes = bytes.first(journal.end.bytes);
  const Journal sound = parse_journal({sound_bytes.begin(), sound_bytes.end()}, "run.ufj");
  insist(sound.events.size() == journal.events.size() && sound.end.bytes == journal.end.bytes,
         "a torn end holds no event");
}

void read_as_event(std::span<const uint8_t> bytes) {
  try {
    ByteReader in(bytes);
    const TimedEvent timed = get_timed_event(in);
    ByteWriter out;
    put_timed_event(out, timed);
    const Bytes again = out.take();
    insist(again.size() <= bytes.size() && std::equal(again.begin(), again.end(), bytes.begin()),
           "an event is written as it was read");
    check_event_form(timed.event);
  } catch (const Error&) {
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::span bytes(data, size);
  read_as_journal(bytes);
  // Where the first event of a server's journal lies.
  constexpr size_t kFirstEvent = 104;
  if (size > kFirstEvent) read_as_event(bytes.subspan(kFirstEvent));
  return 0;
}
