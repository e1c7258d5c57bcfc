// Asks a server, over its control socket.
#pragma once

#include <string>

#include "runtime/control/requests.hpp"

namespace underfoot {

/// Seconds to wait.
struct Patience {
  double to_begin = 5;    ///< For the server to begin the request. After that it never will.
  double to_finish = 60;  ///< From then on.
};

/// Each call has a connection of its own, so threads and forked children can share the result. A
/// server whose content is not `content_hash` refuses, unless that is empty. Throws Error.
Ask server_asker(const std::string& server, const std::string& content_hash = "",
                 Patience patience = {});

}  // namespace underfoot
