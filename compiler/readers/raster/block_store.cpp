#include "compiler/readers/raster/block_store.hpp"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/error.hpp"
#include "compiler/geo/scratch_file.hpp"

namespace underfoot {
namespace {

using FloatBlock = std::array<float, std::tuple_size_v<Block>>;

/// A reader keeps this many blocks, so that a row of sparse points finds those of the last row.
constexpr int kSlotsAcross = 32;
constexpr int kSlotsDown = 4;
constexpr int kPixelsInChunk = 1 << 19, kPixelsOnDemand = 1 << 16;
constexpr int kWidestChunk = 1 << 16;

std::atomic<int64_t> bytes_in_memory = 0;

bool narrowed(const Block& block, FloatBlock& floats) {
  bool lossy = false;
  for (size_t i = 0; i < block.size(); ++i) {
    floats[i] = static_cast<float>(block[i]);
    lossy |= std::islessgreater(static_cast<double>(floats[i]), block[i]);
  }
  return !lossy;
}

/// Floats lie together, and doubles after them, so that the disk sees long runs. Interleaved, they
/// would leave a hole after every block.
uint64_t place_in_file(size_t index, bool narrow, size_t blocks) {
  return narrow ? index * sizeof(FloatBlock) : blocks * sizeof(FloatBlock) + index * sizeof(Block);
}

/// Whole blocks of ours and, where they line up, of the file's, so that each is decoded once.
std::pair<int, int> chunk_size(const Mosaic& mosaic, int pixels) {
  const RasterFile& file = mosaic.first();
  const int rows = blocks_for(std::min(file.block_rows, 1024)) * kBlockSide;
  const int step = blocks_for(std::min(file.block_columns, kWidestChunk)) * kBlockSide;
  const int columns = std::max(1, pixels / rows / step) * step;
  return {std::min(columns, kWidestChunk / (rows / kBlockSide) / kBlockSide * kBlockSide), rows};
}

void copy_block(const std::vector<double>& values, int columns, int rows, int left, int top,
                Block& block) {
  const int width = std::min(kBlockSide, columns - left), height = std::min(kBlockSide, rows - top);
  if (width < kBlockSide || height < kBlockSide) block.fill(kVoid);
  for (int j = 0; j < height; ++j) {
    std::copy_n(&values[static_cast<size_t>(top + j) * columns + left], width,
                &block[static_cast<size_t>(j) * kBlockSide]);
  }
}

/// Reads a window of a mosaic in chunks, which are numbered row by row. Thread-safe.
class ChunkReader {
 public:
  ChunkReader(const Mosaic& mosaic, const CellRect& window, int pixels)
      : mosaic_(mosaic), window_(window) {
    std::tie(columns_, rows_) = chunk_size(mosaic, pixels);
    across_ = (window.x1 - window.x0 + columns_ - 1) / columns_;
  }

  int chunks() const { return across_ * ((window_.y1 - window_.y0 + rows_ - 1) / rows_); }
  int chunk_of(int bx, int by) const {
    return by * kBlockSide / rows_ * across_ + bx * kBlockSide / columns_;
  }

  /// Calls take(bx, by, block) for each block. Where no tile is, it does so only `with_empty`.
  template <class Take>
  void read(int number, bool with_empty, const Take& take) {
    const int left = number % across_ * columns_, top = number / across_ * rows_;
    const CellRect chunk =
        window_.clipped({window_.x0 + left, window_.y0 + top, window_.x0 + left + columns_,
                         window_.y0 + top + rows_});
    const int width = chunk.x1 - chunk.x0, height = chunk.y1 - chunk.y0;
    Worker& worker = workers_.local();
    if (!mosaic_.read(chunk, worker.values, worker.reader)) {
      if (!with_empty) return;
      worker.values.assign(chunk.area(), kVoid);
    }
    Block block;
    for (int y = 0; y < height; y += kBlockSide) {
      for (int x = 0; x < width; x += kBlockSide) {
        copy_block(worker.values, width, height, x, y, block);
        take((left + x) >> kBlockShift, (top + y) >> kBlockShift, block);
      }
    }
  }

  /// Those that have been met. No thread may be reading.
  std::set<double> likely_voids() {
    std::set<double> all;
    for (Worker& worker : workers_) all.merge(worker.reader.likely_voids);
    return all;
  }

 private:
  struct Worker {
    Mosaic::Reader reader;
    std::vector<double> values;
  };

  const Mosaic& mosaic_;
  CellRect window_;
  int columns_, rows_, across_;
  tbb::enumerable_thread_specific<Worker> workers_;
};

/// What a resampler gives for a pixel can depend on the window that it is asked for.
bool reads_alike_in_any_window(const Mosaic& mosaic) {
  const auto is_vrt = [](const auto& place) { return place.first->is_vrt; };
  return mosaic.misfits() == 0 && std::ranges::none_of(mosaic.places(), is_vrt);
}

}  // namespace

void check_raster_size(const CellRect& window, const std::string& name) {
  const int columns = window.x1 - window.x0, rows = window.y1 - window.y0;
  if (int64_t{blocks_for(columns)} * blocks_for(rows) > kMaxRasterPixels >> (2 * kBlockShift)) {
    throw Error(fmt::format(
        "{}: spans {} x {} pixels, and the limit is {} in one source; crop it, or split it into "
        "several sources",
        name, columns, rows, kMaxRasterPixels));
  }
}

BlockStore::BlockStore(int columns, int rows, int64_t filled_pixels, std::string name)
    : columns_(columns),
      rows_(rows),
      across_(blocks_for(columns)),
      down_(blocks_for(rows)),
      name_(std::move(name)),
      forms_(static_cast<size_t>(across_) * down_, Form::absent) {
  if (reserve((filled_pixels + int64_t{kBlockSide} * (columns + rows)) * 8)) {
    memory_.resize(forms_.size());
    return;
  }
  file_ = os::open_scratch_file();
  if (!file_) fail(errno);
}

BlockStore::~BlockStore() {
  bytes_in_memory -= reserved_bytes_;
}

bool BlockStore::reserve(int64_t bytes) {
  if (bytes_in_memory.fetch_add(bytes) + bytes > kRasterMemoryBytes) {
    bytes_in_memory -= bytes;
    return false;
  }
  reserved_bytes_ += bytes;
  return true;
}

void BlockStore::fail(int code) const {
  refuse_scratch_file(name_, code, blocks() * sizeof(Block));
}

const Block& BlockStore::void_block() {
  static constexpr Block kBlock = [] {
    Block block{};
    block.fill(kVoid);
    return block;
  }();
  return kBlock;
}

void BlockStore::fetch_with(std::function<void(int, int)> fetch) {
  fetch_ = std::move(fetch);
  written_ = std::vector<std::atomic<bool>>(blocks());
  memory_.resize(blocks());
}

void BlockStore::write(int bx, int by, const Block& block) {
  put(index(bx, by), block);
  if (fetch_) written_[index(bx, by)].store(true, std::memory_order_release);
}

void BlockStore::put(size_t at, const Block& block) {
  if (!memory_.empty() && memory_[at]) {
    *memory_[at] = block;
    return;
  }
  if (!file_ || (fetch_ && reserve(sizeof block))) {
    memory_[at] = std::make_unique<Block>(block);
    return;
  }
  FloatBlock floats;
  const bool narrow = narrowed(block, floats);
  const size_t bytes = narrow ? sizeof(floats) : sizeof(block);
  const void* data = narrow ? static_cast<const void*>(&floats) : &block;
  if (!os::write_at(file_, place_in_file(at, narrow, forms_.size()), data, bytes)) fail(errno);
  forms_[at] = narrow ? Form::floats : Form::doubles;
}

void BlockStore::load(size_t index, Block& block) const {
  FloatBlock floats;
  const bool narrow = forms_[index] == Form::floats;
  const size_t bytes = narrow ? sizeof(floats) : sizeof(block);
  const int64_t done = os::read_at(file_, place_in_file(index, narrow, forms_.size()),
                                   narrow ? static_cast<void*>(&floats) : &block, bytes);
  if (std::cmp_less(done, bytes)) fail(done < 0 ? errno : EIO);
  if (narrow) std::copy(floats.begin(), floats.end(), block.begin());
}

const Block& BlockStore::Reader::cached(const BlockStore& store, int bx, int by) {
  const size_t index = store.index(bx, by);
  if (store.forms_[index] == Form::absent) return void_block();
  if (slots_.empty()) slots_.resize(size_t{kSlotsAcross} * kSlotsDown);
  Slot& slot = slots_[by % kSlotsDown * kSlotsAcross + bx % kSlotsAcross];
  if (slot.index != index) {
    if (!slot.block) slot.block = std::make_unique<Block>();
    slot.index = SIZE_MAX;
    store.load(index, *slot.block);
    slot.index = index;
  }
  return *slot.block;
}

void BlockStore::Reader::forget(const BlockStore& store, int bx, int by) {
  for (Slot& slot : slots_) {
    if (slot.index == store.index(bx, by)) slot.index = SIZE_MAX;
  }
}

LoadedRaster load_raster(const Mosaic& mosaic, const CellRect& window,
                         const std::function<bool(int, int, const Block&)>& inspect,
                         Reporter& reporter) {
  const int columns = window.x1 - window.x0, rows = window.y1 - window.y0;
  LoadedRaster loaded{
      std::make_unique<BlockStore>(columns, rows, mosaic.pixels_in(window), mosaic.name()), {}};
  ChunkReader reader(mosaic, window, kPixelsInChunk);
  const int chunks = reader.chunks();
  std::atomic<int> done = 0;
  const auto load_chunk = [&](int number) {
    reader.read(number, false, [&](int bx, int by, const Block& block) {
      if (inspect(bx, by, block)) loaded.store->write(bx, by, block);
    });
    reporter.progress("reading", ++done, chunks);
  };
  if (mosaic.seekable()) {
    tbb::parallel_for(0, chunks, load_chunk);
  } else {
    for (int number = 0; number < chunks; ++number) load_chunk(number);
  }
  loaded.likely_voids = reader.likely_voids();
  return loaded;
}

std::unique_ptr<BlockStore> load_raster_on_demand(const std::shared_ptr<const Mosaic>& mosaic,
                                                  const CellRect& window,
                                                  std::function<void(int, int, Block&)> amend) {
  constexpr size_t kLocks = 251;
  // A block of voids is written too, so any of the window may come to take memory.
  auto store = std::make_unique<BlockStore>(window.x1 - window.x0, window.y1 - window.y0,
                                            window.area(), mosaic->name());
  const auto reader = std::make_shared<ChunkReader>(
      *mosaic, window, reads_alike_in_any_window(*mosaic) ? kPixelsOnDemand : kPixelsInChunk);
  const auto locks = std::make_shared<std::array<std::mutex, kLocks>>();
  store->fetch_with(
      [mosaic, reader, locks, amend = std::move(amend), &store = *store](int column, int row) {
        const int number = reader->chunk_of(column, row);
        const std::lock_guard lock((*locks)[number % kLocks]);
        if (!store.is_awaited(column, row)) return;
        reader->read(number, true, [&](int bx, int by, Block& block) {
          // After an error, others may be reading the blocks that came before it.
          if (!store.is_awaited(bx, by)) return;
          amend(bx, by, block);
          store.write(bx, by, block);
        });
      });
  return store;
}

}  // namespace underfoot
