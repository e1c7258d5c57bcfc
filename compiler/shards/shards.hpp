// A compile in shards, which may run on many machines. docs/guides/shards.md describes it.
// Every call throws Error, and then leaves no partial file, and an existing `output` as it was.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/shards/records.hpp"

namespace underfoot {

struct ShardResult {
  uint64_t bytes = 0, pages = 0;
};

/// Writes the plan that shards share, unless `output` has it already. The result counts all pages.
ShardResult plan_shards(const Layout& layout, const std::filesystem::path& output,
                        const CompileOptions& options, Reporter& reporter);

/// Builds one share of the pages. It uses the plan at `plan`, or beside `output` if that is empty,
/// and makes it first if it has to.
ShardResult compile_shard(const Layout& layout, Shard shard, const std::filesystem::path& plan,
                          const std::filesystem::path& output, const CompileOptions& options,
                          Reporter& reporter);

/// Writes the database that compile() would, and reports what it would. It needs no source.
/// `parts` are the shards' files, in any order. One Error names all that are at fault.
CompileResult merge_shards(const std::vector<std::filesystem::path>& parts,
                           const std::filesystem::path& output, const CompileOptions& options,
                           Reporter& reporter);

}  // namespace underfoot
