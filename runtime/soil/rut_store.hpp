// The tiles of ruts that are kept in a file: those that were paged out, and a server's copy of all.
#pragma once

#include <memory>

#include "base/os/replacing_file.hpp"
#include "runtime/soil/rut_log.hpp"

namespace underfoot {

/// Used by one thread at a time. Every call throws Error if a file fails it.
class RutStore {
 public:
  /// In a scratch file that has no name. A forked child goes on with a copy of its own.
  explicit RutStore(const RutGround& ground);
  /// In this file, which is made if it is missing, and is locked against other servers.
  RutStore(const RutGround& ground, const std::filesystem::path& path);

  const RutGround& ground() const { return ground_; }
  /// Absolute; empty if it has no name.
  const std::filesystem::path& path() const { return path_; }
  RutLog& log();

  /// Flat if the store has no such tile.
  RutDepths depths_of(RutKey key);
  void put(RutKey key, const RutDepths& depths);
  void clear();
  /// Does a little of the work of dropping records that later ones have replaced, if those take
  /// most of the file. Returns whether there is more to do.
  bool compact_a_little();

 private:
  /// A file that is being filled to take the log's place.
  struct Successor {
    std::unique_ptr<ReplacingFile> replacing;  ///< Null if the store has no name.
    RutLog log;
    RutKey copied;  ///< The last group that it has.
  };

  Successor new_successor() const;
  void hand_over(Successor successor);

  RutGround ground_;
  std::filesystem::path path_;
  RutLog log_;
  std::optional<Successor> successor_;
  int process_;
};

}  // namespace underfoot
