#include "base/os/thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <thread>
#include <utility>

#include "base/error.hpp"

namespace underfoot::os {

void pin_thread(const std::vector<unsigned>& processors, const std::string& list) {
  cpu_set_t wanted, given;
  CPU_ZERO(&wanted);
  for (const unsigned processor : processors) CPU_SET(processor, &wanted);
  // The kernel silently leaves out processors that it cannot give, so ask which it gave.
  if (::pthread_setaffinity_np(::pthread_self(), sizeof wanted, &wanted) != 0 ||
      ::pthread_getaffinity_np(::pthread_self(), sizeof given, &given) != 0 ||
      !CPU_EQUAL(&wanted, &given)) {
    throw Error(
        Fault::permission,
        "cannot run on processors " + list +
            ": one is missing, offline or outside this process's cpuset; `lscpu -e` lists them");
  }
}

void raise_priority(int priority) {
  sched_param parameters{};
  parameters.sched_priority = priority;
  if (const int code = ::pthread_setschedparam(::pthread_self(), SCHED_FIFO, &parameters)) {
    throw Error(Fault::permission,
                "cannot have real-time priority " + std::to_string(priority) + ": " +
                    errno_text(code) +
                    "; raise the limit (ulimit -r, or LimitRTPRIO= in a systemd unit) or grant "
                    "CAP_SYS_NICE");
  }
}

void reset_scheduling() {
  cpu_set_t all, inherited, others;
  std::memset(&all, 0xFF, sizeof all);
  CPU_ZERO(&inherited);
  ::pthread_getaffinity_np(::pthread_self(), sizeof inherited, &inherited);
  CPU_XOR(&others, &all, &inherited);
  // The kernel never moves a thread off an isolated core by itself, so the thread first leaves the
  // cores that it inherited. That call fails, harmlessly, if there are no others.
  ::pthread_setaffinity_np(::pthread_self(), sizeof others, &others);
  ::pthread_setaffinity_np(::pthread_self(), sizeof all, &all);
  const sched_param ordinary{};
  ::pthread_setschedparam(::pthread_self(), SCHED_OTHER, &ordinary);
}

void name_thread(const char* name) {
  ::pthread_setname_np(::pthread_self(), name);
}

void with_signals_blocked(const std::function<void()>& work) {
  sigset_t all, before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](const sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<const sigset_t, decltype(restore)> afterwards(&before, restore);
  work();
}

OrdinaryPriority::OrdinaryPriority() {
  sched_param parameters{};
  ::pthread_getschedparam(::pthread_self(), &policy_, &parameters);
  priority_ = std::exchange(parameters.sched_priority, 0);
  if (priority_ > 0) ::pthread_setschedparam(::pthread_self(), SCHED_OTHER, &parameters);
}

OrdinaryPriority::~OrdinaryPriority() {
  const sched_param parameters{priority_};
  ::pthread_setschedparam(::pthread_self(), policy_, &parameters);
}

Undisturbed::Undisturbed() noexcept {
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  std::fegetenv(&environment_);
  std::fesetenv(FE_DFL_ENV);
}

Undisturbed::~Undisturbed() {
  std::fesetenv(&environment_);
  ::pthread_setcancelstate(cancel_state_, nullptr);
}

void sleep_for(std::chrono::duration<double> time) {
  std::this_thread::sleep_for(time);
}

void wake_punctually() {
  ::prctl(PR_SET_TIMERSLACK, 1);
}

void sleep_until(std::chrono::steady_clock::time_point deadline, const std::atomic<bool>& stop) {
  const int64_t nanoseconds = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
  const timespec time{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  while (::clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr) == EINTR && !stop) {
  }
}

}  // namespace underfoot::os
