// A file of ruts that grows by appending, with an index of each tile's latest record. The index is
// in a scratch file too, so that memory does not grow with the ruts.
#pragma once

#include <map>
#include <optional>

#include "runtime/soil/rut_file.hpp"

namespace underfoot {

/// Every call throws Error if a file fails it.
class RutLog {
 public:
  /// The index has a table for each group of so many tiles by so many.
  static constexpr uint32_t kGroupSide = 32;

  /// The group's south-west tile.
  static RutKey group_of(RutKey key) {
    return RutKey::of(key.column() / kGroupSide * kGroupSide, key.row() / kGroupSide * kGroupSide);
  }

  /// Begins an empty file, or else indexes it and drops a tail that was never finished. `name` is
  /// for messages.
  RutLog(Descriptor file, std::string name, RutGround ground);

  /// A log in a scratch file that has no name.
  static RutLog scratch(const RutGround& ground);
  /// Such a log, with the tiles that this one had when it was last used. It reads only the records,
  /// which never change, so another process may have gone on with this log meanwhile.
  RutLog scratch_copy() const;

  /// The tile's record, or nothing.
  std::vector<uint8_t> record_of(RutKey key) const;
  /// The record takes the place of any earlier one of its tile.
  void append(const RutRecordView& record);
  /// Returns once everything is on the disk.
  void flush();

  /// The first group that has tiles and comes after this key, in the order of keys.
  std::optional<RutKey> group_after(RutKey key) const;
  /// In order.
  std::vector<RutKey> tiles_of(RutKey group) const;
  /// Calls visit(key) for every tile, a group at a time.
  template <class Visit>
  void for_each_tile(Visit&& visit) const {
    for (auto group = group_after({}); group; group = group_after(*group)) {
      for (const RutKey key : tiles_of(*group)) visit(key);
    }
  }

  const Descriptor& file() const { return file_; }
  uint64_t tiles() const { return tiles_; }
  uint64_t bytes() const { return end_; }
  uint64_t live_bytes() const { return live_bytes_; }
  uint64_t dropped_bytes() const { return dropped_bytes_; }

 private:
  uint64_t entry_at(uint64_t place) const;
  void enter(const RutRecordView& record, uint64_t offset);
  void write_header(uint64_t flushed) const;

  Descriptor file_, index_;
  std::string name_;
  RutGround ground_;
  std::map<uint64_t, uint64_t> tables_;  ///< For each group, where its table is in the index.
  uint64_t end_ = kRutHeaderBytes, tiles_ = 0, live_bytes_ = 0, dropped_bytes_ = 0;
};

}  // namespace underfoot
