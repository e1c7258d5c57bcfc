#include "cli/tools/drive/drive.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <ctime>
#include <memory>

namespace underfoot {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

int64_t now_ns() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

/// An absolute deadline, unlike a delay, does not add each tick's lateness to the next.
void sleep_until(int64_t deadline_ns, const std::atomic<bool>& stop) {
  const timespec time{deadline_ns / kSecond, deadline_ns % kSecond};
  while (::clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr) == EINTR && !stop) {
  }
}

void count(const uf_sample& answer, DriveReport& report) {
  ++report.queries;
  if ((answer.status & UF_DEGRADED) != 0) ++report.degraded;
  for (uint32_t flags = answer.status; flags != 0; flags &= flags - 1) {
    ++report.by_status_bit[std::countr_zero(flags)];
  }
  report.largest_error = std::max(report.largest_error, answer.error);
}

}  // namespace

uint64_t DriveReport::answers_with(uint32_t flag) const {
  return by_status_bit.at(std::countr_zero(flag));
}

Drive::Drive(const uf::Terrain& terrain, Path path, const DriveOptions& options)
    : path_(std::move(path)), rate_(options.rate) {
  vehicles_.reserve(options.vehicles);
  for (uint32_t i = 0; i < options.vehicles; ++i) {
    const double start = static_cast<double>(i) / options.vehicles;
    vehicles_.emplace_back(terrain.cursor(), path_, start, options.speed, options.hints,
                           options.one_way);
  }
  get_ready();
}

void Drive::get_ready() {
  for (Vehicle& vehicle : vehicles_) vehicle.get_ready();
}

DriveReport Drive::run(double seconds, Pace pace, const std::atomic<bool>& stop,
                       const Observer& observer, const Steering& steering) {
  // By default the kernel may wake a thread 50 microseconds late, to group timers.
  if (pace == Pace::real_time) ::prctl(PR_SET_TIMERSLACK, 1);
  const double ticks = std::max(1.0, std::round(seconds * rate_));
  const double period_ns = kSecond / rate_;
  const auto latencies = std::make_unique<LatencyHistogram>();
  DriveReport report;

  const int64_t start_ns = now_ns();
  for (; static_cast<double>(report.ticks) < ticks && !stop; ++report.ticks, ++tick_) {
    const double time = static_cast<double>(tick_) / rate_;
    if (steering && !steering(time, vehicles_)) break;
    for (Vehicle& vehicle : vehicles_) vehicle.move_to(time);
    if (pace == Pace::real_time) {
      const int64_t due_ns = start_ns + std::llround(static_cast<double>(report.ticks) * period_ns);
      sleep_until(due_ns, stop);
      if (static_cast<double>(now_ns() - due_ns) > period_ns) ++report.late_ticks;
    }

    latencies->add(timed_tick());

    for (const Vehicle& vehicle : vehicles_) {
      for (const Wheel& wheel : vehicle.wheels()) count(wheel.ground, report);
    }
    if (observer) observer(time, vehicles_);
  }
  report.latency = latencies->summary();
  report.interrupted = stop && static_cast<double>(report.ticks) < ticks;
  return report;
}

uint64_t Drive::timed_tick() {
  const int64_t start_ns = now_ns();
  for (Vehicle& vehicle : vehicles_) vehicle.sense();
  return now_ns() - start_ns;
}

}  // namespace underfoot
