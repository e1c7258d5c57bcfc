#include "adapters/cigi/service.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace underfoot::cigi {

Service::Service(Ground& ground, const ServiceOptions& options)
    : ground_(ground), options_(options), socket_(options.own) {}

void Service::step() {
  double patience = 0.25;
  if (options_.rate && options_.reply_to) {
    if (const double now = gateway::seconds_now(); now >= next_frame_at_) {
      send_frame(*options_.reply_to);
      // Frames that were missed are not made up for.
      next_frame_at_ = std::max(next_frame_at_ + 1 / *options_.rate, now);
    }
    patience = std::min(patience, next_frame_at_ - gateway::seconds_now());
  }
  if (const auto datagram = socket_.receive(patience)) take(*datagram);
}

void Service::take(const UdpSocket::Received& datagram) {
  ++datagrams_;
  HostMessage message;
  try {
    message = parse_message(datagram.bytes);
  } catch (const Error& error) {
    malformed_.count("dropped a malformed datagram from " + datagram.sender.text() + ": " +
                     error.what());
    return;
  }
  const Endpoint host = options_.reply_to.value_or(datagram.sender);
  session_of(host).take(message);
  if (!options_.rate) send_frame(host);
}

Session& Service::session_of(Endpoint host) {
  if (hosts_.size() == kMostHosts && !hosts_.contains(host)) {
    hosts_.erase(std::ranges::min_element(
        hosts_, {}, [](const auto& entry) { return entry.second.last_datagram; }));
  }
  Host& known = hosts_[host];
  known.last_datagram = datagrams_;
  return known.session;
}

void Service::send_frame(Endpoint host) {
  ground_.allow(kFrameSeconds);
  const Reply reply = session_of(host).end_frame(ground_, responses_);
  for (const Datagram& datagram : reply.datagrams()) {
    if (socket_.send(host, datagram)) continue;
    const std::string cause = errno_text(errno);
    unsent_.count("cannot send to " + host.text() + ": " + cause);
  }
}

std::string Service::summary() const {
  return "datagrams " + std::to_string(datagrams_) + ", malformed " +
         std::to_string(malformed_.total()) + ", responses " + std::to_string(responses_.all) +
         ", without an answer " + std::to_string(responses_.unanswered);
}

}  // namespace underfoot::cigi
