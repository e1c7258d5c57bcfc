// Takes vehicles to a goal, and finds them new routes when an event changes the terrain. It shows
// how a real-time loop can do so: the loop only reads the generation, and another thread plans.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "cli/tools/drive/drive.hpp"

namespace underfoot {

Path path_of(const uf_route& route);

/// It must outlive the vehicles' use of its routes.
class Navigator {
 public:
  /// `request` has the goal and the limits; the vehicles' present paths were made in `generation`.
  /// Unpaced, it plans between two ticks, so that a drive repeats exactly.
  Navigator(uf::Terrain terrain, const uf_route_request& request, uint32_t generation,
            uint32_t vehicles, Pace pace);

  /// Call it before each tick; it is real-time if the pace is. Vehicles stand while it plans, and
  /// those with no route until the next event.
  void steer(double seconds, std::span<Vehicle> vehicles);

  /// These tell of the last steer().
  uint32_t arrived() const { return arrived_; }
  uint32_t stranded() const { return stranded_; }
  /// How often the vehicles were given new routes.
  uint32_t replans() const { return replans_; }
  /// Why the first stranded vehicle has no route. It means nothing while stranded() is 0.
  const std::string& why_stranded() const { return why_stranded_; }

 private:
  struct Errand {
    PointRow from;
    bool is_wanted = false;
    std::unique_ptr<Path> followed, planned;
    std::string failure;
  };
  enum class Stage { idle, asked, answered };

  void plan();

  uf::Terrain terrain_;
  uf_route_request request_;
  uint32_t generation_;
  uint32_t arrived_ = 0, stranded_ = 0, replans_ = 0;
  std::string why_stranded_;
  std::vector<Errand> errands_;  ///< The planner's while the stage is `asked`.
  std::atomic<Stage> stage_ = Stage::idle;
  std::jthread planner_;
};

}  // namespace underfoot
