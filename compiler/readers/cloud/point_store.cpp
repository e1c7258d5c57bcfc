#include "compiler/readers/cloud/point_store.hpp"

#include "compiler/geo/scratch_file.hpp"

namespace underfoot::cloud {
namespace {

/// So many points are sorted at a time.
constexpr size_t kBatchPoints = 1 << 19;
constexpr size_t kChunkPoints = 512;
/// A stray point gets a chunk of its own, so that no chunk claims the empty land around it.
constexpr int64_t kWidestChunk = 1 << 24;

/// The scratch files take about this much disk. Whatever their size, there is room for a row of
/// tiles, and there are never so many that the process runs out of descriptors.
constexpr uint64_t kScratchBytes = uint64_t{8} << 30;
constexpr uint64_t kFewestTilesKept = 64, kMostTilesKept = 256;

struct StoredPoint {
  uint32_t x, y;  ///< From the corner of its chunk.
  int32_t z;
};

}  // namespace

uint64_t PointStore::StoredTile::cost() const {
  return std::clamp<uint64_t>(starts.back() * sizeof(StoredPoint), kScratchBytes / kMostTilesKept,
                              kScratchBytes / kFewestTilesKept);
}

PointStore::PointStore(const std::vector<SpotBox>& tiles, ReadTile read, std::string name)
    : tiles_(tiles), read_(std::move(read)), name_(std::move(name)), stored_(kScratchBytes) {}

void PointStore::write_chunks(std::span<const CloudPoint> points, StoredTile& tile,
                              std::vector<Extent>& chunks) const {
  const uint64_t offset = tile.starts.back() * sizeof(StoredPoint);
  std::vector<StoredPoint> records;
  records.reserve(points.size());
  std::vector<CloudPoint> chunk;
  Extent extent;
  const auto close_chunk = [&] {
    if (chunk.empty()) return;
    for (const CloudPoint& p : chunk)
      records.push_back({uint32_t(p.at.x - extent.box.x0), uint32_t(p.at.y - extent.box.y0), p.z});
    tile.starts.push_back(tile.starts.back() + chunk.size());
    chunks.push_back(std::exchange(extent, {}));
    chunk.clear();
  };
  const HilbertOrder order(points);
  for (size_t rank = 0; rank < points.size(); ++rank) {
    const CloudPoint& p = points[order.index(rank)];
    if (chunk.size() == kChunkPoints ||
        extent.box.joined(SpotBox::of(p.at)).longer_side() > kWidestChunk)
      close_chunk();
    chunk.push_back(p);
    extent.add(p);
  }
  close_chunk();
  if (records.empty()) return;
  const size_t bytes = records.size() * sizeof(StoredPoint);
  if (!tile.file) tile.file = os::open_scratch_file();
  if (!tile.file || !os::write_at(tile.file, offset, records.data(), bytes))
    refuse_scratch_file(name_, errno, kScratchBytes);
}

std::shared_ptr<const PointStore::StoredTile> PointStore::stored(size_t tile) const {
  return stored_.get(tile, [&] {
    auto stored = std::make_shared<StoredTile>();
    std::vector<Extent> chunks;
    std::array<std::vector<CloudPoint>, kOther + 1> by_kind;
    read_(tile, [&](std::span<const CloudPoint> points) {
      for (const CloudPoint& p : points) {
        std::vector<CloudPoint>& batch = by_kind[p.kind];
        batch.push_back(p);
        if (batch.size() < kBatchPoints) continue;
        write_chunks(batch, *stored, chunks);
        batch.clear();
      }
    });
    for (const std::vector<CloudPoint>& batch : by_kind) write_chunks(batch, *stored, chunks);
    stored->chunks = BoxTree(std::move(chunks));
    return stored;
  });
}

void PointStore::read_chunk(const StoredTile& tile, size_t chunk,
                            std::vector<CloudPoint>& out) const {
  std::array<StoredPoint, kChunkPoints> records;
  out.resize(tile.starts[chunk + 1] - tile.starts[chunk]);
  const size_t bytes = out.size() * sizeof(StoredPoint);
  if (std::cmp_less(
          os::read_at(tile.file, tile.starts[chunk] * sizeof(StoredPoint), records.data(), bytes),
          bytes))
    refuse_scratch_file(name_, errno, kScratchBytes);
  const auto& [box, kind] = tile.chunks.leaves()[chunk];
  for (size_t k = 0; k < out.size(); ++k)
    out[k] = {{box.x0 + records[k].x, box.y0 + records[k].y}, records[k].z, Kinds(kind)};
}

bool PointStore::gather(const SpotBox& box, Kinds kinds, std::vector<CloudPoint>& out,
                        size_t most) const {
  const auto wanted = [&](const Extent& extent) {
    return (extent.kinds & kinds) != 0 && extent.box.touches(box) && out.size() <= most;
  };
  std::vector<CloudPoint> points;
  tiles_.search({}, wanted, [&](size_t index) {
    const auto tile = stored(index);
    tile->chunks.search({}, wanted, [&](size_t chunk) {
      read_chunk(*tile, chunk, points);
      for (const CloudPoint& p : points) {
        if (box.contains(p.at)) out.push_back(p);
      }
    });
  });
  return out.size() <= most;
}

const PointFinder::Chunk& PointFinder::chunk_of(const PointStore::StoredTile& stored, size_t tile,
                                                size_t index) {
  constexpr size_t kMostChunks = 512;
  if (const auto known = chunks_.find({tile, index}); known != chunks_.end()) return known->second;
  if (chunks_.size() == kMostChunks) chunks_.clear();
  std::vector<CloudPoint> points;
  store_.read_chunk(stored, index, points);
  std::vector<Extent> groups((points.size() + kGroupPoints - 1) / kGroupPoints);
  for (size_t k = 0; k < points.size(); ++k) groups[k / kGroupPoints].add(points[k]);
  return chunks_[{tile, index}] = {std::move(points), BoxTree(std::move(groups))};
}

}  // namespace underfoot::cloud
