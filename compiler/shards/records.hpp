// What plans and shards' files hold, to bytes and back. A decoder throws Error with the cause
// alone.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/stages.hpp"

namespace underfoot {

inline constexpr uint32_t kMaxShards = 1 << 16;

/// Shard `index` of `count`, from 0.
struct Shard {
  uint32_t index = 0, count = 1;
};

/// What shards must have in common to be merged. None of it depends on folders or dates.
struct Job {
  struct File {
    std::string name;  ///< Without its folder.
    ContentHash content{};

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in a defaulted <=>.
    auto operator<=>(const File&) const = default;
  };

  std::string version;      ///< Of Underfoot.
  ContentHash settings{};   ///< Of the layout, with its flags.
  std::string first_lines;  ///< Of that layout, so that a message can quote a difference.
  std::vector<File> files;  ///< In ascending order.
  ContentHash outcome{};    ///< Of the plan and the findings.

  bool operator==(const Job&) const = default;
};

/// A note or a warning.
struct Message {
  bool is_warning = false;
  std::string text;
};

/// The keys of records.
namespace record {
inline constexpr uint64_t kHead = 0;
inline constexpr uint64_t kPlan = 1;                          ///< In a plan, and in shard 0.
inline constexpr uint64_t kSourceFiles = 2, kFarHeights = 3;  ///< In a plan.
/// In a shard: one of its MeasuredTiles has this plus its number.
inline constexpr uint64_t kFirstTile = uint64_t{1} << 32;
/// A page has its PageKey::packed(), which is never less.
inline constexpr uint64_t kFirstPage = uint64_t{1} << 56;
}  // namespace record

struct ShardHead {
  Job job;
  Shard shard;
  std::vector<Message> messages;  ///< Those that came while its pages were built.
};
std::vector<uint8_t> encode_head(const ShardHead& head);
ShardHead decode_head(std::span<const uint8_t> bytes);

struct StoredPlan {
  CompilePlan plan;
  bool has_cover = false;         ///< Each page has its land cover as its annex.
  std::vector<Message> messages;  ///< Those of opening and planning.
};
std::vector<uint8_t> encode_plan(const StoredPlan& stored);
StoredPlan decode_plan(std::span<const uint8_t> bytes);
/// Of all of the plan that does not depend on where its files lie.
ContentHash hash_of_plan(const CompilePlan& plan);

std::vector<uint8_t> encode_built_page(const BuiltPage& page);
BuiltPage decode_built_page(PageKey key, std::span<const uint8_t> bytes);

/// What `sampler` gives for a whole page. It spares the merge the sources.
std::vector<uint8_t> encode_cover(const CoverSampler& sampler, PageKey page, int shift);
/// Takes `groups` out of that.
void decode_cover(std::span<const uint8_t> bytes, PageKey page, int shift, const CellRect& groups,
                  CoverSamples& out);

}  // namespace underfoot
