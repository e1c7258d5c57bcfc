#include "cli/tools/drive/drive.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "base/os/thread.hpp"

namespace underfoot {
namespace {

using Clock = std::chrono::steady_clock;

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
    : path_(std::move(path)), rate_(options.rate), tyre_(options.tyre) {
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
  if (pace == Pace::real_time) os::wake_punctually();
  const double ticks = std::max(1.0, std::round(seconds * rate_));
  const std::chrono::duration<double> period(1 / rate_);
  const auto latencies = std::make_unique<LatencyHistogram>();
  DriveReport report;

  const Clock::time_point start = Clock::now();
  for (; static_cast<double>(report.ticks) < ticks && !stop; ++report.ticks, ++tick_) {
    const double time = static_cast<double>(tick_) / rate_;
    if (steering && !steering(time, vehicles_)) break;
    for (Vehicle& vehicle : vehicles_) vehicle.move_to(time);
    if (pace == Pace::real_time) {
      // Counting from the start keeps one tick's lateness from adding to the next one's.
      const auto due = start + std::chrono::round<Clock::duration>(period * report.ticks);
      os::sleep_until(due, stop);
      if (Clock::now() - due > period) ++report.late_ticks;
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
  const Clock::time_point start = Clock::now();
  for (Vehicle& vehicle : vehicles_) {
    vehicle.sense();
    if (tyre_) vehicle.press(*tyre_, 1 / rate_);
  }
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

}  // namespace underfoot
