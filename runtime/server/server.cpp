#include "runtime/server/server.hpp"

#include <pthread.h>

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
    ::pthread_setname_np(::pthread_self(), "uf-events");
    run_.warm_up();
    while (!stopped_) run_.step();
  }

  ServedRun& run_;
  std::atomic<bool> stopped_{false};
  std::future<void> outcome_;  ///< Declared last, because its destructor waits for the thread.
};

/// A new thread has its maker's priority, and only the paging thread may have a real-time one.
class OrdinaryPriority {
 public:
  OrdinaryPriority() {
    ::pthread_getschedparam(::pthread_self(), &policy_, &before_);
    const sched_param none{};
    if (before_.sched_priority > 0) ::pthread_setschedparam(::pthread_self(), SCHED_OTHER, &none);
  }
  ~OrdinaryPriority() { ::pthread_setschedparam(::pthread_self(), policy_, &before_); }

 private:
  int policy_ = SCHED_OTHER;
  sched_param before_{};
};

}  // namespace

void serve(ServerOptions options, const std::function<void(const Service&)>& ready,
           const std::atomic<bool>& stop) {
  if (stop) return;
  // First, so that a refusal disturbs no client, and the memory comes from these processors' node.
  apply_scheduling(options.scheduling);
  const auto database = std::make_shared<const Database>(options.service.database);
  ServedRun run = [&] {
    const OrdinaryPriority for_its_threads;
    return ServedRun(*database, options.run, options.service.warn, stop);
  }();
  if (stop) return;

  options.service.should_stop = [&stop] { return stop.load(); };
  options.service.before_clients = [&run](const Service& service) { run.begin(service); };
  Service service(options.service, database);
  if (stop) return;

  EventThread events = [&] {
    const OrdinaryPriority for_its_thread;
    return EventThread(run);
  }();
  ready(service);
  while (!stop) {
    events.check();
    std::this_thread::sleep_for(std::chrono::duration<double>(service.step()));
  }
}

}  // namespace underfoot
