// The server's end of the control socket.
#pragma once

#include <functional>
#include <list>
#include <string>

#include "runtime/control/requests.hpp"
#include "runtime/control/socket.hpp"

namespace underfoot {

/// It never waits for a client, and drops one that makes no progress for a few seconds.
class ControlListener {
 public:
  /// An Error that it throws goes to the client.
  using Answerer = std::function<Bytes(RequestKind, std::span<const uint8_t> question)>;

  /// Throws Error. The socket's name goes with the segments.
  ControlListener(const SegmentNames& names, std::string content_hash, Answerer answer);

  /// Waits until a client needs attention, `wake` is readable or the time is up, and does what can
  /// be done.
  void attend(const Descriptor& wake, double seconds);

 private:
  struct Client {
    Descriptor socket;
    double deadline = 0;
    Bytes bytes = Bytes(sizeof(FrameHead));  ///< The request, and then the reply.
    size_t at = 0;
    enum { head, body, reply } stage = head;
  };

  void accept_clients();
  /// False when it is done with.
  bool advance(Client& client);
  Bytes reply_to(const Bytes& request);

  Descriptor socket_;
  std::string content_hash_;
  Answerer answer_;
  std::list<Client> clients_;
  bool out_of_descriptors_ = false;
};

}  // namespace underfoot
