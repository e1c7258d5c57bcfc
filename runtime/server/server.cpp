#include "runtime/server/server.hpp"

#include <chrono>
#include <future>
#include <thread>

namespace underfoot {

namespace {

/// Keeps floods, disks and sockets off the paging thread.
class EventThread {
 public:
  explicit EventThread(ServedRun& run)
      : run_(run), outcome_(std::async(std::launch::async, [this] { work(); })) {}
  ~EventThread() {
    stopped_ = true;
    run_.wake();
  }

  /// Throws what ended it, if anything has.
  void check() {
    if (outcome_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) outcome_.get();
  }

 private:
  void work() {
    os::name_thread("uf-events");
    run_.warm_up();
    while (!stopped_) run_.step();
  }

  ServedRun& run_;
  std::atomic<bool> stopped_{false};
  std::future<void> outcome_;  ///< Declared last, because its destructor waits for the thread.
};

}  // namespace

void serve(ServerOptions options, const std::function<void(const Service&)>& ready,
           const std::atomic<bool>& stop) {
  if (stop) return;
  // First, so that a refusal disturbs no client, and the memory comes from these processors' node.
  os::apply_scheduling(options.scheduling);
  const auto database = std::make_shared<const Database>(options.service.database);
  // Only this thread, which does the paging, may have a real-time priority.
  ServedRun run = [&] {
    const os::OrdinaryPriority for_its_threads;
    return ServedRun(*database, options.run, options.service.warn, stop);
  }();
  if (stop) return;

  options.service.should_stop = [&stop] { return stop.load(); };
  options.service.before_clients = [&run](const Service& service) { run.begin(service); };
  Service service(options.service, database);
  if (stop) return;

  EventThread events = [&] {
    const os::OrdinaryPriority for_its_thread;
    return EventThread(run);
  }();
  ready(service);
  while (!stop) {
    events.check();
    std::this_thread::sleep_for(std::chrono::duration<double>(service.step()));
  }
}

}  // namespace underfoot
