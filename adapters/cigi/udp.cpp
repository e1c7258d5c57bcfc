#include "adapters/cigi/udp.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>

#include "base/error.hpp"
#include "base/os/socket.hpp"

namespace underfoot::cigi {
namespace {

struct SocketAddress {
  sockaddr_in inet{};
  socklen_t bytes = sizeof inet;

  SocketAddress() = default;
  explicit SocketAddress(Endpoint at) : inet{AF_INET, htons(at.port), {at.address}, {}} {}
  sockaddr* general() { return reinterpret_cast<sockaddr*>(&inet); }
  Endpoint endpoint() const { return {inet.sin_addr.s_addr, ntohs(inet.sin_port)}; }
};

}  // namespace

Endpoint Endpoint::of(const std::string& host, uint16_t port) {
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_family = AF_INET;
  if (const int code = ::getaddrinfo(host.c_str(), nullptr, &wanted, &found); code != 0) {
    throw Error("host \"" + host + "\": " + ::gai_strerror(code) + "; give its IPv4 address");
  }
  const Endpoint endpoint{reinterpret_cast<sockaddr_in*>(found->ai_addr)->sin_addr.s_addr, port};
  ::freeaddrinfo(found);
  return endpoint;
}

std::string Endpoint::text() const {
  std::array<char, INET_ADDRSTRLEN> text{};
  return ::inet_ntop(AF_INET, &address, text.data(), text.size()) + (":" + std::to_string(port));
}

UdpSocket::UdpSocket(Endpoint own) : socket_(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  SocketAddress address(own);
  if (!socket_ || ::bind(socket_.get(), address.general(), address.bytes) != 0) {
    const std::string cause = errno_text(errno);
    throw Error(Fault::io, "cannot listen on " + own.text() + ": " + cause +
                               "; give another --port, or an address of this host to --bind");
  }
}

Endpoint UdpSocket::own() const {
  SocketAddress address;
  ::getsockname(socket_.get(), address.general(), &address.bytes);
  return address.endpoint();
}

std::optional<UdpSocket::Received> UdpSocket::receive(double seconds) {
  os::wait_for_any({{&socket_}}, seconds);
  SocketAddress sender;
  const ssize_t bytes = ::recvfrom(socket_.get(), buffer_.data(), buffer_.size(), MSG_DONTWAIT,
                                   sender.general(), &sender.bytes);
  if (bytes < 0) return std::nullopt;
  return Received{sender.endpoint(), std::span(buffer_).first(bytes)};
}

bool UdpSocket::send(Endpoint to, std::span<const uint8_t> bytes) const {
  SocketAddress address(to);
  return ::sendto(socket_.get(), bytes.data(), bytes.size(), 0, address.general(), address.bytes) >=
         0;
}

}  // namespace underfoot::cigi
