// A client's hold on a server's segments, and on its cursor records.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shm/cursor_record.hpp"
#include "shm/segment_file.hpp"
#include "shm/segment_layout.hpp"

namespace underfoot {

/// The caller serialises the calls that take and drop records.
class AttachedSegments {
 public:
  /// Maps the terrain read-only. Succeeds if a loader serves the name, or other clients still use
  /// what a dead one left. Throws Error otherwise, and for another version.
  explicit AttachedSegments(const std::string& name);
  AttachedSegments(const AttachedSegments&) = delete;
  AttachedSegments& operator=(const AttachedSegments&) = delete;
  /// The last client of a loader that has gone removes the segments.
  ~AttachedSegments();

  const SegmentNames& names() const { return names_; }
  const TerrainView& view() const { return view_; }
  std::span<CursorRecord> records() const {
    return {static_cast<CursorRecord*>(cursors_.data()), view_.header->plan.max_cursors};
  }
  SoilView soil() const { return view_.soil_in(soil_.data()); }
  bool lock_memory(bool required) const {
    return lock_segments({cursors_, terrain_, soil_}, required);
  }

  bool is_loader_alive() const { return presence_->is_locked_elsewhere(kLoaderByte); }
  /// Whether no loader will ever come back to these segments.
  bool is_superseded() const { return !presence_->is_named() && !is_loader_alive(); }

  /// False if another opening holds the record. In a forked child, the first call also undoes
  /// the page faults that the fork brought.
  bool try_take(uint32_t record);
  /// Only the process that took it may drop it.
  void drop(uint32_t record) const { takers_.back().unlock(record); }
  /// Whether any living process holds it, this one included.
  bool is_held(uint32_t record) const { return cursor_file_->is_locked_elsewhere(record); }

 private:
  void enter();
  bool try_enter();
  void check_header() const;
  void open_taker();
  void leave() noexcept;

  SegmentNames names_;
  std::optional<SegmentFile> presence_, cursor_file_;
  /// Openings that hold records. The last is this process's; any others came with a fork.
  std::vector<SegmentFile> takers_;
  int taker_process_ = 0;
  Mapping terrain_, cursors_, soil_;
  TerrainView view_;
};

}  // namespace underfoot
