#include "runtime/control/client.hpp"

#include <chrono>

#include "base/os/thread.hpp"
#include "runtime/control/socket.hpp"
#include "shm/control_socket.hpp"
#include "shm/mapping.hpp"

namespace underfoot {
namespace {

/// One request and its reply.
class Exchange {
 public:
  Exchange(const SegmentNames& names, RequestKind kind, Patience patience)
      : names_(names), kind_(kind), patience_(patience) {}

  Bytes run(const Bytes& body) {
    if (body.size() > kMaxRequestBytes) {
      throw Error(Fault::limit, names_.subject() + "takes requests of at most " +
                                    size_text(kMaxRequestBytes) + "; send a smaller one");
    }
    deadline_ = monotonic_seconds() + patience_.to_begin;
    connect();
    send(frame_of(static_cast<uint16_t>(kind_), body));
    FrameHead head = receive_head();
    if (head.code == FrameHead::kBegun) {
      begun_ = true;
      deadline_ = monotonic_seconds() + patience_.to_finish;
      head = receive_head();
    }
    Bytes reply(head.bytes);
    receive(reply);
    if (head.code == FrameHead::kDone) return reply;
    throw Error(static_cast<Fault>(head.code),
                names_.subject() + std::string(reply.begin(), reply.end()));
  }

 private:
  void connect() {
    while (!(socket_ = ControlConnection::to_server(names_))) {
      if (monotonic_seconds() > deadline_) fail(Fault::timeout);
      os::sleep_for(std::chrono::milliseconds(2));
    }
  }

  /// If the server closes the connection early, its reply is still there to be read and says why.
  /// If the time runs out, receive() gives up, and learns whether the server has begun.
  void send(const Bytes& frame) {
    for (size_t at = 0; socket_.send_some(frame, at) == Transfer::would_block;) {
      if (!wait_for(socket_.awaited(true))) return;
    }
  }

  FrameHead receive_head() {
    std::array<uint8_t, sizeof(FrameHead)> bytes;
    receive(bytes);
    const auto head = ByteReader(bytes).get<FrameHead>();
    if (head.magic != kControlMagic || head.version != kControlVersion ||
        head.bytes > kMaxReplyBytes) {
      throw Error(Fault::version, names_.subject() + "speaks version " +
                                      std::to_string(head.version) + ", and this program " +
                                      std::to_string(kControlVersion) +
                                      "; use the libunderfoot of the server's release");
    }
    return head;
  }

  void receive(std::span<uint8_t> bytes) {
    for (size_t at = 0;;) {
      const Transfer result = socket_.receive_some(bytes, at);
      if (result == Transfer::done) return;
      if (gave_up_) fail(Fault::timeout);
      if (result == Transfer::closed) fail(Fault::loader_dead);
      if (!wait_for(socket_.awaited(false))) {
        // The server can send no more after this, so what has come by now decides the outcome.
        socket_.shut_down();
        gave_up_ = true;
      }
    }
  }

  /// False once the time is up.
  bool wait_for(os::Awaited awaited) const {
    const double left = deadline_ - monotonic_seconds();
    if (left > 0) os::wait_for_any({awaited}, left);
    return left > 0;
  }

  [[noreturn]] void fail(Fault fault) const {
    const char* outcome = kind_ != RequestKind::apply ? ""
                          : begun_                    ? ", and may have applied the event"
                                                      : ", and the event is not applied";
    throw Error(fault, names_.subject() +
                           (fault == Fault::timeout ? "does not answer in time" : "has gone") +
                           outcome + "; see `underfoot status " + names_.server + "`");
  }

  const SegmentNames& names_;
  RequestKind kind_;
  Patience patience_;
  ControlConnection socket_;
  double deadline_ = 0;
  bool begun_ = false, gave_up_ = false;
};

}  // namespace

Ask server_asker(const std::string& server, const std::string& content_hash, Patience patience) {
  return [names = SegmentNames(server), content_hash, patience](RequestKind kind,
                                                                const Bytes& question) {
    ByteWriter body;
    body.put_text(content_hash);
    body.put_bytes(question.data(), question.size());
    return Exchange(names, kind, patience).run(body.take());
  };
}

}  // namespace underfoot
