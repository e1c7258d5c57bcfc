// The loader's hold on a server name and its two segments.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "format/database.hpp"
#include "shm/cursor_record.hpp"
#include "shm/segment_file.hpp"
#include "shm/segment_layout.hpp"

namespace underfoot {

/// Whether clients are attached to this content under this name. It changes nothing, and a client
/// may come or go at once. Throws Error for a name that cannot be one.
bool has_clients_to_adopt(const std::string& name, const Database& database);

class ServedSegments {
 public:
  /// Adopts the segments of this name if clients are attached to the same content, whatever their
  /// plan. Otherwise makes new ones, which clients can use after mark_complete(); clients of other
  /// content keep the old. `group`, if not empty, may attach too. Throws Error and leaves nothing
  /// new, as when another loader has the name or the memory cannot be had. It displaces
  /// clients only once the new segments are made, open to the group, and locked if they
  /// `must_lock`.
  ServedSegments(const std::string& name, const Database& database, const SegmentPlan& plan,
                 const std::string& group, bool must_lock = false);
  ServedSegments(const ServedSegments&) = delete;
  ServedSegments& operator=(const ServedSegments&) = delete;
  /// Removes the segments, or leaves that to the last client.
  ~ServedSegments();

  enum class Start { fresh, adopted, displaced_clients };
  Start start() const { return start_; }

  const SegmentNames& names() const { return names_; }
  const TerrainView& view() const { return view_; }
  std::span<CursorRecord> records() const {
    return {static_cast<CursorRecord*>(cursors_.data()), view_.header->plan.max_cursors};
  }
  /// Whether a living process holds that record.
  bool is_held(uint32_t record) const { return cursor_file_->is_locked_elsewhere(record); }
  bool lock_memory(bool required) const { return lock_segments({cursors_, terrain_}, required); }

 private:
  void take_name();
  bool adopt(const Database& database);
  void create(const Database& database, const SegmentPlan& plan, const std::string& terrain_name,
              const std::string& cursors_name);
  void displace(const Database& database, const SegmentPlan& plan, std::optional<GroupId> group,
                bool must_lock);
  void lock_and_admit(std::optional<GroupId> group, bool must_lock) const;
  void leave() noexcept;

  SegmentNames names_;
  std::optional<SegmentFile> terrain_file_, cursor_file_;
  Mapping terrain_, cursors_;
  TerrainView view_;
  Start start_ = Start::fresh;
};

}  // namespace underfoot
