// The files of all the shards of one compile, checked against each other.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/shards/record_file.hpp"
#include "compiler/shards/records.hpp"

namespace underfoot {

/// Holds the files' tables, and reads a page only when it is asked for.
class ShardSet {
 public:
  /// Checks every byte. Plans among `paths` are passed over. Throws one Error, which begins with
  /// `name`, for all the shards that are missing, repeated, damaged or stale.
  ShardSet(const std::vector<std::filesystem::path>& paths, const std::string& name,
           Reporter& reporter);

  const Job& job() const { return job_; }
  const StoredPlan& stored() const { return stored_; }
  /// Those that came while pages were built, by shard.
  const std::vector<Message>& later_messages() const { return later_messages_; }
  /// One of the plan's page_keys(). Thread-safe. Throws Error if its file has changed.
  BuiltPage page(PageKey key) const;
  /// Of all the shards. Throws Error if a file has changed.
  MeasuredTiles measured_tiles() const;

 private:
  struct Owner {
    uint64_t key;
    uint32_t shard;
  };

  bool has_planned_pages() const;

  Job job_;
  StoredPlan stored_;
  std::vector<Message> later_messages_;
  std::vector<RecordFile> files_;  ///< By shard.
  std::vector<Owner> owners_;      ///< By key.
};

}  // namespace underfoot
