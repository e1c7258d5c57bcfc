// cpp-httplib's server, which by itself keeps a request's line and headers however long they are.
#pragma once

#include <httplib.h>

#include <cstddef>

namespace underfoot::tool {

inline constexpr size_t kMaxHeadBytes = size_t{64} << 10;

/// Stops reading a request whose head is longer than kMaxHeadBytes. Takes one request a connection,
/// so that the unread body of a refused one cannot pass for the next.
class BoundedServer : public httplib::Server {
 public:
  BoundedServer() {
    set_keep_alive_timeout(1);
    set_keep_alive_max_count(1);
  }

#ifdef UNDERFOOT_BOUND_HTTP_HEAD
 private:
  bool process_and_close_socket(socket_t socket) override;
#endif
};

}  // namespace underfoot::tool
