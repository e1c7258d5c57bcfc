// Requests, responses, and which function answers which path. Nothing here knows of sockets.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/json/json.hpp"
#include "base/settings/setting.hpp"

namespace underfoot::tool {

struct Request {
  /// A table of the members of the JSON body and the parameters of the query. True and false are 1
  /// and 0, and a member that is null is left out.
  Setting arguments{"the request", "", Setting::Kind::table, 0, "", {}};

  /// `json` is empty or an object. Throws Error.
  static Request from_json(std::string_view json);
  /// Throws Error if there is no such argument.
  const Setting& operator[](std::string_view name) const { return arguments.require(name); }
};

struct Response {
  std::string type, body;

  Response(std::string media_type, std::string bytes)
      : type(std::move(media_type)), body(std::move(bytes)) {}
  Response(const Json& json) : Response("application/json", json.text()) {}

  /// The values as they lie in memory, for a typed array.
  template <class Value>
  static Response of(std::span<const Value> values) {
    return {"application/octet-stream",
            std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes())};
  }
};

/// Paths have no leading slash. Handlers run on many threads at once, and throw Error to refuse.
class Routes {
 public:
  using Handler = std::function<Response(const Request&)>;

  void get(const std::string& path, Handler handler) { add("GET", path, std::move(handler)); }
  /// For whatever changes something.
  void post(const std::string& path, Handler handler) { add("POST", path, std::move(handler)); }

  bool has(const std::string& method, const std::string& path) const {
    return handlers_.contains({method, path});
  }
  Response answer(const std::string& method, const std::string& path,
                  const Request& request) const {
    return handlers_.at({method, path})(request);
  }

 private:
  void add(const char* method, const std::string& path, Handler handler) {
    handlers_[{method, path}] = std::move(handler);
  }

  std::map<std::pair<std::string, std::string>, Handler> handlers_;
};

}  // namespace underfoot::tool
