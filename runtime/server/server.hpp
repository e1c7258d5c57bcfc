// The process behind `underfoot serve`.
#pragma once

#include <atomic>
#include <functional>

#include "base/os/thread.hpp"
#include "runtime/loader/service.hpp"
#include "runtime/server/served_run.hpp"

namespace underfoot {

struct ServerOptions {
  ServiceOptions service;
  Scheduling scheduling;
  RunOptions run = {};
  std::filesystem::path ruts = {};  ///< Keeps the ruts between runs; may be empty.
};

/// Serves on the calling thread until `stop` is set, which may be before it is ready. Calls `ready`
/// once clients can attach. Throws Error. However it ends, it leaves the segments only to clients
/// that are still attached.
void serve(ServerOptions options, const std::function<void(const Service&)>& ready,
           const std::atomic<bool>& stop);

}  // namespace underfoot
