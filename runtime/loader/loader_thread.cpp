#include "runtime/loader/loader_thread.hpp"

#include <chrono>
#include <future>

#include "base/os/process.hpp"

namespace underfoot {

LoaderThread::LoaderThread(std::function<double()> round, const char* name,
                           const Scheduling& scheduling)
    : process_(os::process_id()) {
  std::packaged_task<void()> schedule([&] { os::apply_scheduling(scheduling); });
  std::future<void> scheduled = schedule.get_future();
  os::with_signals_blocked([&] {
    thread_ = std::make_unique<std::thread>(
        [this, name, round = std::move(round), start = std::move(schedule)]() mutable {
          const os::Undisturbed default_environment;
          os::name_thread(name);
          os::reset_scheduling();
          start();
          run(round);
        });
  });
  try {
    scheduled.get();
  } catch (...) {
    stopped_ = true;
    thread_->join();
    throw;
  }
}

LoaderThread::~LoaderThread() {
  stopped_ = true;
  if (process_ == os::process_id()) {
    thread_->join();
  } else {
    // A forked child has the handle but not the thread, and could only wait for ever.
    [[maybe_unused]] const std::thread* abandoned = thread_.release();
  }
}

bool LoaderThread::is_running() const {
  return !stopped_ && process_ == os::process_id();
}

void LoaderThread::run(const std::function<double()>& round) noexcept {
  try {
    while (!stopped_) os::sleep_for(std::chrono::duration<double>(round()));
  } catch (const std::exception&) {
    // Out of memory. Queries go on with what is resident, and the health call reports it.
    stopped_ = true;
  }
}

}  // namespace underfoot
