// The server's end of the control socket.
#pragma once

#include <functional>
#include <future>
#include <list>
#include <string>
#include <utility>

#include "runtime/control/requests.hpp"
#include "runtime/control/socket.hpp"
#include "shm/control_socket.hpp"

namespace underfoot {

/// It never waits for a client, and drops one that makes no progress for a few seconds.
class ControlListener {
 public:
  /// An Error that it or its result throws goes to the client.
  using Answerer = std::function<PendingAnswer(RequestKind, std::span<const uint8_t> question)>;

  /// Throws Error. The socket's name goes with the segments.
  ControlListener(const SegmentNames& names, std::string content_hash, Answerer answer);

  /// Waits until a client needs attention, `wake` is raised or the time is up, and does what can
  /// be done. Routes and maps are made in turn on another thread, so no event waits for one.
  void attend(const os::Wakeup& wake, double seconds);

 private:
  struct Client {
    ControlConnection socket;
    double deadline = 0;
    Bytes bytes = Bytes(sizeof(FrameHead));  ///< The request, and then the reply.
    size_t at = 0;
    enum { head, body, queued, planned_for, reply } stage = head;

    bool awaits_route() const { return stage == queued || stage == planned_for; }
    void begin_reply(Bytes frame) {
      bytes = std::move(frame);
      at = 0;
      stage = reply;
    }
  };

  void accept_clients();
  /// Sends or receives what it can. False once the client should be dropped.
  bool advance(Client& client);
  /// Does the part of a whole request that needs this thread, and returns what gives the reply's
  /// frame. Empty if the client has gone.
  PendingAnswer take_up(Client& client);
  void finish_route();
  void start_route();

  ControlSocket socket_;
  std::string content_hash_;
  Answerer answer_;
  std::list<Client> clients_;
  bool out_of_descriptors_ = false;
  os::Wakeup route_found_;
  std::future<Bytes> route_;  ///< Declared last, because its destructor waits for the thread.
};

}  // namespace underfoot
