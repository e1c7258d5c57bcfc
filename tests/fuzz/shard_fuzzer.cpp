// Any bytes are the one shard of a compile, or are refused with Error. No fuzzer guesses a
// checksum, so the bytes are also read with every checksum set right.

#include <cstring>

#include "base/error.hpp"
#include "compiler/shards/shard_set.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

namespace {

/// By the offsets in docs/internals/format.md.
std::string resealed(std::string bytes) {
  constexpr size_t kHeaderBytes = 48, kRowBytes = 32;
  const size_t size = bytes.size();
  if (size < kHeaderBytes) return bytes;
  const auto get = [&](size_t at) {
    uint64_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    return value;
  };
  const auto put = [&](size_t at, uint64_t value) {
    std::memcpy(&bytes[at], &value, sizeof value);
  };
  const uint64_t table = std::min(get(16), size);
  for (size_t row = table; row + kRowBytes <= size; row += kRowBytes) {
    const uint64_t offset = std::min(get(row + 8), size);
    put(row + 24, checksum_of(&bytes[offset], std::min(get(row + 16), size - offset), get(row)));
  }
  put(24, size);
  put(32, checksum_of(&bytes[table], size - table));
  put(40, checksum_of(bytes.data(), 40));
  return bytes;
}

void read_as_shard(std::string_view bytes) {
  const MemoryFile file(bytes);
  Reporter silent;
  std::optional<ShardSet> shards;
  try {
    shards.emplace(std::vector<std::filesystem::path>{file.path()}, "out.ufdb", silent);
  } catch (const Error& error) {
    return insist(std::string_view(error.what()).starts_with("out.ufdb: cannot be merged: "),
                  "a refusal says what failed");
  }
  shards->measured_tiles();
  const CompilePlan& plan = shards->stored().plan;
  for (const PageKey key : plan.terrain.page_keys()) {
    const BuiltPage built = shards->page(key);
    insist(built.stored.key == key, "shards that pass have every page");
    try {
      Page page;
      page.key = key;
      decode_page(built.stored.bytes, built.stored.sheets, built.stored.cuts, plan.terrain, page);
      if (!plan.hazards) continue;
      const int shift = cover_shift(plan.hazards->grid.level, key);
      CoverSamples cover;
      decode_cover(built.annex, key, shift, key.cells().coarsened(shift), cover);
    } catch (const Error&) {
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  read_as_shard(text_of(data, size));
  read_as_shard(resealed(std::string(text_of(data, size))));
  return 0;
}
