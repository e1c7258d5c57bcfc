// The soil segment, a pool of tiles of ruts, and the reader's half of its protocol. Every client
// writes this segment, so no value in it is trusted. docs/internals/architecture.md gives the
// argument.
//
// A rut is the plastic sinkage of the soil: how far, straight down, the outdoor ground now lies
// under where it would be without ruts. It is kept at the nodes of a square grid, is bilinear
// between them, and only grows. Pages and earthworks know nothing of it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>

#include "base/geometry.hpp"
#include "shm/shared_value.hpp"

namespace underfoot {

/// A tile repeats the first row and column of its neighbours, so a cell's four nodes are in one.
inline constexpr uint32_t kRutTileSide = 32, kRutTileCells = kRutTileSide - 1;
inline constexpr uint32_t kRutTileNodes = kRutTileSide * kRutTileSide;
/// A tile is in one of this many slots, which its home names.
inline constexpr int kRutProbes = 64;

/// Depths are whole numbers of this unit, below 2^20.
inline constexpr float kRutUnit = 0x1p-18F;
inline constexpr uint32_t kMostRutUnits = (1 << 20) - 1;

/// A tile's column and row, 28 bits each. Tile (2^27, 2^27) begins at the grid's origin.
struct RutKey {
  static constexpr int kAxisBits = 28;
  static constexpr uint64_t kMask = (uint64_t{1} << 2 * kAxisBits) - 1;

  uint64_t bits = 0;  ///< 0 names no tile.

  static constexpr RutKey of(uint64_t column, uint64_t row) { return {row << kAxisBits | column}; }
  uint32_t column() const noexcept { return bits & ((1 << kAxisBits) - 1); }
  uint32_t row() const noexcept { return static_cast<uint32_t>(bits >> kAxisBits); }
  uint64_t hash() const noexcept {
    const uint64_t mixed = bits * 0x9E3779B97F4A7C15;
    return (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
  }
  bool operator==(const RutKey&) const = default;
};

/// Nodes are counted from so far to the south-west that no index is negative.
struct RutGrid {
  static constexpr double kOriginNode = double{1 << (RutKey::kAxisBits - 1)} * kRutTileCells;

  Point origin;  ///< That of the terrain's lattice.
  double spacing = 1, nodes_per_metre = 1;

  /// A point in the database's coordinates, as a fractional node index.
  Point nodes(double x, double y) const noexcept {
    return {(x - origin.x) * nodes_per_metre + kOriginNode,
            (y - origin.y) * nodes_per_metre + kOriginNode};
  }
  Point metres(double i, double j) const noexcept {
    return {origin.x + (i - kOriginNode) * spacing, origin.y + (j - kOriginNode) * spacing};
  }
  /// There are no ruts beyond this, which is 83,000 km at 2 cm. False for a NaN.
  static bool holds(Point nodes) noexcept {
    constexpr double kReach = kOriginNode - 4096;
    return std::isless(std::abs(nodes.x - kOriginNode), kReach) &&
           std::isless(std::abs(nodes.y - kOriginNode), kReach);
  }
  /// The tile of the cell whose south-west node is (i, j).
  static RutKey tile_of(uint64_t i, uint64_t j) noexcept {
    return RutKey::of(i / kRutTileCells, j / kRutTileCells);
  }
};

/// A node is a depth and 12 bits of a hash of it and its tile, so that garbage reads as no rut.
struct RutCode {
  static constexpr uint32_t kCheckBits = 12, kMixer = 0x9E3779B1;

  explicit RutCode(RutKey key) noexcept : salt(static_cast<uint32_t>(key.hash())) {}

  /// `Word` is uint32_t, or a vector of them.
  template <class Word>
  Word word_of(Word depth) const noexcept {
    return depth << kCheckBits | (depth * kMixer + salt) >> (32 - kCheckBits);
  }
  uint32_t depth_of(uint32_t word) const noexcept {
    return word_of(word >> kCheckBits) == word ? word >> kCheckBits : 0;
  }

  uint32_t salt;
};

/// What a slot holds: a key, and a state in the byte above it.
namespace rut_state {
inline constexpr uint64_t kFree = 0;
inline constexpr uint64_t kLive = uint64_t{0xA0} << 56;
inline constexpr uint64_t kWhole = uint64_t{1} << 56;    ///< Nothing of it is only in the file.
inline constexpr uint64_t kClosing = uint64_t{2} << 56;  ///< The pager means to evict it.
inline constexpr uint64_t kWiping = uint64_t{0x58} << 56;

inline bool holds(uint64_t state, RutKey key) noexcept {
  return (state & ~(kWhole | kClosing)) == (kLive | key.bits);
}
}  // namespace rut_state

struct alignas(32) RutSlot {
  std::atomic<uint64_t> state;
  Shared<uint64_t> wipes;  ///< Goes up before the nodes are cleared, so it is their sequence.
  std::atomic<uint32_t> changes;  ///< Goes up after a writer has deepened some nodes.
  Shared<uint32_t> saved;         ///< The value of `changes` that the file has.
};

struct alignas(64) RutTile {
  std::array<uint32_t, kRutTileNodes> nodes;  ///< Rows from the south; see RutCode.
};

/// Where the search for a tile begins. There are many more homes than tiles, so most are all 0.
struct alignas(16) RutHome {
  std::atomic<uint64_t> probes;  ///< Bit p: probe p has a tile of this home.
  Shared<uint64_t> paged_out;    ///< A Bloom filter of this home's tiles that the file has.

  static uint64_t filter_bits(uint64_t hash) noexcept {
    const auto bit = [hash](int shift) { return uint64_t{1} << (hash >> shift & 63); };
    return bit(8) | bit(14) | bit(20) | bit(26);
  }
};

/// One for each cursor record.
struct alignas(128) RutRecord {
  std::atomic<uint64_t> pinned;  ///< The key of the tile that it writes now, which must stay.
  Shared<uint64_t> missed;       ///< The key of the last tile that it found paged out.
  Shared<uint64_t> lost;         ///< Steps with UF_RUT_LOST, by every cursor that has had it.
};

/// How a soil budget is spent. Clients take it from the terrain segment, which they cannot spoil.
struct SoilPlan {
  uint64_t bytes = 0;  ///< 0: soil is off, and there is no such segment.
  double spacing = 0;
  uint32_t slots = 0, homes = 0, records = 0, reserved = 0;

  bool operator==(const SoilPlan&) const = default;
};

/// The regions of a mapped soil segment.
struct SoilView {
  static constexpr uint32_t kNone = UINT32_MAX;
  /// The segment begins with this many bytes that only a server reads.
  static constexpr size_t kLabelBytes = 8192;

  RutGrid grid;
  RutHome* homes = nullptr;
  RutSlot* slots = nullptr;
  RutTile* tiles = nullptr;
  RutRecord* records = nullptr;
  SoilPlan plan;

  SoilView() = default;
  SoilView(void* segment, const SoilPlan& plan, Point origin) noexcept
      : grid{origin, plan.spacing, 1 / plan.spacing}, plan(plan) {
    tiles = reinterpret_cast<RutTile*>(static_cast<char*>(segment) + kLabelBytes);
    records = reinterpret_cast<RutRecord*>(tiles + plan.slots);
    slots = reinterpret_cast<RutSlot*>(records + plan.records);
    homes = reinterpret_cast<RutHome*>(slots + plan.slots);
  }

  bool is_on() const noexcept { return homes != nullptr; }

  uint32_t home_of(RutKey key) const noexcept { return (key.hash() >> 32) * plan.homes >> 32; }
  uint32_t slot_at(uint32_t home, int probe) const noexcept {
    return (RutKey{uint64_t{home} * kRutProbes + probe}.hash() >> 32) * plan.slots >> 32;
  }

  struct Found {
    uint32_t slot = kNone;
    uint64_t state = 0, wipes = 0;

    explicit operator bool() const noexcept { return slot != kNone; }
    bool is_whole() const noexcept { return (state & rut_state::kWhole) != 0; }
  };

  /// Wait-free, in at most kRutProbes steps and nearly always in 0 or 1. What is then read from the
  /// tile counts only if is_unchanged() holds afterwards.
  Found find(RutKey key) const noexcept {
    const uint32_t home = home_of(key);
    for (uint64_t probes = homes[home].probes.load(); probes != 0; probes &= probes - 1) {
      const uint32_t slot = slot_at(home, std::countr_zero(probes));
      const uint64_t wipes = slots[slot].wipes.acquire(), state = slots[slot].state.load();
      if (rut_state::holds(state, key)) return {slot, state, wipes};
    }
    return {};
  }
  bool is_unchanged(const Found& found) const noexcept {
    // Pairs with the fence before a wipe: a read that saw a cleared node now sees the new count.
    std::atomic_thread_fence(std::memory_order_acquire);
    return slots[found.slot].wipes.get() == found.wipes;
  }
  /// Ask after find() has failed. False promises that the tile has no rut.
  bool may_be_paged_out(RutKey key) const noexcept {
    const uint64_t bits = RutHome::filter_bits(key.hash());
    return (homes[home_of(key)].paged_out.acquire() & bits) == bits;
  }
};

/// Pages ruts in blocking mode.
class RutDemand {
 public:
  /// Makes the tile resident and whole, though another thread may evict it again. False if its
  /// file cannot be read, or the pool has no room.
  virtual bool bring_in(RutKey key) noexcept = 0;

 protected:
  ~RutDemand() = default;
};

/// The depths in metres at the corners of a cell: south-west, south-east, north-west, north-east.
struct RutCell {
  std::array<float, 4> depths{};
  bool is_known = true;  ///< See RutSample.
};

struct RutSample {
  float depth = 0;                 ///< To take from the height. Above 0 means UF_DEFORMED.
  float slope_x = 0, slope_y = 0;  ///< Of the depth, so these are taken from the ground's slopes.
  /// False if the tile may be paged out, so that the rut may be deeper. The answer then needs
  /// UF_COARSE, and `deepest` added to its error.
  bool is_known = true;
};

/// A cursor's handle on the soil. Every call but is_on() needs soil to be on. Each is real-time and
/// bounded whatever the segment holds, except that in blocking mode a miss reads the file.
///
/// A rut applies only to the outdoor ground: not to a cell with kDeck, kUnderground or kOutside.
/// `deepest` is Soil::deepest_rut() of the answer's material, after patches. It is 0 for a rigid
/// one, and it is what keeps a wild client from moving the ground by more than the soil's depth.
///
/// Nothing here needs to be cached or invalidated. A cached cell keeps the ground without ruts, and
/// each answer from a soft one asks may_have_rut(), which reads one cache line of its own tile.
struct RutReader {
  SoilView soil;
  RutRecord* record = nullptr;
  RutDemand* demand = nullptr;  ///< Set in blocking mode only.

  bool is_on() const noexcept { return soil.is_on(); }

  /// False promises that the tile has no rut now. True promises nothing.
  bool may_have_rut(RutKey key) const noexcept {
    return soil.homes[soil.home_of(key)].probes.load() != 0 || soil.may_be_paged_out(key);
  }
  /// The same for the tile at a point in the database's coordinates.
  bool may_have_rut(double x, double y) const noexcept {
    const Point at = soil.grid.nodes(x, y);
    return RutGrid::holds(at) && may_have_rut(RutGrid::tile_of(whole(at.x), whole(at.y)));
  }

  /// The cell whose south-west node is (i, j), which RutGrid::holds().
  RutCell cell(uint64_t i, uint64_t j, float deepest) const noexcept {
    const RutKey key = RutGrid::tile_of(i, j);
    const uint32_t node = j % kRutTileCells * kRutTileSide + i % kRutTileCells;
    RutCell found = resident_cell(key, node, deepest);
    for (int attempt = 0; !found.is_known && demand != nullptr && attempt < kDemands; ++attempt) {
      if (!demand->bring_in(key)) break;
      found = resident_cell(key, node, deepest);
    }
    if (!found.is_known) record->missed.set(key.bits);
    return found;
  }

  /// At a point in the database's coordinates. Any x and y are allowed.
  RutSample at(double x, double y, float deepest) const noexcept {
    const Point at = soil.grid.nodes(x, y);
    if (!RutGrid::holds(at)) return {};
    const int64_t i = whole(at.x), j = whole(at.y);
    const auto [d, is_known] = cell(i, j, deepest);
    const auto u = static_cast<float>(at.x - static_cast<double>(i));
    const auto v = static_cast<float>(at.y - static_cast<double>(j));
    const float south = d[0] + u * (d[1] - d[0]), north = d[2] + u * (d[3] - d[2]);
    const auto per_metre = static_cast<float>(soil.grid.nodes_per_metre);
    return {std::clamp(south + v * (north - south), 0.0F, deepest),
            ((d[1] - d[0]) * (1 - v) + (d[3] - d[2]) * v) * per_metre, (north - south) * per_metre,
            is_known};
  }

  /// How often blocking mode brings a tile in, if other threads keep evicting it.
  static constexpr int kDemands = 64;

 private:
  static int64_t whole(double nodes) noexcept { return static_cast<int64_t>(nodes); }

  RutCell resident_cell(RutKey key, uint32_t node, float deepest) const noexcept {
    const SoilView::Found found = soil.find(key);
    if (!found) return {{}, !soil.may_be_paged_out(key)};
    const uint32_t* first = &soil.tiles[found.slot].nodes[node];
    const RutCode code(key);
    const auto depth = [&](uint32_t offset) {
      const auto units = static_cast<int32_t>(code.depth_of(read_racing(first + offset)));
      return std::min(static_cast<float>(units) * kRutUnit, deepest);
    };
    const RutCell read{{depth(0), depth(1), depth(kRutTileSide), depth(kRutTileSide + 1)},
                       found.is_whole()};
    return soil.is_unchanged(found) ? read : RutCell{{}, false};
  }
};

}  // namespace underfoot
