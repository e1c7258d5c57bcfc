// Any bytes are refused with Error, or are a host's message whose replies are whole packets.

#include "adapters/cigi/session.hpp"
#include "base/error.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::cigi;
using namespace underfoot::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Geodesy geodesy(Geodesy::crs_around({}, {}), 0);
  static Ground ground(uf::Terrain::open(UNDERFOOT_FUZZ_TERRAIN), geodesy);
  Session session;
  try {
    session.take(parse_message({data, size}));
  } catch (const Error&) {
    return 0;
  }
  ResponseCounts counts;
  // The second frame has the periodic requests.
  for (int frame = 0; frame < 2; ++frame) {
    ground.allow(0.2);
    const Reply reply = session.end_frame(ground, counts);
    for (const Datagram& datagram : reply.datagrams()) {
      size_t at = 0;
      while (at < datagram.size()) at += datagram.at(at + 1);
      insist(at == datagram.size() && at <= kMostReplyBytes, "a reply is whole packets that fit");
    }
  }
  return 0;
}
