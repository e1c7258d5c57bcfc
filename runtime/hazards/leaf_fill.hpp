// A flood fill through edge-adjacent leaves that takes whole tiles where it can.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/hazards/leaf_geometry.hpp"
#include "runtime/hazards/tile_fill.hpp"

namespace underfoot {

/// Where a fill may go in a tile.
struct TileOpening {
  std::array<uint32_t, 2> upcoming{};  ///< Given: the tiles that are likely to be asked about next.
  TileCover cover = TileCover::none;
  bool has_seeds = false;  ///< Leaves that are reached from the start.
  TileMasks open, seeds;   ///< In rows, if the cover is `some`. Seeds must be open.
};

/// Keeps its memory from one fill to the next.
class LeafFill {
 public:
  /// Asked when the fill first comes to a tile, and again when a circle widens over it.
  using Opener = std::function<void(uint32_t tile, TileOpening& out)>;
  static constexpr uint64_t kNoLimit = UINT64_MAX;

  explicit LeafFill(const LeafGrid& grid);

  /// Forgets the last fill. Counting leaves takes time, and count() and a limit need it.
  void begin(Opener opener, bool counts, const std::optional<LeafCircle>& circle = {});
  /// Does nothing if the leaf is not open.
  void seed(LeafIndex leaf);
  /// For a tile that may have seeds of its own.
  void enqueue(uint32_t tile);
  /// `circle` must hold the one before.
  void widen(const LeafCircle& circle);
  /// False if it stopped because it had more than `most` leaves.
  bool run(uint64_t most = kNoLimit);

  /// Saves the state for go_back_to_mark(). Call it when run() has finished.
  void mark();
  void go_back_to_mark();

  uint64_t count() const { return count_; }
  /// Those that the fill has looked at, in no order.
  const std::vector<uint32_t>& tiles() const { return opened_; }
  TileCover cover(uint32_t tile) const;
  /// Of a tile whose cover is `some`.
  const uint64_t* rows(uint32_t tile) const { return fills_[tile].reached(); }
  /// Calls visit(tile) at least once for each tile that has gained leaves since the last call.
  template <class Visit>
  void take_changed_tiles(Visit&& visit) {
    for (const uint32_t tile : changed_) visit(tile);
    changed_.clear();
  }
  /// What is reached is complete only when run() has finished. Rows are a tile's 64 words.
  bool is_reached(LeafIndex leaf) const;
  void copy_reached(uint32_t tile, uint64_t* rows) const;
  const TileEdges& reached_edges(uint32_t tile) const { return heads_[tile].reached; }
  /// These three ask the opener about the tile, if the fill has not come to it yet.
  bool is_open(LeafIndex leaf);
  void copy_open(uint32_t tile, uint64_t* rows);
  const TileEdges& open_edges(uint32_t tile) { return opened(tile).open; }
  /// For each edge of a tile, the reached leaves just outside it.
  TileEdges beside(uint32_t tile) const;
  /// Puts the tile's reached leaves in `out`, in rows.
  void store(uint32_t tile, LeafSet& out) const;
  /// The leaves beside reached ones that this wider circle would open.
  std::vector<LeafIndex> entries(const LeafCircle& wider);

 private:
  struct Head {
    TileEdges open, reached;
    uint64_t unsettled = 0;  ///< Rows with work left. In a wholly open tile, not 0 once entered.
    uint32_t mark = 0;       ///< The last mark() for which this tile was saved.
    uint16_t count = 0;
    TileCover cover = TileCover::none;
    bool opened = false, clipped = false, is_reached = false;
  };
  struct Saved {
    uint32_t tile;
    Head head;
  };

  bool ask(uint32_t tile, const std::optional<LeafCircle>& circle);
  void open(uint32_t tile);
  Head& opened(uint32_t tile);
  void visit(uint32_t tile);
  void offer(uint32_t tile, uint64_t leaves, uint64_t TileEdges::*edge);
  void save(uint32_t tile);
  void empty_queue();

  LeafGrid grid_;
  uint32_t columns_;  ///< Of tiles.
  Opener opener_;
  TileOpening opening_;
  std::optional<LeafCircle> circle_, marked_circle_;
  bool counts_ = false;
  uint64_t count_ = 0, marked_count_ = 0;

  std::vector<Head> heads_;
  std::unique_ptr<TileFill[]> fills_;
  std::vector<uint32_t> opened_, changed_;
  std::deque<uint32_t> queue_;
  std::vector<uint8_t> queued_;

  uint32_t mark_ = 0;
  size_t marked_tiles_ = 0;
  std::vector<Saved> saved_;
  std::vector<TileFill> saved_fills_;
};

}  // namespace underfoot
