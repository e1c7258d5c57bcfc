// A raster's values after one pass over its files, in blocks that are quick to reach in any order.
// A small raster stays in memory; a large one goes to a scratch file that has no name.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "base/reporter.hpp"
#include "compiler/readers/raster/mosaic.hpp"

namespace underfoot {

inline constexpr int kBlockShift = 6;
inline constexpr int kBlockSide = 1 << kBlockShift;
inline constexpr int kLastInBlock = kBlockSide - 1;
/// Row by row. NaN is a void, as is whatever lies past the raster.
using Block = std::array<double, size_t{kBlockSide} * kBlockSide>;

inline constexpr int64_t kMaxRasterPixels = int64_t{1} << 34;
/// What all the rasters of a process may keep in memory together.
inline constexpr int64_t kRasterMemoryBytes = int64_t{256} << 20;

class BlockStore {
 public:
  /// All void at first. `filled_pixels` is about how many will not be. Throws Error.
  BlockStore(int columns, int rows, int64_t filled_pixels, std::string name);
  BlockStore(const BlockStore&) = delete;
  BlockStore& operator=(const BlockStore&) = delete;
  ~BlockStore();

  int columns() const { return columns_; }
  int rows() const { return rows_; }
  int blocks_across() const { return across_; }
  int blocks_down() const { return down_; }
  size_t blocks() const { return forms_.size(); }
  size_t index(int bx, int by) const { return static_cast<size_t>(by) * across_ + bx; }

  /// Threads may write different blocks at once. Throws Error if the disk is full.
  void write(int bx, int by, const Block& block);

  /// From now on, reading a block that was never written first calls `fetch`, which must write it.
  /// Several threads may call it at once, even for one block. Few of a large raster's blocks may
  /// ever be fetched, so they stay in memory while there is room.
  void fetch_with(std::function<void(int bx, int by)> fetch);

  bool is_awaited(int bx, int by) const {
    return !written_.empty() && !written_[index(bx, by)].load(std::memory_order_acquire);
  }

  /// Reads blocks for one thread. It may go on showing a block as it was before a write().
  class Reader {
   public:
    /// Valid until the next call. Throws Error.
    const Block& block(const BlockStore& store, int bx, int by) {
      if (store.is_awaited(bx, by)) store.fetch_(bx, by);
      if (!store.memory_.empty()) {
        if (const Block* block = store.memory_[store.index(bx, by)].get()) return *block;
      }
      return store.file_ ? cached(store, bx, by) : void_block();
    }
    double value(const BlockStore& store, int column, int row) {
      return block(store, column >> kBlockShift,
                   row >> kBlockShift)[row % kBlockSide * kBlockSide + column % kBlockSide];
    }
    /// Makes it show a block as last written.
    void forget(const BlockStore& store, int bx, int by);

   private:
    struct Slot {
      size_t index = SIZE_MAX;
      std::unique_ptr<Block> block;
    };
    const Block& cached(const BlockStore& store, int bx, int by);
    std::vector<Slot> slots_;
  };

 private:
  enum class Form : uint8_t { absent, floats, doubles };

  static const Block& void_block();
  /// Takes them from kRasterMemoryBytes, or returns false.
  bool reserve(int64_t bytes);
  void put(size_t at, const Block& block);
  void load(size_t index, Block& block) const;
  [[noreturn]] void fail(int code) const;

  int columns_, rows_, across_, down_;
  std::string name_;
  std::atomic<int64_t> reserved_bytes_ = 0;
  std::vector<Form> forms_;
  std::vector<std::unique_ptr<Block>> memory_;
  Descriptor file_;
  std::function<void(int bx, int by)> fetch_;
  std::vector<std::atomic<bool>> written_;  ///< Empty unless blocks are fetched.
};

struct LoadedRaster {
  std::unique_ptr<BlockStore> store;
  std::set<double> likely_voids;  ///< The likely voids of the files that the window has.
};

/// Reads `window` of the mosaic, on every core if its files allow. `inspect` sees each block that a
/// tile touches, on any thread, and returns whether it has a value. Throws Error.
LoadedRaster load_raster(const Mosaic& mosaic, const CellRect& window,
                         const std::function<bool(int bx, int by, const Block&)>& inspect,
                         Reporter& reporter);

/// The same, for a seekable mosaic, but nothing is read until a block near it is used. `amend` sees
/// each block before it is stored, on any thread. Its Error, or the files', reaches whoever reads.
std::unique_ptr<BlockStore> load_raster_on_demand(
    const std::shared_ptr<const Mosaic>& mosaic, const CellRect& window,
    std::function<void(int bx, int by, Block&)> amend);

/// The pixels of a whole block, which may reach past the raster.
inline CellRect pixels_of_block(int bx, int by) {
  return {bx * kBlockSide, by * kBlockSide, (bx + 1) * kBlockSide, (by + 1) * kBlockSide};
}

/// The blocks across a number of pixels.
inline int blocks_for(int pixels) {
  return (pixels + kBlockSide - 1) >> kBlockShift;
}
/// Throws Error if `window` has more than kMaxRasterPixels, in whole blocks.
void check_raster_size(const CellRect& window, const std::string& name);

}  // namespace underfoot
