// The events of one run, and the state that they have led to.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/hazard_parts.hpp"
#include "runtime/events/event_log.hpp"
#include "runtime/hazards/hazards.hpp"
#include "runtime/route/router.hpp"

namespace underfoot {

struct SegmentPlan;
struct TerrainView;

inline constexpr uint32_t kMaxEventsInRun = 1'000'000;

struct HazardStatus {
  HazardTotals totals;
  double leaf_spacing = 0;  ///< 0 if the database has no hazard tree.
  bool has_rivers = false;
  std::string state_hash;
  double lowest = 0;  ///< Of the terrain's posts; NaN in an endless world.

  double area_of(double leaves) const { return leaves * leaf_spacing * leaf_spacing; }
};

/// Used by one thread at a time.
class RunState {
 public:
  using Commit = std::function<void(const TimedEvent&)>;

  /// The database must outlive it.
  explicit RunState(const Database& database);
  ~RunState();

  /// From now on, refuses floods, fires and earthworks if that segment has no memory for them.
  /// Throws Error if the run has had one already.
  void fit_to(const SegmentPlan& plan);
  void fit_to(const TerrainView& view);

  /// As Hazards::apply(). A time before the last event's counts as that. Queries see nothing of it
  /// before publish().
  void apply(TimedEvent timed, const Commit& commit = {});
  /// The same, with the cue's place before any message.
  void play(const Cue& cue, const Commit& commit = {});
  /// As Hazards::restore(). `name` says where the log is from, in a message.
  void restore(EventLog log, const std::string& name,
               const std::function<bool()>& should_stop = {});
  /// Throws what play() would, and changes nothing.
  void rehearse(const Cue& cue);
  void publish(const TerrainView& view) const;
  /// Goes back to generation 0.
  void start_over();

  /// The event at index n made generation n + 1.
  const EventLog& log() const { return *log_; }
  uint32_t generation() const { return log_->size(); }
  double last_time() const { return generation() == 0 ? 0 : log_->at(generation() - 1).time; }
  HazardStatus status();
  /// The reference is good until start_over().
  Hazards& hazards() { return *hazards_; }
  Router& router() { return router_ ? *router_ : router_.emplace(*hazards_); }
  const Database& database() const { return database_; }

 private:
  void check_memory(const EventLog& log) const;
  void check_memory(EventKind kind) const;

  const Database& database_;
  std::unique_ptr<Hazards> hazards_;
  std::optional<Router> router_;
  std::optional<HazardHead> head_;
  std::shared_ptr<EventLog> log_ = std::make_shared<EventLog>();
  std::string no_room_for_floods_, no_room_for_earthworks_;
};

}  // namespace underfoot
