#include "runtime/server/control_listener.hpp"

#include <algorithm>
#include <cstring>
#include <system_error>

#include "base/os/thread.hpp"

namespace underfoot {
namespace {

/// Any more wait in the kernel's queue.
constexpr size_t kMostClients = 128;
/// Less than a client's patience, so that one who queues behind stalled ones is still served.
constexpr double kSilenceSeconds = 3;

Bytes refusal(Failure failure) {
  return frame_of(
      static_cast<uint16_t>(failure.fault),
      {reinterpret_cast<const uint8_t*>(failure.message), std::strlen(failure.message)});
}

Bytes reply_with(const PendingAnswer& pending) {
  try {
    const Bytes answer = pending();
    if (answer.size() > kMaxReplyBytes) {
      throw Error(Fault::limit, "the answer is larger than " + size_text(kMaxReplyBytes));
    }
    return frame_of(FrameHead::kDone, answer);
  } catch (const std::exception&) {
    return refusal(current_failure());
  }
}

}  // namespace

ControlListener::ControlListener(const SegmentNames& names, std::string content_hash,
                                 Answerer answer)
    : socket_(names), content_hash_(std::move(content_hash)), answer_(std::move(answer)) {}

void ControlListener::attend(const os::Wakeup& wake, double seconds) {
  std::vector<os::Awaited> awaited{wake.awaited(), route_found_.awaited()};
  if (clients_.size() < kMostClients && !out_of_descriptors_) awaited.push_back(socket_.awaited());
  for (const Client& client : clients_) {
    if (!client.awaits_route())
      awaited.push_back(client.socket.awaited(client.stage == Client::reply));
  }
  os::wait_for_any(awaited, std::min(seconds, 0.25));

  accept_clients();
  finish_route();
  // Each client is served before its deadline is checked, since this thread may have caused the
  // delay.
  clients_.remove_if([this](Client& client) {
    const double now = monotonic_seconds();
    return !advance(client) || (!client.awaits_route() && now > client.deadline);
  });
  // This comes last, so that the route takes account of the events that arrived in this round.
  start_route();
}

void ControlListener::finish_route() {
  if (!route_found_.take()) return;
  std::ranges::find(clients_, Client::planned_for, &Client::stage)->begin_reply(route_.get());
}

void ControlListener::start_route() {
  while (!route_.valid()) {
    const auto next = std::ranges::find(clients_, Client::queued, &Client::stage);
    if (next == clients_.end()) return;
    const PendingAnswer reply = take_up(*next);
    if (!reply) {
      clients_.erase(next);
      continue;
    }
    try {
      route_ = std::async(std::launch::async, [this, reply] {
        os::name_thread("uf-routes");
        Bytes frame = reply();
        route_found_.raise();
        return frame;
      });
      next->stage = Client::planned_for;
    } catch (const std::system_error&) {
      next->begin_reply(reply());  // The system allows no more threads.
    }
  }
}

void ControlListener::accept_clients() {
  while (clients_.size() < kMostClients) {
    ControlConnection socket = socket_.accept();
    out_of_descriptors_ = !socket && errno != EAGAIN;
    if (!socket) return;
    clients_.push_back({std::move(socket), monotonic_seconds() + kSilenceSeconds});
  }
}

bool ControlListener::advance(Client& client) {
  while (!client.awaits_route()) {
    const size_t before = client.at;
    const Transfer result = client.stage == Client::reply
                                ? client.socket.send_some(client.bytes, client.at)
                                : client.socket.receive_some(client.bytes, client.at);
    if (client.at > before) client.deadline = monotonic_seconds() + kSilenceSeconds;
    if (result != Transfer::done) return result == Transfer::would_block;
    if (client.stage == Client::reply) return false;

    const auto head = ByteReader(client.bytes).get<FrameHead>();
    if (head.magic != kControlMagic || head.version != kControlVersion) {
      client.begin_reply(refusal({Fault::version, "speaks another version"}));
    } else if (head.bytes > kMaxRequestBytes) {
      client.begin_reply(refusal({Fault::limit, "the request is too large"}));
    } else if (client.stage == Client::head) {
      client.bytes.resize(sizeof head + head.bytes);
      client.stage = Client::body;
    } else if (is_slow(static_cast<RequestKind>(head.code))) {
      client.stage = Client::queued;
    } else if (const PendingAnswer reply = take_up(client)) {
      client.begin_reply(reply());
    } else {
      return false;
    }
  }
  return true;
}

PendingAnswer ControlListener::take_up(Client& client) {
  size_t sent = 0;
  if (client.socket.send_some(frame_of(FrameHead::kBegun, {}), sent) != Transfer::done) return {};
  try {
    ByteReader in(client.bytes);
    const auto head = in.get<FrameHead>();
    const std::string content = in.get_text();
    if (!content.empty() && content != content_hash_) {
      throw Error(Fault::loader_dead, "now serves another terrain; attach again");
    }
    return std::bind_front(reply_with,
                           answer_(static_cast<RequestKind>(head.code),
                                   in.get_bytes(head.bytes - sizeof(uint32_t) - content.size())));
  } catch (const std::exception&) {
    return ready_answer(refusal(current_failure()));
  }
}

}  // namespace underfoot
