#include "cli/tools/drive/navigator.hpp"

#include <algorithm>
#include <chrono>

namespace underfoot {
namespace {

/// The planner polls, because waking it would be a system call in the loop.
constexpr std::chrono::milliseconds kPoll{1};

}  // namespace

Path path_of(const uf_route& route) {
  std::vector<PointRow> points(route.points);
  for (size_t i = 0; i < route.points; ++i) points[i] = {route.x[i], route.y[i], route.z[i]};
  return {points, "the route"};
}

Navigator::Navigator(uf::Terrain terrain, const uf_route_request& request, uint32_t generation,
                     uint32_t vehicles, Pace pace)
    : terrain_(std::move(terrain)), request_(request), generation_(generation), errands_(vehicles) {
  if (pace == Pace::unpaced) return;
  planner_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kPoll)) {
      if (stage_ == Stage::asked) plan();
    }
  });
}

void Navigator::plan() {
  for (Errand& errand : errands_) {
    errand.planned.reset();
    errand.failure.clear();
    if (!errand.is_wanted) continue;
    uf_route_request request = request_;
    request.from[0] = errand.from.x, request.from[1] = errand.from.y;
    request.has_from_z = 1, request.from_z = errand.from.z;
    try {
      errand.planned = std::make_unique<Path>(path_of(*terrain_.route(request)));
    } catch (const std::exception& error) {
      errand.failure = error.what();
    }
  }
  stage_ = Stage::answered;
}

void Navigator::steer(double seconds, std::span<Vehicle> vehicles) {
  arrived_ = std::ranges::count_if(vehicles, &Vehicle::has_arrived);
  if (const uint32_t now = uf_generation(terrain_.get());
      now != generation_ && stage_ == Stage::idle) {
    generation_ = now;
    stranded_ = 0;
    for (size_t i = 0; i < vehicles.size(); ++i) {
      errands_[i].is_wanted = !vehicles[i].has_arrived();
      errands_[i].from = vehicles[i].rear_axle();
      vehicles[i].halt();
    }
    stage_ = Stage::asked;
    if (!planner_.joinable()) plan();
  }
  if (stage_ != Stage::answered) return;
  for (size_t i = 0; i < vehicles.size(); ++i) {
    Errand& errand = errands_[i];
    if (errand.planned) {
      // The planner frees the old path.
      errand.followed.swap(errand.planned);
      vehicles[i].follow(*errand.followed, seconds);
    } else if (errand.is_wanted) {
      if (++stranded_ == 1) why_stranded_.swap(errand.failure);
    }
  }
  ++replans_;
  stage_ = Stage::idle;
}

}  // namespace underfoot
