// A database served under a name: its segments and its loader.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "runtime/loader/loader.hpp"
#include "shm/served_segments.hpp"
#include "shm/terrain_image.hpp"

namespace underfoot {

class Service;

struct ServiceOptions {
  std::filesystem::path database;
  std::string name;
  uint64_t memory = kDefaultMemory;
  uint32_t max_cursors = kDefaultMaxCursors;
  double horizon = kDefaultHorizon;  ///< Seconds.
  std::string group = {};            ///< A name or number that may attach too.
  bool require_locked_memory = false;
  /// These go into the plan. Whoever asks for soil makes its segment, in `before_clients`.
  uint64_t soil_memory = 0;
  double soil_spacing = 0;
  Warn warn = {};
  /// Asked now and then while a database that fits is loaded whole; true cuts that short,
  /// and keeps clients out of new segments.
  std::function<bool()> should_stop = {};
  /// Called last, before new segments are opened to clients. It may call step().
  std::function<void(Service&)> before_clients = {};

  /// For tests of faults: wraps the provider, and runs after each store of the slot protocol.
  std::function<std::unique_ptr<PageProvider>(std::unique_ptr<PageProvider>)> wrap_provider = {};
  std::function<void()> after_store = {};
};

/// Of the segments that a Service makes if it adopts none. Throws Error.
SegmentPlan plan_of(const Database& database, const ServiceOptions& options);

class Service {
 public:
  /// Clients can attach once this returns. Throws Error, and then leaves no new segment.
  /// `opened` is the database, if the caller has it open already.
  explicit Service(const ServiceOptions& options, std::shared_ptr<const Database> opened = {});

  /// One round of loading. Returns the seconds to sleep before the next.
  double step() { return loader_.step(); }

  const Database& database() const { return *database_; }
  const SegmentNames& names() const { return segments_.names(); }
  const TerrainView& view() const { return segments_.view(); }
  std::span<CursorRecord> records() const { return segments_.records(); }
  /// Of the overlay that clients have.
  uint32_t generation() const { return OverlayStamp{header().overlay.get()}.generation(); }
  const TerrainHeader& header() const { return *segments_.view().header; }
  /// The shared memory in use, which a restart under attached clients does not change.
  uint64_t memory() const { return header().plan.terrain_bytes + header().plan.cursor_bytes; }
  bool all_resident() const { return header().all_resident.get() != 0; }
  bool memory_locked() const { return memory_locked_; }
  /// Whether it took over the segments of an earlier loader, with their clients.
  bool adopted() const { return segments_.start() == ServedSegments::Start::adopted; }

 private:
  std::shared_ptr<const Database> database_;
  std::unique_ptr<PageProvider> provider_;
  SegmentPlan plan_;
  ServedSegments segments_;
  bool memory_locked_;
  Loader loader_;
};

}  // namespace underfoot
