// A cursor's private state. It only makes queries faster: no exact answer depends on earlier ones.
#pragma once

#include <array>
#include <cstdint>

#include "format/river_heights.hpp"
#include "runtime/query/cell_cache.hpp"
#include "shm/cursor_record.hpp"
#include "shm/segment_layout.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {

class DemandLoader;
struct Cursor;

inline constexpr int kRecentZones = 8;
inline constexpr uint32_t kWheelTracks = 64;
inline constexpr double kDefaultAllowance = 0.5;

/// The cells of one sheet. If they are all alike, `mask` is 0 and one cell stands for them all.
struct CellSource {
  const uint16_t* cells = nullptr;
  uint32_t mask = 0;

  UF_INLINE const uint16_t* at(uint32_t cell) const noexcept { return cells + (cell & mask); }
};

/// The page that the cursor last settled in: the part of it that lies in one zone, and its slot.
struct CurrentPage {
  PositionRect rect;  ///< Empty if the page was not resident.
  Position corner;    ///< Of the page.
  const SlotHead* head = nullptr;
  uint64_t sequence = 0;
  const int32_t* posts = nullptr;
  CellSource cells;    ///< Null unless the page has exactly one sheet.
  uint32_t shift = 0;  ///< Levels above the finest.
  float slope_scale = 0;
  uint32_t slot = 0;
  uint64_t key = kNoKey;

  UF_INLINE PagePoint point(Position p) const noexcept {
    return {static_cast<uint32_t>((p.x - corner.x) >> shift),
            static_cast<uint32_t>((p.y - corner.y) >> shift)};
  }
  UF_INLINE bool is_intact() const noexcept { return is_unchanged(*head, sequence); }
};

/// A wheel in a page of fine terrain, which has one sheet; see wheel_tracks.hpp.
struct alignas(64) WheelTrack {
  CurrentPage page;
  Position last;  ///< Of the last query there.

  void forget() noexcept { page.rect.width = 0; }
};

struct RecentZone {
  PositionRect rect;
  /// Shifting a position left by this brings its fraction of a cell to the top bits.
  four::Longs fraction_shifts{};
  uint64_t level_key = 0;  ///< The key of page (0, 0) of its level.
  uint32_t id : 24 = 0;
  uint32_t shift : 8 = 0;  ///< Levels above the finest.
  float slope_scale = 0;

  UF_INLINE uint32_t page_shift() const noexcept { return shift + kFractionBits + kPageShift; }
  /// The bits of a position that lie inside one of its pages.
  UF_INLINE uint64_t page_mask() const noexcept { return (uint64_t{1} << page_shift()) - 1; }
};

/// What one overlay says about one leaf of the hazard tree.
struct alignas(64) CachedLeaf {
  uint64_t key = 0;
  uint64_t stamp = 0;  ///< Of the overlay that it was read from.
  WaterSurface water{};
  float wetness = 0;
  uint8_t burn = 0;         ///< UF_BURNED or 0.
  bool near_patch = false;  ///< Or near an earthwork.
  /// No one surface gives its water: the leaf is divided, or a level and a stage cross in it.
  bool is_uneven = false;

  bool serves_every_point() const noexcept { return !near_patch && !is_uneven; }
};

struct LeafCache {
  Position corner;     ///< Of the first leaf.
  uint32_t shift = 0;  ///< From a position to a leaf.
  LeafGrid grid;
  RiverHeights river_heights;
  /// By the last three bits of x and y, so that no two wheels of a vehicle are likely to share one.
  std::array<CachedLeaf, 64> leaves;
};

/// From a cursor's own coordinates to the database's.
struct Frame {
  double x = 0, y = 0, z = 0, cos = 1, sin = 0;

  Point turned(double local_x, double local_y) const noexcept {
    return {cos * local_x - sin * local_y, sin * local_x + cos * local_y};
  }
  Point placed(double local_x, double local_y) const noexcept {
    const Point offset = turned(local_x, local_y);
    return {x + offset.x, y + offset.y};
  }
  void turn_back(float& nx, float& ny) const noexcept {
    const double world_x = nx, world_y = ny;
    nx = static_cast<float>(cos * world_x + sin * world_y + 0.0);
    ny = static_cast<float>(cos * world_y - sin * world_x + 0.0);
  }
};

using QueryFunction = uint32_t (*)(Cursor&, double x, double y, double z_ref, uf_sample&) noexcept;
/// Answers a whole number of kBatchStep points, in the database's coordinates.
using BatchKernel = uint32_t (*)(Cursor&, size_t n, const double* x, const double* y,
                                 const double* z_ref, const uf_samples& out) noexcept;
/// The heights of one sheet of the current page at up to kSheetPoints points, with no checks. It
/// may go on to the next multiple of kBatchStep, and all those points must lie in the page.
using SheetKernel = void (*)(const Cursor&, const int32_t* posts, size_t n, const double* x,
                             const double* y, double* z) noexcept;

/// Answers those of 64 points whose bits are set in `which`, one at a time. It does not note them
/// for the loader.
using QueryEach = uint32_t (*)(Cursor&, uint64_t which, const double* x, const double* y,
                               const double* z_ref, const uf_samples& out) noexcept;

struct PacketResult {
  uint32_t answered = 0;  ///< A bit for each ray.
  uint32_t status = 0;    ///< Of those rays, ORed.
};
/// Answers some of up to 32 rays, `stride` apart, on ground that has not moved, and notes those for
/// the loader. It leaves the others' hits in any state.
using PacketKernel = PacketResult (*)(Cursor&, uint32_t count, size_t stride, const uf_ray* rays,
                                      uf_ray_hit* out) noexcept;

struct alignas(64) Cursor {
  /// `demand` is set in blocking mode only. Soil is on or off for the whole of a cursor's life.
  Cursor(const TerrainView& view, CursorRecord& record, DemandLoader* demand,
         const RutReader& ruts = {});

  void set_frame(double x, double y, double z, double yaw) noexcept;
  /// Tells the loader where the cursor is. Returns its count of queries, which is in shared memory
  /// and so may only be used as a hint.
  UF_INLINE uint64_t note_queries(Position last, uint64_t count) const noexcept {
    return note_queries(four::Longs{last.x, last.y}, count);
  }
  UF_INLINE uint64_t note_queries(four::Longs last, uint64_t count) const noexcept {
    CursorRecord& shared = *record;
    const auto both = std::bit_cast<std::array<uint64_t, 2>>(last);
    copy_racing(shared.query.data(), both.data(), both.size());
    const uint64_t queries = shared.queries.get() + count;
    shared.queries.set(queries);
    return queries;
  }
  UF_INLINE OverlayStamp overlay_stamp() const noexcept { return {published_overlay->acquire()}; }

  // An ordinary query reads only the members down to the cell cache.
  QueryFunction query;  ///< In the cursor's frame.
  double allowance = kDefaultAllowance;
  four::Doubles origin, cells_per_metre, bias;  ///< `scale`, for both axes at once.
  CursorRecord* record;
  const float* friction;
  const Shared<uint64_t>* published_overlay;
  CellCache cells;

  CurrentPage page;

  SlotTable slots;
  uint32_t visited_slot = kNoSlot;  ///< Of the last wheel that was answered from another page.
  uint32_t visits = 0;              ///< To that page, in a row.
  std::array<RecentZone, kRecentZones> recent_zones;
  /// The last four places used in recent_zones, the latest in the low byte.
  uint32_t zone_history = 0;
  uint32_t oldest_zone = 0;

  /// As CellCache::predictions. The tracks and their slots are placed by place_of_track().
  std::array<WheelTrack*, 4> predicted_tracks;
  std::array<uint32_t, kWheelTracks> tracked_slots{};
  std::array<WheelTrack, kWheelTracks> tracks;
  LeafCache overlay;

  PositionScale scale;
  QueryFunction query_unframed;
  BatchKernel batch_kernel;
  SheetKernel sheet_kernel;
  QueryEach query_each;
  bool batch_in_pieces = false;  ///< The last block of a batch lay mostly in cut cells.
  SurfaceKind surface;
  bool framed = false;
  Frame frame;
  PositionRect extent;
  double finest_spacing;
  TerrainView view;
  DemandLoader* demand;
  RutReader ruts;
  /// With soil off, these are `query_unframed` and `batch_kernel`.
  QueryFunction query_unrutted;
  BatchKernel unrutted_kernel;
  float deepest_soil = 0;  ///< Of any material; 0 with soil off.
  /// No ray can meet anything beyond these heights, unless it is an earthwork.
  double lowest, highest;
  PacketKernel packet_kernel;
};

}  // namespace underfoot
