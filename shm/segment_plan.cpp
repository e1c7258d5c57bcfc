#include "shm/segment_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.hpp"
#include "format/cut_summary.hpp"
#include "format/hazard_parts.hpp"
#include "shm/cursor_record.hpp"
#include "shm/slot_writer.hpp"

namespace underfoot {

namespace {

/// So many pages meet under a vehicle, and a budget must hold them whichever they are.
constexpr uint64_t kLeastPages = 4;
constexpr uint64_t kMostSlots = 1 << 26;
constexpr uint64_t kSystemPage = 4096;

uint64_t round_up(uint64_t bytes, uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// For each thinning.
using SummaryWords = std::array<uint64_t, kPlainSummaryDetail + 1>;

SummaryWords count_summary_words(const Database& database) {
  SummaryWords words{};
  for (auto rest = database.summaries(); !rest.empty();) {
    if (is_cut_summary(rest.data())) {
      const size_t own = take_page_summary(rest).size();
      for (uint64_t& sum : words) sum += own;
      continue;
    }
    const SheetSummary summary = take_sheet_summary(rest);
    for (int thinning = 0; thinning <= kPlainSummaryDetail; ++thinning) {
      words[thinning] += kResidentSummaryHeadWords + summary.mask.size() +
                         summary_posts(summary.head.detail - thinning_of(summary.head, thinning));
    }
  }
  return words;
}

/// Sizes the regions that the budget does not decide.
SegmentPlan plan_constants(const Database& database, const HazardHead& hazards,
                           uint32_t max_cursors, const SummaryWords& words, int thinning) {
  const TerrainDescription& terrain = database.terrain();
  uint64_t neighbours = 0, text = terrain.crs.size() + 1;
  for (const Zone& zone : terrain.zones) {
    for (const auto& list : zone.neighbours) neighbours += list.size();
  }
  for (const Material& material : terrain.materials) text += material.name.size() + 1;
  const uint64_t summary_words = words[thinning];
  if (summary_words > UINT32_MAX) {
    throw Error(Fault::memory, database.path().string() +
                                   ": its summaries exceed 16 GiB; compile it at a wider spacing");
  }

  SegmentPlan plan;
  plan.max_cursors = max_cursors;
  plan.summary_thinning = thinning;
  plan.cursor_bytes = round_up(max_cursors * sizeof(CursorRecord), kSystemPage);
  plan.regions[kZoneRegion].bytes = terrain.zones.size() * sizeof(ZoneRecord);
  plan.regions[kNeighbourRegion].bytes = neighbours * sizeof(uint32_t);
  plan.regions[kZoneNodeRegion].bytes = database.zone_index().size() * sizeof(ZoneNode);
  plan.regions[kSummaryKeyRegion].bytes = database.pages().size() * sizeof(uint64_t);
  plan.regions[kSummaryStartRegion].bytes = database.pages().size() * sizeof(uint32_t);
  plan.regions[kSummaryWordRegion].bytes = summary_words * sizeof(uint32_t);
  plan.regions[kMaterialRegion].bytes = terrain.materials.size() * sizeof(MaterialRecord);
  plan.regions[kFrictionRegion].bytes = sizeof(float) * 3 * kMaxMaterials;
  plan.regions[kTextRegion].bytes = text;
  plan.regions[kRecipeRegion].bytes = terrain.recipe.size();
  plan.regions[kRiverHeightRegion].bytes = hazards.river_height_words * sizeof(uint32_t);
  plan.regions[kEvenOverlayRegion].bytes = OverlayBuffer::bytes_for(hazards.grid);
  plan.regions[kOddOverlayRegion].bytes = OverlayBuffer::bytes_for(hazards.grid);
  plan.regions[kCursorReportRegion].bytes = max_cursors * sizeof(CursorReport);
  plan.regions[kRutReportRegion].bytes = max_cursors * sizeof(CursorReport);
  return plan;
}

SegmentPlan with_slots(SegmentPlan plan, uint64_t slots) {
  plan.slots = static_cast<uint32_t>(slots);
  plan.table_bits = std::bit_width(8 * slots - 1);
  plan.regions[kSlotEntryRegion].bytes =
      ((uint64_t{1} << plan.table_bits) + kMaxProbes) * sizeof(uint32_t);
  plan.regions[kSlotHeadRegion].bytes = slots * sizeof(SlotHead);
  plan.regions[kSlotSheetRegion].bytes = slots * sizeof(SlotSheet);
  uint64_t end = sizeof(TerrainHeader);
  for (Region& region : plan.regions) {
    region.offset = round_up(end, 128);
    end = region.offset + region.bytes;
  }
  plan.terrain_bytes = round_up(end, kSystemPage);
  return plan;
}

uint64_t total_bytes(const SegmentPlan& plan) {
  return plan.terrain_bytes + plan.cursor_bytes;
}

/// They are left out only if the pages could not do without their memory.
void make_room_for_earthworks(uint64_t memory, uint64_t least_slots, SegmentPlan& plan) {
  plan.regions[kEarthworkRegion].bytes = 2 * sizeof(EarthworkTable);
  const uint64_t needed = total_bytes(with_slots(plan, least_slots));
  if (needed <= memory) return;
  plan.regions[kEarthworkRegion].bytes = 0;
  plan.mebibytes_for_earthworks = round_up(needed, 1 << 20) >> 20;
}

/// Floods and fires may take half of a budget, or whatever the whole database leaves of it. `plan`
/// has them, and the thinnest summaries.
uint64_t memory_for_floods(const SegmentPlan& plan, uint64_t least_slots, uint64_t all_slots) {
  const uint64_t own =
      plan.regions[kRiverHeightRegion].bytes + 2 * plan.regions[kEvenOverlayRegion].bytes;
  return std::clamp(2 * own, total_bytes(with_slots(plan, least_slots)),
                    total_bytes(with_slots(plan, all_slots)));
}

}  // namespace

SegmentPlan plan_segments(const Database& database, uint64_t memory, uint32_t max_cursors) {
  if (max_cursors < 1 || max_cursors > kMostCursors) {
    throw Error("cannot have " + std::to_string(max_cursors) + " cursors; ask for 1 to " +
                std::to_string(kMostCursors));
  }
  uint64_t most = database.terrain().endless() ? kMostSlots : 0;
  uint64_t largest_page = kMaxSheets;
  for (const PageEntry& page : database.pages()) {
    const uint64_t slots = slots_for(page.sheets, database.cuts_of(page).bytes);
    most = std::min(most + slots, kMostSlots);
    largest_page = std::max(largest_page, slots);
  }
  const uint64_t everything = most;
  uint64_t fits = std::min(most, kLeastPages * largest_page);

  const HazardHead hazards = read_hazard_head(database);
  const SummaryWords words = count_summary_words(database);
  const uint64_t for_floods = hazards.grid.empty()
                                  ? 0
                                  : memory_for_floods(plan_constants(database, hazards, max_cursors,
                                                                     words, kPlainSummaryDetail),
                                                      fits, everything);
  const bool has_room = memory >= for_floods;

  SegmentPlan plan;
  for (int thinning = 0; thinning <= kPlainSummaryDetail; ++thinning) {
    plan =
        plan_constants(database, has_room ? hazards : HazardHead{}, max_cursors, words, thinning);
    const uint64_t summaries = plan.regions[kSummaryWordRegion].bytes +
                               plan.regions[kSummaryKeyRegion].bytes +
                               plan.regions[kSummaryStartRegion].bytes;
    if (summaries <= memory / 4 && total_bytes(with_slots(plan, fits)) <= memory) break;
  }
  const uint64_t least = total_bytes(with_slots(plan, fits));
  if (least > memory) {
    const std::string enough = std::to_string(round_up(least, 1 << 20) >> 20) + "M";
    throw Error(Fault::memory, database.path().string() + ": " + size_text(memory) +
                                   " of memory is too little; give it at least " + enough);
  }
  make_room_for_earthworks(memory, fits, plan);
  while (fits < most) {
    const uint64_t middle = (fits + most + 1) / 2;
    if (total_bytes(with_slots(plan, middle)) <= memory) {
      fits = middle;
    } else {
      most = middle - 1;
    }
  }
  plan.mebibytes_for_floods = has_room ? 0 : round_up(for_floods, 1 << 20) >> 20;
  plan.holds_everything = fits == everything && everything < kMostSlots ? 1 : 0;
  return with_slots(plan, fits);
}

std::string no_room_for_floods(const SegmentPlan& plan) {
  if (plan.mebibytes_for_floods == 0) return {};
  return "this memory budget has no room for floods and fires; give it at least " +
         std::to_string(plan.mebibytes_for_floods) + "M, or compile with a wider [hazards] spacing";
}

std::string no_room_for_earthworks(const SegmentPlan& plan) {
  if (plan.mebibytes_for_earthworks == 0) return {};
  return "this memory budget has no room for craters and berms; give it at least " +
         std::to_string(plan.mebibytes_for_earthworks) + "M";
}

}  // namespace underfoot
