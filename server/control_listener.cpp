#include "server/control_listener.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

namespace underfoot {
namespace {

/// Any more wait in the kernel's queue.
constexpr size_t kMostClients = 128;
/// Less than a client's patience, so that one who queues behind stalled ones is still served.
constexpr double kSilenceSeconds = 3;

Bytes refusal(Fault fault, const std::string& message) {
  return frame_of(static_cast<uint16_t>(fault),
                  {reinterpret_cast<const uint8_t*>(message.data()), message.size()});
}

}  // namespace

ControlListener::ControlListener(const SegmentNames& names, std::string content_hash,
                                 Answerer answer)
    : socket_(listen_for_requests(names)),
      content_hash_(std::move(content_hash)),
      answer_(std::move(answer)) {}

void ControlListener::attend(const Descriptor& wake, double seconds) {
  const bool has_room = clients_.size() < kMostClients && !out_of_descriptors_;
  std::vector<pollfd> watched{{wake.get(), POLLIN, 0}, {has_room ? socket_.get() : -1, POLLIN, 0}};
  for (const Client& client : clients_) {
    const short wanted = client.stage == Client::reply ? POLLOUT : POLLIN;
    watched.push_back({client.socket.get(), wanted, 0});
  }
  if (first_queued() != clients_.end()) seconds = 0;
  const timespec wait{0, std::lround(std::clamp(seconds, 0.0, 0.25) * 1e9)};
  ::ppoll(watched.data(), watched.size(), &wait, nullptr);

  accept_clients();
  // Each has its turn before it is judged, since the delay may have been this thread's.
  clients_.remove_if([this](Client& client) {
    const double now = monotonic_seconds();
    return !advance(client) || (client.stage != Client::queued && now > client.deadline);
  });
  if (const auto next = first_queued();
      next != clients_.end() && !(take_up(*next) && advance(*next))) {
    clients_.erase(next);
  }
}

std::list<ControlListener::Client>::iterator ControlListener::first_queued() {
  return std::ranges::find(clients_, Client::queued, &Client::stage);
}

void ControlListener::accept_clients() {
  while (clients_.size() < kMostClients) {
    Descriptor socket(::accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    out_of_descriptors_ = !socket && errno != EAGAIN;
    if (!socket) return;
    clients_.push_back({std::move(socket), monotonic_seconds() + kSilenceSeconds});
  }
}

bool ControlListener::advance(Client& client) {
  while (client.stage != Client::queued) {
    const size_t before = client.at;
    const Transfer result = client.stage == Client::reply
                                ? send_some(client.socket, client.bytes, client.at)
                                : receive_some(client.socket, client.bytes, client.at);
    if (client.at > before) client.deadline = monotonic_seconds() + kSilenceSeconds;
    if (result != Transfer::done) return result == Transfer::would_block;
    if (client.stage == Client::reply) return false;

    const auto head = ByteReader(client.bytes).get<FrameHead>();
    if (head.magic != kControlMagic || head.version != kControlVersion) {
      client.begin_reply(refusal(Fault::version, "speaks another version"));
    } else if (head.bytes > kMaxRequestBytes) {
      client.begin_reply(refusal(Fault::limit, "the request is too large"));
    } else if (client.stage == Client::head) {
      client.bytes.resize(sizeof head + head.bytes);
      client.stage = Client::body;
    } else if (static_cast<RequestKind>(head.code) == RequestKind::route) {
      client.stage = Client::queued;
    } else if (!take_up(client)) {
      return false;
    }
  }
  return true;
}

bool ControlListener::take_up(Client& client) {
  size_t sent = 0;
  if (send_some(client.socket, frame_of(FrameHead::kBegun, {}), sent) != Transfer::done) {
    return false;
  }
  client.begin_reply(reply_to(client.bytes));
  return true;
}

Bytes ControlListener::reply_to(const Bytes& request) {
  try {
    ByteReader in(request);
    const auto head = in.get<FrameHead>();
    const std::string content = in.get_text();
    if (!content.empty() && content != content_hash_) {
      throw Error(Fault::loader_dead, "now serves another terrain; attach again");
    }
    const Bytes answer = answer_(static_cast<RequestKind>(head.code),
                                 in.get_bytes(head.bytes - sizeof(uint32_t) - content.size()));
    if (answer.size() > kMaxReplyBytes) {
      throw Error(Fault::limit, "the answer is larger than " + size_text(kMaxReplyBytes));
    }
    return frame_of(FrameHead::kDone, answer);
  } catch (const Error& error) {
    return refusal(error.fault(), error.what());
  } catch (const std::bad_alloc&) {
    return refusal(Fault::memory, "out of memory");
  } catch (const std::exception& error) {
    return refusal(Fault::internal, error.what());
  }
}

}  // namespace underfoot
