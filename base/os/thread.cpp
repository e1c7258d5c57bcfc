#include "base/os/thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <memory>
#include <utility>

#include "base/error.hpp"

namespace underfoot::os {
namespace {

cpu_set_t parse_cpus(const std::string& list) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  const char* next = list.data();
  const char* end = next + list.size();
  const auto refuse = [&] {
    throw Error("\"" + list + "\" is not a list of processors; write one such as 2 or 2,4-5");
  };
  const auto take = [&](char mark) {
    while (next != end && *next == ' ') ++next;
    return next != end && *next == mark && ++next != nullptr;
  };
  const auto number = [&] {
    take(' ');
    unsigned value = 0;
    const auto parsed = std::from_chars(next, end, value);
    if (parsed.ec != std::errc() || value >= CPU_SETSIZE) refuse();
    next = parsed.ptr;
    return value;
  };
  do {
    const unsigned first = number();
    const unsigned last = take('-') ? number() : first;
    if (last < first) refuse();
    for (unsigned cpu = first; cpu <= last; ++cpu) CPU_SET(cpu, &cpus);
  } while (take(','));
  if (next != end) refuse();
  return cpus;
}

void pin(const std::string& list) {
  const cpu_set_t wanted = parse_cpus(list);
  cpu_set_t given;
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
  if (priority < 1 || priority > 99) {
    throw Error("priority " + std::to_string(priority) + " is out of range; use 1 to 99");
  }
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

}  // namespace

void apply_scheduling(const Scheduling& scheduling) {
  if (!scheduling.cpus.empty()) pin(scheduling.cpus);
  if (scheduling.priority != 0) raise_priority(scheduling.priority);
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
