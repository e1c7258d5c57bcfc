#include "bench/support/fleet.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <ctime>
#include <numbers>
#include <optional>
#include <random>
#include <utility>

#include "base/geometry.hpp"
#include "bench/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::bench {

namespace {

constexpr double kTickSeconds = 0.001;
constexpr double kArrivalRadius = 60;
constexpr double kSidewaysAcceleration = 8;
constexpr unsigned kTicksBetweenSurprises = 20000;

class Wanderer {
 public:
  Wanderer(const uf::Terrain& terrain, const FleetPlan& plan, unsigned number)
      : cursor_(terrain.cursor()), plan_(plan), random_(number + 1), hints_(number % 2 == 0) {
    const uf_info info = terrain.info();
    centre_ = {(info.bounds[0] + info.bounds[2]) / 2, (info.bounds[1] + info.bounds[3]) / 2};
    range_ = std::min({plan.range, info.bounds[2] - centre_.x, info.bounds[3] - centre_.y});
    at_ = anywhere();
    heading_ = between(0, 2 * std::numbers::pi);
    cursor_.wait(at_.x, at_.y, kArrivalRadius, 60);
  }

  void tick(FleetTally& tally) {
    if (plan_.erratic) surprise(tally);
    steer();
    const double cos = std::cos(heading_), sin = std::sin(heading_);
    at_ = {at_.x + cos * plan_.speed * kTickSeconds, at_.y + sin * plan_.speed * kTickSeconds};
    if (hints_) cursor_.hint(at_.x, at_.y, cos * plan_.speed, sin * plan_.speed);
    for (const double along : {1.4, -1.4}) {
      for (const double across : {0.8, -0.8}) {
        const uf_sample ground =
            cursor_.query(at_.x + along * cos - across * sin, at_.y + along * sin + across * cos);
        tally.queries += 1;
        tally.coarse += (ground.status & UF_COARSE) != 0 ? 1 : 0;
      }
    }
  }

 private:
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Point anywhere() {
    return {centre_.x + between(-0.8, 0.8) * range_, centre_.y + between(-0.8, 0.8) * range_};
  }

  void steer() {
    const double sharpest = kSidewaysAcceleration / plan_.speed;
    if (random_() % 3000 == 0) turn_rate_ = between(-sharpest, sharpest);
    const double dx = centre_.x - at_.x, dy = centre_.y - at_.y;
    if (std::max(std::abs(dx), std::abs(dy)) > 0.85 * range_) {
      turn_rate_ = std::copysign(sharpest, std::cos(heading_) * dy - std::sin(heading_) * dx);
    }
    heading_ += turn_rate_ * kTickSeconds;
  }

  void surprise(FleetTally& tally) {
    if (destination_ && cursor_.ready()) {
      at_ = *std::exchange(destination_, std::nullopt);
      ++tally.teleports;
    }
    const unsigned luck = random_() % kTicksBetweenSurprises;
    if (luck == 0) heading_ += std::numbers::pi, ++tally.reversals;
    if (luck == 1 && !destination_) {
      destination_ = anywhere();
      cursor_.prefetch(destination_->x, destination_->y, kArrivalRadius);
    }
  }

  uf::Cursor cursor_;
  FleetPlan plan_;
  std::mt19937 random_;
  bool hints_;
  Point centre_, at_;
  double range_, heading_, turn_rate_ = 0;
  std::optional<Point> destination_;
};

void run_process(const FleetPlan& plan, int process, FleetTally& tally) {
  const uf::Terrain terrain = uf::Terrain::attach(plan.server);
  std::vector<Wanderer> vehicles;
  vehicles.reserve(plan.vehicles_each);
  for (int vehicle = 0; vehicle < plan.vehicles_each; ++vehicle) {
    vehicles.emplace_back(terrain, plan, process * plan.vehicles_each + vehicle);
  }
  Metronome metronome;
  for (auto ticks = std::lround(plan.seconds / kTickSeconds); ticks > 0; --ticks) {
    metronome.wait();
    for (Wanderer& vehicle : vehicles) vehicle.tick(tally);
  }
}

}  // namespace

FleetTally run_fleet(const FleetPlan& plan) {
  const size_t bytes = plan.processes * sizeof(FleetTally);
  auto* tallies = static_cast<FleetTally*>(
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::vector<pid_t> children;
  for (int process = 0; process < plan.processes; ++process) {
    children.push_back(::fork());
    if (children.back() != 0) continue;
    ::_exit(run_main([&] {
      FleetTally own;
      run_process(plan, process, own);
      tallies[process] = own;
    }));
  }
  FleetTally total;
  bool failed = false;
  for (int process = 0; process < plan.processes; ++process) {
    int status = 1;
    failed |= children[process] < 0 || ::waitpid(children[process], &status, 0) < 0 || status != 0;
    const FleetTally& own = tallies[process];
    total = {total.queries + own.queries, total.coarse + own.coarse,
             total.reversals + own.reversals, total.teleports + own.teleports};
  }
  ::munmap(tallies, bytes);
  if (failed) throw std::runtime_error("a vehicle process failed");
  return total;
}

void report_fleet(const FleetPlan& plan, const FleetTally& tally) {
  const uf_health health = uf::Terrain::attach(plan.server).health();
  fmt::print(
      "{} vehicles in {} processes at {} m/s for {} s: {} queries, {} reversals, {} teleports\n",
      plan.processes * plan.vehicles_each, plan.processes, plan.speed, plan.seconds, tally.queries,
      tally.reversals, tally.teleports);
  fmt::print("{:.1f} MiB, {} slots: {} pages loaded, {} evicted, {} late\n",
             health.memory / 1048576.0, health.slots, health.pages_loaded, health.pages_evicted,
             health.pages_late);
  report_at_most("coarse answers", static_cast<double>(tally.coarse), 0);
}

Metronome::Metronome() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  next_ns_ = now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

void Metronome::wait() {
  next_ns_ += 1'000'000;
  const timespec due{next_ns_ / 1'000'000'000, next_ns_ % 1'000'000'000};
  ::clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr);
}

}  // namespace underfoot::bench
