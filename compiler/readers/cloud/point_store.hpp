// The points of a cloud, by place. A tile is read when it is first needed, once through, and is
// then kept in a scratch file in small compact chunks, whatever order its points came in.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/os/file.hpp"
#include "compiler/readers/cloud/box_tree.hpp"
#include "compiler/readers/cloud/lazy_cache.hpp"

namespace underfoot::cloud {

using PointSink = std::function<void(std::span<const CloudPoint>)>;

/// Const and thread-safe. Whatever reads points throws Error if that fails.
class PointStore {
 public:
  /// Gives all the points of one tile to the sink, in batches.
  using ReadTile = std::function<void(size_t tile, const PointSink&)>;

  /// Each of `tiles` holds the points of one tile. `name` starts messages.
  PointStore(const std::vector<SpotBox>& tiles, ReadTile read, std::string name);

  const BoxTree& tiles() const { return tiles_; }
  bool has_read(size_t tile) const { return stored_.has(tile); }
  /// Where the tile's points are: a few hundred of one kind in each extent. It reads the tile.
  std::vector<Extent> chunks_of(size_t tile) const { return stored(tile)->chunks.leaves(); }

  /// Appends the points of these kinds in `box`, in no order. Gives up and returns false once there
  /// are more than `most`.
  bool gather(const SpotBox& box, Kinds kinds, std::vector<CloudPoint>& out,
              size_t most = SIZE_MAX) const;

 private:
  friend class PointFinder;

  struct StoredTile {
    Descriptor file;
    BoxTree chunks;
    std::vector<uint64_t> starts{0};  ///< Of each chunk and of the end, in points.

    uint64_t cost() const;
  };

  std::shared_ptr<const StoredTile> stored(size_t tile) const;
  void read_chunk(const StoredTile& tile, size_t chunk, std::vector<CloudPoint>& out) const;
  void write_chunks(std::span<const CloudPoint> points, StoredTile& tile,
                    std::vector<Extent>& chunks) const;

  BoxTree tiles_;
  ReadTile read_;
  std::string name_;
  LazyCache<size_t, StoredTile> stored_;
};

/// Finds single points, and reads no tile that is further away than the answer. For one thread.
class PointFinder {
 public:
  explicit PointFinder(const PointStore& store) : store_(store) {}

  /// The point nearest to `near` of those that are of these kinds and that accepts(point). It is
  /// the same whatever the order of the points. may_hold(box) is false only for a box that has
  /// none.
  template <class MayHold, class Accepts>
  std::optional<CloudPoint> nearest(Spot near, Kinds kinds, MayHold&& may_hold, Accepts&& accepts) {
    std::optional<CloudPoint> best;
    double least = INFINITY;
    const auto wanted = [&](const Extent& extent) {
      return (extent.kinds & kinds) != 0 &&
             squared_distance(near, extent.box.nearest(near)) <= least && may_hold(extent.box);
    };
    const auto consider = [&](const CloudPoint& p) {
      const double distance = squared_distance(near, p.at);
      if (distance > least) return;
      if (best && distance == least && !(p.at == best->at ? outranks(p, *best) : p.at < best->at))
        return;
      if (accepts(p)) best = p, least = distance;
    };
    store_.tiles_.search(near, wanted, [&](size_t tile) {
      const auto stored = store_.stored(tile);
      stored->chunks.search(near, wanted, [&](size_t index) {
        const Chunk& chunk = chunk_of(*stored, tile, index);
        chunk.groups.search(near, wanted, [&](size_t group) {
          const size_t end = std::min(chunk.points.size(), (group + 1) * kGroupPoints);
          for (size_t k = group * kGroupPoints; k < end; ++k) consider(chunk.points[k]);
        });
      });
    });
    return best;
  }

  std::optional<CloudPoint> nearest(Spot near, Kinds kinds) {
    const auto any = [](const auto&) { return true; };
    return nearest(near, kinds, any, any);
  }

 private:
  static constexpr size_t kGroupPoints = 16;

  struct Chunk {
    std::vector<CloudPoint> points;
    BoxTree groups;
  };

  /// Good until the next call.
  const Chunk& chunk_of(const PointStore::StoredTile& stored, size_t tile, size_t index);

  const PointStore& store_;
  std::map<std::pair<size_t, size_t>, Chunk> chunks_;
};

}  // namespace underfoot::cloud
