#include "shm/overlay_writer.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "shm/segment_layout.hpp"

namespace underfoot {

namespace {

/// Calls visit(first tile, words, is_empty) for each run of a set's tiles. A small fire leaves
/// nearly all runs empty, and those are told at a glance.
template <class Visit>
void for_each_run(const LeafSetView& set, Visit&& visit) {
  constexpr size_t kRun = 64;
  for (size_t first = 0; first < set.tiles.size(); first += kRun) {
    const auto words = set.tiles.subspan(first, std::min(kRun, set.tiles.size() - first));
    uint32_t common = words.size() == kRun ? LeafSetView::kNone : 0;
    if (common != 0) {
      for (const uint32_t word : words.first<kRun>()) common &= word;
    }
    visit(first, words, common == LeafSetView::kNone);
  }
}

size_t count_tiles_below(const LeafSetView& set, uint32_t limit) {
  size_t count = 0;
  for_each_run(set, [&](size_t, std::span<const uint32_t> words, bool is_empty) {
    if (!is_empty)
      count += std::ranges::count_if(words, [=](uint32_t word) { return word < limit; });
  });
  return count;
}

size_t count_mixed(const LeafSetView& set) {
  return count_tiles_below(set, LeafSetView::kAll);
}

bool has_leaves(const LeafSetView& set) {
  return count_tiles_below(set, LeafSetView::kNone) > 0;
}

/// Returns the first mixed tile of the buffer that is still free.
uint32_t write_layer(const OverlayBuffer& buffer, uint32_t layer, const LeafSetView& set,
                     uint32_t free) {
  uint32_t* out = buffer.layers + size_t{layer} * buffer.tiles;
  for (uint32_t tile = set.tiles.size(); tile < buffer.tiles; ++tile) {
    copy_racing(out + tile, &LeafSetView::kNone, 1);
  }
  for_each_run(set, [&](size_t tile, std::span<const uint32_t> words, bool is_empty) {
    // A segment with no memory for floods and fires has no tiles.
    if (tile + words.size() > buffer.tiles) return;
    if (is_empty) return copy_racing(out + tile, words.data(), words.size());
    for (uint32_t word : words) {
      if (word < LeafSetView::kAll) {
        copy_racing(buffer.masks + size_t{free} * kBlocksPerTile, set.masks[word].data(),
                    kBlocksPerTile);
        word = free++;
      }
      copy_racing(out + tile++, &word, 1);
    }
  });
  return free;
}

using Strips = std::array<OverlayHead::Strip, kPatchStrips>;

void write_strips(std::span<const SurfacePatch> patches, double Box::*low, double Box::*high,
                  Strips& out) {
  Strips strips{};
  for (size_t patch = 0; patch < patches.size(); ++patch) {
    const Box& box = patches[patch].bounds;
    const bool wraps = box.*high - box.*low >= (kPatchStrips - 2) * kPatchStripMetres;
    const uint32_t first = patch_strip(box.*low);
    const uint32_t more =
        wraps ? kPatchStrips - 1 : (patch_strip(box.*high) - first) % kPatchStrips;
    for (uint32_t step = 0; step <= more; ++step) {
      strips[(first + step) % kPatchStrips][patch / 64] |= uint64_t{1} << patch % 64;
    }
  }
  for (uint32_t strip = 0; strip < kPatchStrips; ++strip) {
    copy_racing(out[strip].data(), strips[strip].data(), strips[strip].size());
  }
}

void write_patches(std::span<const SurfacePatch> patches, OverlayHead& head) {
  head.patches.set(patches.size());
  if (patches.empty()) return;
  for (size_t patch = 0; patch < patches.size(); ++patch) {
    const auto words =
        std::bit_cast<std::array<uint64_t, OverlayHead::kPatchWords>>(patches[patch]);
    copy_racing(&head.patch_words[patch * words.size()], words.data(), words.size());
  }
  write_strips(patches, &Box::xmin, &Box::xmax, head.x_strips);
  write_strips(patches, &Box::ymin, &Box::ymax, head.y_strips);
}

void write_divided_leaves(std::span<const FloodView> floods, const OverlayBuffer& buffer) {
  std::vector<uint64_t> blocks(buffer.tiles);
  uint32_t count = 0;
  for (uint32_t flood = 0; flood < floods.size(); ++flood) {
    for (const DividedLeaf& leaf : floods[flood].divided) {
      blocks[leaf.number / kLeavesPerTile] |= uint64_t{1} << leaf.number / kLeavesPerBlock % 64;
      DividedLeaf& out = buffer.divided[count++];
      copy_racing(&out.number, &leaf.number, 1);
      copy_racing(out.dry_rows.data(), leaf.dry_rows.data(), leaf.dry_rows.size());
    }
    buffer.head->divided_starts[flood + 1].set(count);
  }
  copy_racing(buffer.divided_blocks, blocks.data(), blocks.size());
}

/// Only a stage makes a query read the river heights, so they are written before the first one.
void write_river_heights(const TerrainView& view, std::span<const FloodView> floods) {
  const auto flood = std::ranges::find_if(floods, &FloodView::is_stage);
  if (flood == floods.end() || view.header->has_river_heights.get() != 0) return;
  if (flood->river_heights.size() > view.river_heights.size()) {
    throw Error(Fault::internal, "the segment has no room for the river heights");
  }
  std::ranges::copy(flood->river_heights, view.river_heights.begin());
  view.header->has_river_heights.release(1);
}

void write_floods_and_burn(const OverlayContent& content, bool has_burn,
                           const OverlayBuffer& buffer) {
  OverlayHead& head = *buffer.head;
  uint32_t free = has_burn ? write_layer(buffer, 0, content.burned, 0) : 0, stage_floods = 0;
  for (uint32_t flood = 0; flood < content.floods.size(); ++flood) {
    free = write_layer(buffer, flood + 1, content.floods[flood].wet, free);
    head.flood_heights[flood].set(content.floods[flood].height);
    stage_floods |= uint32_t{content.floods[flood].is_stage} << flood;
  }
  if (!content.floods.empty()) write_divided_leaves(content.floods, buffer);
  head.has_burn.set(has_burn ? 1 : 0);
  head.floods.set(content.floods.size());
  head.stage_floods.set(stage_floods);
}

void check_count(size_t count, size_t most, const std::string& what, const std::string& way_out) {
  if (count <= most) return;
  throw Error(Fault::limit, "this would make " + std::to_string(count) + " " + what +
                                ", and the most is " + std::to_string(most) + "; " + way_out);
}

}  // namespace

void check_overlay_fits(const LeafGrid& grid, const OverlayContent& content) {
  check_count(content.floods.size(), kMaxFloods, "floods", "reuse an id, or let one retreat");
  check_count(content.patches.size(), kMaxPatches, "patches", "undo some, or reset");
  size_t mixed = count_mixed(content.burned);
  for (const FloodView& flood : content.floods) mixed += count_mixed(flood.wet);
  check_count(mixed, max_mixed_tiles(grid), "partly flooded or burned tiles of 64 x 64 leaves",
              "let a flood retreat, or compile with a wider [hazards] spacing");
  size_t divided = 0;
  for (const FloodView& flood : content.floods) divided += flood.divided.size();
  check_count(divided, max_divided_leaves(grid), "leaves that hold both water and dry low ground",
              "let a flood retreat");
}

void publish_overlay(const TerrainView& view, const OverlayContent& content, uint32_t generation,
                     const std::function<void()>& after_store) {
  const auto stored = [&] {
    if (after_store) after_store();
  };
  const bool has_burn = has_leaves(content.burned);
  const bool has_earthworks = content.earthworks != nullptr;
  const bool active = has_burn || has_earthworks || !content.floods.empty() ||
                      !content.patches.empty() || content.wetness != 0;
  Shared<uint64_t>& published = view.header->overlay;
  const auto stamp = OverlayStamp::of(active, has_earthworks,
                                      OverlayStamp{published.get()}.serial() + 1, generation);
  if (active) {
    write_river_heights(view, content.floods);
    const OverlayBuffer& buffer = view.overlays[stamp.buffer()];
    buffer.head->stamp.set(0);
    std::atomic_thread_fence(std::memory_order_release);
    stored();
    write_floods_and_burn(content, has_burn, buffer);
    stored();
    write_patches(content.patches, *buffer.head);
    if (has_earthworks) view.earthworks[stamp.buffer()].copy_from(*content.earthworks);
    buffer.head->wetness.set(content.wetness);
    stored();
    buffer.head->stamp.set(stamp.bits);
    stored();
  }
  published.release(stamp.bits);
  stored();
}

}  // namespace underfoot
