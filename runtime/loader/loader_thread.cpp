#include "runtime/loader/loader_thread.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <future>

namespace underfoot {

namespace {

/// A new thread inherits its mask, so it is never open to a signal.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

LoaderThread::LoaderThread(Loader& loader, const Scheduling& scheduling) : process_(::getpid()) {
  std::packaged_task<void()> schedule([&] { apply_scheduling(scheduling); });
  std::future<void> scheduled = schedule.get_future();
  {
    const SignalsBlocked blocked;
    thread_ = std::make_unique<std::thread>([this, &loader, start = std::move(schedule)]() mutable {
      ::pthread_setname_np(::pthread_self(), "uf-loader");
      start();
      run(loader);
    });
  }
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
  if (process_ == ::getpid()) {
    thread_->join();
  } else {
    // A forked child has the handle but not the thread, and could only wait for ever.
    [[maybe_unused]] const std::thread* abandoned = thread_.release();
  }
}

bool LoaderThread::is_running() const {
  return !stopped_ && process_ == ::getpid();
}

void LoaderThread::run(Loader& loader) noexcept {
  try {
    while (!stopped_) std::this_thread::sleep_for(std::chrono::duration<double>(loader.step()));
  } catch (const std::exception&) {
    // Out of memory. Queries go on with what is resident, and the health call reports it.
    stopped_ = true;
  }
}

}  // namespace underfoot
