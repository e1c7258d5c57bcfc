// A road's grid of heights, read from its file a few rows at a time.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "compiler/readers/crg/road_file.hpp"

namespace underfoot::crg {

/// The values of GRID_NAN_MODE.
enum class VoidMode { keep = 0, zero = 1, last_valid = 2 };

struct GridRules {
  double scale = 1;
  VoidMode voids = VoidMode::last_valid;
  double void_offset = 0;
};

/// A value for each row, or none if the file has no such channel.
struct LineChannels {
  std::vector<double> phi, slope, banking;
};

/// Const and thread-safe.
class Grid {
 public:
  /// The rows that one thread last read: a few megabytes at most.
  struct Cache {
    struct Block {
      size_t number = SIZE_MAX;
      std::string bytes;
    };
    std::vector<Block> blocks;
  };

  /// The heights of two neighbouring sections in one row. NaN in a void that is kept.
  struct Pair {
    double right, left;
    bool filled;
  };

  /// Reads the table through once, to check it and to fill `line`. Throws Error.
  Grid(Table table, const Channels& channels, const GridRules& rules, const std::string& file,
       LineChannels& line);

  size_t rows() const { return table_.rows; }
  /// False promises that no height is NaN.
  bool has_holes() const { return has_holes_; }

  /// False promises that no height is filled.
  bool has_voids() const { return has_voids_; }

  /// Whether the surface is missing from a row to the next, between a section and the next.
  bool is_hole(size_t row, size_t section, Cache& cache) const {
    const Pair near = pair(row, section, cache), far = pair((row + 1) % rows(), section, cache);
    return std::isnan(near.right + near.left + far.right + far.left);
  }

  Pair pair(size_t row, size_t section, Cache& cache) const {
    const char* bytes = row_bytes(row, cache);
    const Pair pair{height(bytes, section), height(bytes, section + 1), false};
    if (!std::isnan(pair.right + pair.left)) return pair;
    return {filled(bytes, row, section), filled(bytes, row, section + 1), true};
  }

 private:
  /// The first and last section of a row that are not void. `first` is above `last` if all are.
  struct Valid {
    uint32_t first, last;
  };

  template <class Float, class Bits>
  static double from_big_endian(const char* bytes) {
    Bits bits;
    std::memcpy(&bits, bytes, sizeof bits);
    if constexpr (std::endian::native == std::endian::little) {
      bits = sizeof bits == 4 ? __builtin_bswap32(bits) : __builtin_bswap64(bits);
    }
    return std::bit_cast<Float>(bits);
  }
  double value(const char* row, size_t column) const {
    return table_.value_bytes == 4 ? from_big_endian<float, uint32_t>(row + 4 * column)
                                   : from_big_endian<double, uint64_t>(row + 8 * column);
  }
  double height(const char* row, size_t section) const {
    return value(row, columns_[section]) * rules_.scale;
  }

  /// Valid until the next call with this cache.
  const char* row_bytes(size_t row, Cache& cache) const {
    if (!table_.file) return table_.held.data() + row * table_.row_bytes;
    const size_t number = row >> block_shift_;
    if (cache.blocks.empty()) cache.blocks.resize(cached_blocks_);
    Cache::Block& block = cache.blocks[number & (cached_blocks_ - 1)];
    if (block.number != number) load(number, block);
    return block.bytes.data() + (row - (number << block_shift_)) * table_.row_bytes;
  }

  void load(size_t number, Cache::Block& block) const;
  double filled(const char* bytes, size_t row, size_t section) const;
  Valid check_row(const char* bytes, size_t row, const std::string& file);

  Table table_;
  GridRules rules_;
  std::vector<uint32_t> columns_;  ///< Of each section.
  std::vector<Valid> valid_;       ///< Of each row.
  int block_shift_ = 0;
  size_t cached_blocks_ = 0;  ///< A power of two.
  bool has_holes_ = false, has_voids_ = false;
};

}  // namespace underfoot::crg
