// The frames that cross a server's control socket.
//
// A connection carries one request. The server answers with an empty kBegun frame, and acts only if
// that could be sent; then it sends the result. So a client that gives up, and has not been sent
// kBegun by then, knows that nothing has changed.
#pragma once

#include <cstdint>
#include <span>

#include "base/os/socket.hpp"
#include "runtime/events/timed_event.hpp"
#include "shm/segment_file.hpp"

namespace underfoot {

inline constexpr uint32_t kControlMagic = 0x54434655;
inline constexpr uint16_t kControlVersion = 2;
inline constexpr uint32_t kMaxRequestBytes = 1 << 20;
/// Enough for the largest mobility map.
inline constexpr uint32_t kMaxReplyBytes = 129 << 20;

/// The same in every version. A request's body is the client's content hash as a text (empty for
/// any), then the question. A reply's is the answer, or a Fault's message.
struct FrameHead {
  static constexpr uint16_t kDone = 0, kBegun = UINT16_MAX;

  uint32_t magic = kControlMagic;
  uint16_t version = kControlVersion;
  uint16_t code = 0;  ///< A RequestKind; in a reply, one of the above or a Fault.
  uint32_t bytes = 0;
};

inline Bytes frame_of(uint16_t code, std::span<const uint8_t> body) {
  ByteWriter out;
  out.put(FrameHead{.code = code, .bytes = static_cast<uint32_t>(body.size())});
  out.put_bytes(body.data(), body.size());
  return out.take();
}

}  // namespace underfoot
