#include "server/server.hpp"

#include <chrono>
#include <thread>

namespace underfoot {

void serve(ServerOptions options, const std::function<void(const Service&)>& ready,
           const std::atomic<bool>& stop) {
  // First, so that a refusal disturbs no client, and the memory comes from these processors' node.
  apply_scheduling(options.scheduling);
  options.service.should_stop = [&stop] { return stop.load(); };
  Service service(options.service);
  if (stop) return;

  ready(service);
  while (!stop) std::this_thread::sleep_for(std::chrono::duration<double>(service.step()));
}

}  // namespace underfoot
