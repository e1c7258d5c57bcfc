// The Datazone Layout Tool: a page and what it asks for.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <string>

#include "compiler/layout/layout_file.hpp"

namespace underfoot::tool {

class Routes;
class Session;

struct ToolOptions {
  std::filesystem::path input = ".";  ///< As Session takes it.
  InputFlags flags;
  int port = 0;  ///< 0: any free one.
};

/// `session` must outlive them, and its jobs must have ended before they go.
Routes all_routes(Session& session);

/// Calls `ready` with the page's address, and serves it until `stop` is set. Throws Error.
void run_tool(const ToolOptions& options, const std::function<void(const std::string&)>& ready,
              const std::atomic<bool>& stop);

}  // namespace underfoot::tool
