// The named shared-memory objects of a server, and the byte locks that say who uses them.
//
// A lock belongs to one opening of an object, so the kernel drops it when its holder dies, in
// whatever PID namespace. A mapping keeps its opening alive: lock through another one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "shm/mapping.hpp"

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

/// The parts of messages that differ between the platforms.
struct SegmentWords {
  const char* home;       ///< Where the segments are.
  const char* more_room;  ///< How to get more memory for them. It follows "or".
  const char* to_see;     ///< What a client needs to see a server that runs. It follows "and".
};
extern const SegmentWords kSegmentWords;

/// Users other than its owner who may use an object.
using GroupId = uint32_t;
/// Empty if `name` is. Throws Error if there is no such group.
std::optional<GroupId> find_group(const std::string& name);

enum class LockKind { shared, exclusive };

/// One opening of an object, which its copies share.
class SegmentFile {
 public:
  enum Access { kReadOnly, kReadWrite, kCreate };

  /// Empty if there is no such object. kCreate makes a missing one, private to the user. Throws
  /// Error for anything else.
  static std::optional<SegmentFile> open(const std::string& name, Access access);
  static void remove(const std::string& name);
  /// In place of any object of the new name. On Linux that is one step. Throws Error.
  static void rename(const std::string& from, const std::string& to);
  /// Where a user finds the object of this name.
  static std::string path_of(const std::string& name);

  /// Another opening, only for taking locks. It is of the same object, even if the name has passed
  /// to another. Empty on failure, with the cause in errno.
  std::optional<SegmentFile> reopen() const;

  /// 0 before allocate(), and if it is_lost().
  uint64_t size() const;
  /// Whether its memory has gone and its name has stayed. Windows frees the memory when the last
  /// process that has it ends. Linux never does.
  bool is_lost() const;
  /// False once its name is gone, or belongs to another object.
  bool is_named() const;
  /// Whether it belongs to this process's user.
  bool is_ours() const;
  /// How much more may be allocated, if the system says.
  std::optional<uint64_t> room() const;

  /// Reserves every byte now, so that a lack of memory is an error here and no SIGBUS later.
  /// Takes huge pages where the kernel has them. Returns an errno value, or 0.
  int allocate(uint64_t bytes) const;
  /// Maps all of it, prefaulted. Throws Error.
  Mapping map() const;
  /// Copies its first bytes, at less cost than map(). False if it has too few.
  bool read_start(void* data, size_t bytes) const;

  /// Opens it to the group, or to the owner alone. Returns an errno value, or 0.
  int admit(std::optional<GroupId> group, Access access) const;
  /// Opens it to those who may use `model`.
  void admit_as(const SegmentFile& model) const;

  /// Takes a lock on one byte without waiting for its holder. False if another opening is in the
  /// way. Throws Error.
  bool try_lock(uint32_t byte, LockKind kind) const;
  void unlock(uint32_t byte) const;
  /// Whether another opening holds a byte whose users take that `kind` of lock. This opening must
  /// not hold it.
  bool is_locked_elsewhere(uint32_t byte, LockKind kind = LockKind::exclusive) const;

 private:
  struct Opening;
  explicit SegmentFile(std::shared_ptr<Opening> opening) : opening_(std::move(opening)) {}

  std::shared_ptr<Opening> opening_;
};

/// Removes the objects and the socket unless a loader or a client has them. Everyone who leaves
/// calls this after dropping their own lock, so the last one succeeds.
void remove_if_unused(const SegmentNames& names) noexcept;

/// The caller holds the loader's byte. The cursors go first, so that a client who finds its terrain
/// still named after opening both knows that it has a pair. It leaves the soil segment.
void remove_segments(const SegmentNames& names);

}  // namespace underfoot
