#include "base/os/peers.hpp"

#include <arpa/inet.h>
#include <linux/filter.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>

#include "base/error.hpp"
#include "base/os/file.hpp"

namespace underfoot::os {
namespace {

std::string text_of(in_addr address) {
  std::array<char, INET_ADDRSTRLEN> text{};
  return ::inet_ntop(AF_INET, &address, text.data(), text.size());
}

in_addr look_up(const std::string& host) {
  if (host.find(':') != std::string::npos) {
    throw Error("host \"" + host + "\": give a name or an IPv4 address, and any port with --port");
  }
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_family = AF_INET;
  if (const int code = ::getaddrinfo(host.c_str(), nullptr, &wanted, &found); code != 0) {
    throw Error("host \"" + host + "\": " + ::gai_strerror(code) + "; give its IPv4 address");
  }
  const in_addr address = reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr;
  ::freeaddrinfo(found);
  if (const uint32_t bits = ntohl(address.s_addr); bits == 0 || bits >= 0xE0000000) {
    throw Error("host \"" + host + "\": is not the address of one host; name each of them");
  }
  // Every loopback address is this host, such as the 127.0.1.1 that Debian gives its name.
  // Whichever of them a packet is sent to, it comes from 127.0.0.1.
  if (ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) return {htonl(INADDR_LOOPBACK)};
  return address;
}

/// Connecting a UDP socket chooses the route, and sends nothing.
std::string own_address_towards(in_addr peer, uint16_t port) {
  const Descriptor probe(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{AF_INET, htons(port), peer, {}};
  socklen_t length = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  if (::connect(probe.get(), general, length) != 0 ||
      ::getsockname(probe.get(), general, &length) != 0) {
    throw Error(Fault::io, "host " + text_of(peer) + ": " + errno_text(errno) +
                               "; check the address, and this host's network");
  }
  return text_of(address.sin_addr);
}

[[noreturn]] void refuse_apart(const std::string& first, const std::string& second) {
  throw Error("hosts \"" + first + "\" and \"" + second +
              "\" are reached by different interfaces; " +
              "name every host, this one too, by its address on one network");
}

}  // namespace

Peers::Peers(const std::vector<std::string>& hosts, uint16_t port) {
  if (hosts.size() > kMaxPeers) {
    throw Error(Fault::limit, "more than " + std::to_string(kMaxPeers) + " hosts are named");
  }
  for (const std::string& host : hosts) {
    addresses_.push_back(look_up(host).s_addr);
    const std::string own = own_address_towards({addresses_.back()}, port);
    if (!own_address_.empty() && own != own_address_) refuse_apart(hosts.front(), host);
    own_address_ = own;
  }
}

std::string Peers::first_address() const {
  return text_of({addresses_.front()});
}

void Peers::admit_only_these(int socket) const {
  // Older kernels refuse this to ordinary users, and the filter is enough without it.
  if (own_address_.starts_with("127.")) ::setsockopt(socket, SOL_SOCKET, SO_BINDTODEVICE, "lo", 3);
  constexpr auto kSourceAddress = static_cast<uint32_t>(SKF_NET_OFF + 12);
  std::vector<sock_filter> filter{{BPF_LD | BPF_W | BPF_ABS, 0, 0, kSourceAddress}};
  for (const uint32_t address : addresses_) {
    filter.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, ntohl(address)});
    filter.push_back({BPF_RET | BPF_K, 0, 0, UINT32_MAX});
  }
  filter.push_back({BPF_RET | BPF_K, 0, 0, 0});
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  if (::setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) != 0) {
    throw Error(Fault::permission, "cannot keep other hosts out: " + errno_text(errno) +
                                       "; the kernel must allow socket filters");
  }
}

std::vector<int> udp_sockets() {
  std::vector<int> sockets;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    int protocol = 0;
    socklen_t length = sizeof protocol;
    if (::getsockopt(descriptor, SOL_SOCKET, SO_PROTOCOL, &protocol, &length) == 0 &&
        protocol == IPPROTO_UDP) {
      sockets.push_back(descriptor);
    }
  }
  return sockets;
}

}  // namespace underfoot::os
