#include "layout-tool/server/bounded_server.hpp"

#ifdef UNDERFOOT_BOUND_HTTP_HEAD

#include <poll.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/os/descriptor.hpp"

namespace underfoot::tool {
namespace {

/// Fails once it has given as many bytes as a head may have, until the head has ended.
class HeadStream : public httplib::Stream {
 public:
  explicit HeadStream(Stream& whole) : whole_(whole) {}

  void end_head() { left_ = SIZE_MAX; }

  ssize_t read(char* out, size_t most) override {
    const ssize_t got = left_ > 0 ? whole_.read(out, std::min(most, left_)) : -1;
    if (got > 0) left_ -= got;
    return got;
  }
  ssize_t write(const char* bytes, size_t size) override { return whole_.write(bytes, size); }
  bool is_readable() const override { return whole_.is_readable(); }
  bool is_writable() const override { return whole_.is_writable(); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    whole_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    whole_.get_local_ip_and_port(ip, port);
  }
  socket_t socket() const override { return whole_.socket(); }

 private:
  Stream& whole_;
  size_t left_ = kMaxHeadBytes;
};

}  // namespace

bool BoundedServer::process_and_close_socket(socket_t socket) {
  const Descriptor owner(socket);
  const auto serve = [this](httplib::Stream& whole) {
    HeadStream stream(whole);
    bool closed = false;
    return process_request(stream, true, closed, [&](httplib::Request&) { stream.end_head(); });
  };
  // A browser opens connections that it may never use.
  pollfd first_byte{socket, POLLIN, 0};
  const bool served =
      ::poll(&first_byte, 1, static_cast<int>(keep_alive_timeout_sec_) * 1000) > 0 &&
      svr_sock_ != INVALID_SOCKET &&
      httplib::detail::process_client_socket(socket, read_timeout_sec_, read_timeout_usec_,
                                             write_timeout_sec_, write_timeout_usec_, serve);
  ::shutdown(socket, SHUT_RDWR);
  return served;
}

}  // namespace underfoot::tool

#endif
