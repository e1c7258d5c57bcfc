// The tool's HTTP server. It listens on the loopback address, and answers only its own page.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "layout-tool/server/routes.hpp"

namespace underfoot::tool {

inline constexpr size_t kMaxRequestBytes = size_t{32} << 20;

/// Serves `routes`, which must outlive it, below a path that is a random token. A request is
/// refused unless it has the token, this server as its Host, and no Origin but this server.
class HttpServer {
 public:
  /// Port 0 is any free one. Throws Error if the port cannot be had.
  HttpServer(const Routes& routes, int port);
  /// Waits for the requests that are being answered.
  ~HttpServer();

  /// With the token.
  std::string url() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace underfoot::tool
