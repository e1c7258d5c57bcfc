#include "runtime/server/server.hpp"

#include <chrono>
#include <future>

#include "base/os/thread.hpp"
#include "runtime/server/served_soil.hpp"

namespace underfoot {

namespace {

/// Does a part of a run's start beside the paging thread, which alone may have a real-time
/// priority.
class StartingThread {
 public:
  StartingThread(ServedRun& run, std::function<void()> work) : run_(run) {
    const os::OrdinaryPriority for_its_threads;
    outcome_ = std::async(std::launch::async, std::move(work));
  }
  ~StartingThread() { run_.abandon(); }

  bool ends_within(double seconds) const {
    return outcome_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  }
  /// Waits for its end. False if that came with a stop; else throws what ended it, if anything did.
  bool finish(const std::atomic<bool>& stop) const {
    outcome_.wait();
    if (stop) return false;
    outcome_.get();
    return true;
  }

 private:
  ServedRun& run_;
  std::shared_future<void> outcome_;  ///< Its destructor waits for the thread.
};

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
  ServedSoil soil(*database, options.service, options.ruts);
  ServedRun run(*database, options.run, options.service.warn, stop);
  const StartingThread catching_up(run, [&] { run.catch_up(); });
  // Vehicles that wait for this terrain get their pages at once. Otherwise no segment is touched
  // before it is known that the run can go on.
  if (!has_clients_to_adopt(options.service.name, *database)) {
    if (!catching_up.finish(stop)) return;
    run.fit_to(plan_of(*database, options.service));
  }

  options.service.should_stop = [&stop] { return stop.load(); };
  options.service.before_clients = [&](Service& service) {
    run.listen(service);
    const StartingThread beginning(run, [&] {
      if (!catching_up.finish(stop)) return;
      run.begin(service);
      soil.begin(service);
    });
    while (!beginning.ends_within(service.step())) continue;
    beginning.finish(stop);
  };
  Service service(options.service, database);
  const ServedSoil::Paging paging(soil, options.scheduling);
  if (stop) return;

  run.attend_to_ruts(soil.keeper());
  EventThread events = [&] {
    const os::OrdinaryPriority for_its_thread;
    return EventThread(run);
  }();
  ready(service);
  while (!stop) {
    events.check();
    os::sleep_for(std::chrono::duration<double>(service.step()));
  }
}

}  // namespace underfoot
