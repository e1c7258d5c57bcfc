// A server's events, repeated in a private copy of its terrain. Drawing water and planning routes
// read that copy, so they ask nothing of the loader and never count as a vehicle's late answers.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/json/json.hpp"
#include "compiler/readback/open_terrain.hpp"
#include "runtime/events/event.hpp"

namespace underfoot::tool {

/// Thread-safe.
class EventMirror {
 public:
  explicit EventMirror(uf::Terrain served) : served_(std::move(served)) {}

  /// Fetches the server's new events. `file` has the served content, if it is given. Throws if the
  /// server does not answer.
  void catch_up(const std::optional<std::filesystem::path>& file);
  /// As of the last catch_up(): the totals, the latest events, the earlier ones that the map still
  /// needs, and how many more the vehicles have seen.
  Json describe() const;
  /// As standing_floods() gives them.
  std::vector<Event> floods() const;
  /// Null until catch_up() has been given the file.
  std::shared_ptr<const OpenTerrain> terrain() const;

 private:
  struct Entry {
    Event event;  ///< Only what tells floods apart, and their heights.
    Json described;
  };

  Json listed() const;
  std::vector<Event> floods_now() const;
  void start_over(const std::optional<std::filesystem::path>& file);
  void fetch(uint32_t generation);

  uf::Terrain served_;
  mutable std::mutex catching_up_;  ///< Guards all but copy_.
  uint32_t loader_starts_ = 0;
  uf_hazards totals_{};
  std::vector<Entry> events_;
  std::vector<size_t> active_;  ///< The events that no undo or reset has taken back.

  mutable std::mutex copy_mutex_;
  std::shared_ptr<const OpenTerrain> copy_;
};

}  // namespace underfoot::tool
