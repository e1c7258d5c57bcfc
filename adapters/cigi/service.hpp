// Takes the hosts' datagrams, and sends each host its frames.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "adapters/cigi/session.hpp"
#include "adapters/cigi/udp.hpp"
#include "adapters/gateway/program.hpp"

namespace underfoot::cigi {

inline constexpr size_t kMostHosts = 64;
/// For one frame's waiting and searching.
inline constexpr double kFrameSeconds = 5;

struct ServiceOptions {
  Endpoint own;
  /// With this there is one host, wherever its datagrams come from. Otherwise each sender is a
  /// host.
  std::optional<Endpoint> reply_to;
  /// Frames a second; it needs `reply_to`. Without it, each datagram makes a frame.
  std::optional<double> rate;
};

class Service {
 public:
  /// The ground must outlive it. Throws Error if the socket cannot be bound.
  Service(Ground& ground, const ServiceOptions& options);

  Endpoint own() const { return socket_.own(); }
  /// Waits a little for something to do, and does it.
  void step();
  /// One line of counts.
  std::string summary() const;

 private:
  struct Host {
    Session session;
    unsigned long long last_datagram = 0;
  };

  void take(const UdpSocket::Received& datagram);
  Session& session_of(Endpoint host);
  void send_frame(Endpoint host);

  Ground& ground_;
  const ServiceOptions options_;
  UdpSocket socket_;
  std::map<Endpoint, Host> hosts_;
  double next_frame_at_ = gateway::seconds_now();
  unsigned long long datagrams_ = 0;
  ResponseCounts responses_;
  gateway::FaultCounter malformed_, unsent_;
};

}  // namespace underfoot::cigi
