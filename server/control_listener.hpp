// The server's end of the control socket.
#pragma once

#include <functional>
#include <list>
#include <string>
#include <utility>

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
  /// be done. It plans one route at most, and last, so that no event waits behind a queue of them.
  void attend(const Descriptor& wake, double seconds);

 private:
  struct Client {
    Descriptor socket;
    double deadline = 0;
    Bytes bytes = Bytes(sizeof(FrameHead));  ///< The request, and then the reply.
    size_t at = 0;
    enum { head, body, queued, reply } stage = head;

    void begin_reply(Bytes frame) {
      bytes = std::move(frame);
      at = 0;
      stage = reply;
    }
  };

  void accept_clients();
  std::list<Client>::iterator first_queued();
  /// False when it is done with.
  bool advance(Client& client);
  /// Carries out a whole request. False if the client has gone.
  bool take_up(Client& client);
  Bytes reply_to(const Bytes& request);

  Descriptor socket_;
  std::string content_hash_;
  Answerer answer_;
  std::list<Client> clients_;
  bool out_of_descriptors_ = false;
};

}  // namespace underfoot
