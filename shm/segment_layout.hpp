// The layout of the terrain segment. Only the loader writes it, and everything but the slots, the
// overlay, the river heights and the reports is constant once it is complete.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "format/material.hpp"
#include "format/summary.hpp"
#include "format/zone_index.hpp"
#include "shm/earthwork_table.hpp"
#include "shm/overlay_buffer.hpp"
#include "shm/slots.hpp"
#include "shm/soil.hpp"

namespace underfoot {

inline constexpr uint64_t kSegmentMagic = 0x544E454D47455346;
/// Goes up with any change to a segment. A client of another version is refused.
inline constexpr uint32_t kSegmentVersion = 5;

/// The same in every version, so that any two can name each other.
struct SegmentIdentity {
  Shared<uint64_t> magic;  ///< Released last: the segment is complete.
  uint32_t version;
  uint32_t reserved;
};

/// Bytes from the start of the segment.
struct Region {
  uint64_t offset = 0, bytes = 0;
};

enum RegionName : size_t {
  kZoneRegion,
  kNeighbourRegion,
  kZoneNodeRegion,
  kSummaryKeyRegion,
  kSummaryStartRegion,
  kSummaryWordRegion,
  kMaterialRegion,
  kFrictionRegion,
  kTextRegion,
  kRecipeRegion,
  kRiverHeightRegion,
  kEvenOverlayRegion,
  kOddOverlayRegion,
  kEarthworkRegion,
  kCursorReportRegion,
  kRutReportRegion,
  kSlotEntryRegion,
  kSlotHeadRegion,
  kSlotSheetRegion,
  kRegionCount
};

/// How a memory budget is spent.
struct SegmentPlan {
  std::array<Region, kRegionCount> regions;
  uint64_t terrain_bytes = 0, cursor_bytes = 0;
  /// Not 0: there is no room for floods and fires, and a budget of this many MiB would have it.
  uint64_t mebibytes_for_floods = 0;
  uint64_t mebibytes_for_earthworks = 0;  ///< Likewise.
  uint32_t slots = 0, table_bits = 0, max_cursors = 0;
  uint32_t summary_thinning = 0;  ///< Plain summaries keep every 2^n-th post.
  uint32_t holds_everything = 0;  ///< Not 0: there is room for every page.
  SoilPlan soil;                  ///< Which has a budget of its own.
};

struct ZoneRecord {
  CellRect rect;
  int32_t level;
  /// Side s has the neighbours from lists[s] up to lists[s + 1].
  std::array<uint32_t, 5> lists;
};

/// A resident summary is a SummaryHead, one error bound, the posts, and the mask if it has one.
/// That of a page with cut cells is as the file has it.
inline constexpr int kResidentSummaryHeadWords = 2;

struct MaterialRecord {
  uint32_t name;  ///< Where it starts in the text region; empty for an unused id.
  float friction, friction_wet, rolling_resistance, vegetation;
  Soil soil;
};

/// What became of a cursor's request for a disc.
enum class DiscState : uint64_t { loading, ready, too_large, damaged, left_behind };

/// What the loader reports about one cursor, to that cursor and to `underfoot status`.
struct alignas(32) CursorReport {
  static constexpr int kStateBits = 3;

  void answer(uint64_t ticket, DiscState state) noexcept {
    disc.release(ticket << kStateBits | static_cast<uint64_t>(state));
  }
  DiscState state_of(uint64_t ticket) const noexcept {
    const uint64_t word = disc.acquire();
    return word >> kStateBits == ticket ? static_cast<DiscState>(word % (1 << kStateBits))
                                        : DiscState::loading;
  }

  Shared<uint64_t> disc;  ///< The last ticket seen, and its state.
  Shared<double> vx, vy;
  Shared<uint64_t> pages_wanted;
};

/// Times are seconds of CLOCK_MONOTONIC.
struct alignas(128) LoaderReport {
  Shared<double> heartbeat;
  Shared<double> waiting_since;  ///< Valid while pages_waiting is not 0.
  Shared<uint64_t> slots_used, pages_resident, pages_waiting;
  Shared<uint64_t> pages_loaded, pages_evicted, pages_late, pages_bad;
  Shared<uint32_t> starts;
  Shared<int32_t> pid;
  Shared<uint32_t> memory_locked;
};

/// What the pager of ruts reports. uf_soil_info has the meanings.
struct alignas(128) SoilReport {
  Shared<uint64_t> resident, stored, paged_out, paged_in, damaged;
  /// Where a server keeps its ruts, for the next one. It ends in NUL.
  std::array<char, 4096> file;
};

struct TerrainHeader {
  SegmentIdentity identity;
  std::array<char, 40> content_hash;
  SegmentPlan plan;
  Lattice lattice;
  CellRect extent;
  int32_t finest_level;
  SurfaceKind surface;
  std::array<double, 3> frame_origin;
  double lowest, highest;
  double tolerance;  ///< NaN if the database does not record it.
  uint32_t has_cuts;
  uint64_t pages, posts;
  LeafGrid leaves;
  Shared<uint32_t> all_resident;       ///< Released after the last page of the database.
  Shared<uint32_t> has_river_heights;  ///< They are written for the first stage flood.
  Shared<uint64_t> overlay;            ///< The published OverlayStamp.
  LoaderReport loader;
  SoilReport soil;
};

/// The regions of a mapped terrain segment, which clients have read-only.
struct TerrainView {
  TerrainHeader* header = nullptr;
  std::span<ZoneRecord> zones;
  std::span<uint32_t> neighbours;
  std::span<ZoneNode> zone_nodes;
  std::span<uint64_t> summary_keys;    ///< Of every page, in order.
  std::span<uint32_t> summary_starts;  ///< For each key, its first word.
  std::span<uint32_t> summary_words;
  std::span<MaterialRecord> materials;
  /// kMaxMaterials dry values, so that any cell's id is a safe index, then as many wet ones, and
  /// then as many densities of vegetation.
  std::span<float> friction;
  std::span<char> text;  ///< Strings that end in NUL. The first is the CRS.
  std::span<uint8_t> recipe;
  std::span<uint32_t> river_heights;
  std::array<OverlayBuffer, 2> overlays;
  /// Part of each overlay buffer, and written only if its stamp has some. Empty if there is no
  /// room.
  std::span<EarthworkTable> earthworks;
  std::span<CursorReport> reports;
  std::span<CursorReport> rut_reports;  ///< Whether the ruts of each cursor's disc are resident.
  SlotTable slots;

  TerrainView() = default;
  /// The header at `segment` must hold its plan.
  explicit TerrainView(void* segment);

  /// `segment` is this terrain's soil segment, or null if it has none.
  SoilView soil_in(void* segment) const {
    return segment == nullptr ? SoilView()
                              : SoilView(segment, header->plan.soil, header->lattice.origin);
  }

  std::span<const uint32_t> neighbours_of(const ZoneRecord& zone, Side side) const noexcept {
    return neighbours.subspan(zone.lists[side], zone.lists[side + 1] - zone.lists[side]);
  }
};

}  // namespace underfoot
