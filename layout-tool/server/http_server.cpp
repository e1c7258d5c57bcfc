#include "layout-tool/server/http_server.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <cstdlib>
#include <random>
#include <thread>

#include "base/error.hpp"
#include "base/os/socket.hpp"

namespace underfoot::tool {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
/// A browser keeps six connections to a host, and each holds a thread.
constexpr size_t kThreads = 32;
/// This counts four that the library adds to every request.
constexpr size_t kMostHeaders = 100;

const httplib::Headers kHeaders{
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
     "connect-src 'self'; worker-src 'self' blob:; base-uri 'none'; form-action 'none'; "
     "frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

std::string random_token() {
  std::random_device random("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

/// Takes the same time wherever the two differ.
bool starts_with_secret(const std::string& text, const std::string& secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (size_t k = 0; k < secret.size(); ++k) difference |= text[k] ^ secret[k];
  return difference == 0;
}

/// The body goes through a content provider, because the library would compress any other body,
/// and on loopback that only costs time.
void send(httplib::Response& response, int status, std::string body, const std::string& type) {
  response.status = status;
  const size_t size = body.size();
  if (size == 0) return response.set_content("", type);
  response.set_content_provider(
      size, type, [body = std::move(body)](size_t offset, size_t length, httplib::DataSink& sink) {
        return offset <= body.size() && length <= body.size() - offset &&
               sink.write(body.data() + offset, length);
      });
}

void send_text(httplib::Response& response, int status, const std::string& text) {
  send(response, status, text, "text/plain; charset=utf-8");
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const Routes& routes, int port) : routes_(routes), prefix_("/" + random_token() + "/") {
    server_.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    // The library's default is SO_REUSEPORT, with which another process could share the port.
    server_.set_socket_options(os::allow_rebinding);
    // With one request a connection, the unread body of a refused one cannot pass for the next.
    server_.set_keep_alive_max_count(1);
    server_.set_keep_alive_timeout(1);
    server_.set_tcp_nodelay(true);
    server_.set_default_headers(kHeaders);
    server_.set_pre_routing_handler([this](const auto& request, auto& response) {
      using Result = httplib::Server::HandlerResponse;
      return admit(request, response) ? Result::Unhandled : Result::Handled;
    });
    const auto handler = [this](const auto& request, auto& response) { answer(request, response); };
    server_.Get(".*", handler);
    server_.Post(".*", handler);

    port_ = port == 0 ? server_.bind_to_any_port(kLoopback)
                      : (server_.bind_to_port(kLoopback, port) ? port : -1);
    if (port_ < 0) {
      throw Error(Fault::busy, fmt::format("port {} of {} is in use or not allowed; name another "
                                           "with --port, or leave it out",
                                           port, kLoopback));
    }
    thread_ = std::thread([this] {
      server_.listen_after_bind();
      ended_ = true;
    });
    while (!server_.is_running() && !ended_) std::this_thread::yield();
  }

  ~Listener() {
    server_.stop();
    thread_.join();
  }

  std::string url() const { return fmt::format("http://{}:{}{}", kLoopback, port_, prefix_); }

 private:
  bool is_own_host(const std::string& host) const {
    const std::string port = port_ == 80 ? "" : fmt::format(":{}", port_);
    return host == kLoopback + port || host == "localhost" + port;
  }

  /// Runs before the body is read.
  bool admit(const httplib::Request& request, httplib::Response& response) const {
    const auto refuse = [&](int status, const std::string& cause) {
      send_text(response, status, cause + "\n");
      return false;
    };
    if (request.headers.size() > kMostHeaders) return refuse(431, "There are too many headers.");
    const std::string host = request.get_header_value("Host");
    if (request.get_header_value_count("Host") != 1 || !is_own_host(host)) {
      return refuse(403, "The Host is not this server's.");
    }
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
      return refuse(403, "The Origin is not this server's.");
    }
    if (!starts_with_secret(request.path, prefix_)) {
      return refuse(403, "Open the whole address that `underfoot layout` printed.");
    }
    if (!routes_.has(request.method, request.path.substr(prefix_.size()))) {
      return refuse(404, "There is no such page.");
    }
    if (request.method == "GET") return true;
    // A body that comes in chunks or compressed could be of any size.
    if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
        !request.has_header("Content-Length")) {
      return refuse(411, "Send the body as it is, with its Content-Length.");
    }
    const std::string length = request.get_header_value("Content-Length");
    if (std::strtoull(length.c_str(), nullptr, 10) > kMaxRequestBytes) {
      return refuse(413, "The request is larger than " + size_text(kMaxRequestBytes) + ".");
    }
    if (request.get_header_value("Content-Type") != "application/json") {
      return refuse(415, "Send application/json.");
    }
    return true;
  }

  void answer(const httplib::Request& request, httplib::Response& response) const {
    try {
      Request asked = Request::from_json(request.body);
      for (const auto& [name, value] : request.params) {
        asked.arguments.children.push_back(text_setting(asked.arguments.where, name, value));
      }
      Response given = routes_.answer(request.method, request.path.substr(prefix_.size()), asked);
      send(response, 200, std::move(given.body), given.type);
    } catch (const std::exception& error) {
      // A browser logs every status of 400 as an error of the page, which shows the message itself.
      response.set_header("X-Underfoot-Error", "1");
      send_text(response, request.has_header("X-Underfoot-Page") ? 200 : 400, error.what());
    }
  }

  const Routes& routes_;
  const std::string prefix_;
  httplib::Server server_;
  int port_ = 0;
  std::atomic<bool> ended_{false};
  std::thread thread_;
};

HttpServer::HttpServer(const Routes& routes, int port)
    : listener_(std::make_unique<Listener>(routes, port)) {}

HttpServer::~HttpServer() = default;

std::string HttpServer::url() const {
  return listener_->url();
}

}  // namespace underfoot::tool
