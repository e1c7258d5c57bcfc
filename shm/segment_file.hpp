// The named shared-memory objects of a server, and the byte locks that say who uses them.
//
// Locks belong to an open file description, so the kernel drops them when their holder dies, in
// whatever PID namespace. A mapping keeps its description open: lock through another one.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "shm/mapping.hpp"

namespace boost::interprocess {
class shared_memory_object;
}

namespace underfoot {

/// Bytes of the terrain segment. The same in every version.
inline constexpr uint32_t kLoaderByte = 0;  ///< The loader holds it exclusively.
inline constexpr uint32_t kClientByte = 1;  ///< Each client holds it shared.

struct SegmentNames {
  /// Throws Error for a name that cannot be one.
  explicit SegmentNames(const std::string& server);

  /// Starts a message: `server "name": `.
  std::string subject() const { return "server \"" + server + "\": "; }

  std::string server, terrain, cursors, soil;
  std::string control;  ///< The socket beside them.
  /// Segments that are to replace those of attached clients are made under these.
  std::string next_terrain, next_cursors;
};

enum class LockKind { shared, exclusive };

/// Takes a lock on one byte without waiting. False if another description is in the way.
bool try_lock_byte(int fd, uint32_t byte, LockKind kind);
void unlock_byte(int fd, uint32_t byte);
/// Whether any other description holds the byte.
bool is_locked_elsewhere(int fd, uint32_t byte);

class SegmentFile {
 public:
  enum Access { kReadOnly, kReadWrite, kCreate };

  /// Empty if there is no such object. kCreate makes a missing one, private to the user. Throws
  /// Error for anything else.
  static std::optional<SegmentFile> open(const std::string& name, Access access);
  static void remove(const std::string& name);
  /// In one step, and in place of any object of the new name. Throws Error.
  static void rename(const std::string& from, const std::string& to);

  int fd() const;
  struct stat status() const;
  /// False once its name is gone, or belongs to another object.
  bool is_named() const { return status().st_nlink > 0; }

  /// Reserves every byte now, so that a full /dev/shm is an error here and no SIGBUS later.
  /// Takes huge pages where the kernel has them. Returns an errno value, or 0.
  int allocate(uint64_t bytes) const;
  /// Maps all of it, prefaulted. Throws Error.
  Mapping map() const;

 private:
  std::shared_ptr<boost::interprocess::shared_memory_object> object_;
};

/// Removes the objects and the socket unless a loader or a client has them. Everyone who leaves
/// calls this after dropping their own lock, so the last one succeeds.
void remove_if_unused(const SegmentNames& names) noexcept;

/// The caller holds the loader's byte. The cursors go first, so that a client who finds its terrain
/// still named after opening both knows that it has a pair. It leaves the soil segment.
void remove_segments(const SegmentNames& names);

}  // namespace underfoot
