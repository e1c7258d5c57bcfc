#include "format/river_height_table.hpp"

#include <algorithm>
#include <bit>

#include "format/bytes.hpp"
#include "format/packing.hpp"

namespace underfoot {
namespace {

constexpr uint32_t kRecordSide = RiverRecord::kSide;
/// A frame holds the records of this many blocks.
constexpr uint32_t kRecordsInFrame = 1024;

/// What the corners to the west and south make likely. `first` is expected of the first.
uint32_t expected_level(const BlockHeights& levels, uint32_t k, uint32_t first) {
  const auto level = [&](uint32_t back) { return static_cast<uint32_t>(levels[k - back]); };
  if (k < kRecordSide) return k == 0 ? first : level(1);
  if (k % kRecordSide == 0) return level(kRecordSide);
  return level(1) + level(kRecordSide) - level(kRecordSide + 1);
}

}  // namespace

RiverHeightTable::RiverHeightTable(const LeafGrid& grid)
    : grid_(grid), words_(RiverHeights::words_for(grid, 0)) {}

RiverHeightTable::RiverHeightTable(const LeafGrid& grid, uint32_t records,
                                   std::span<const uint8_t> bytes)
    : RiverHeightTable(grid) {
  const uint32_t columns = RiverHeights::entry_columns(grid), rows = RiverHeights::entry_rows(grid);
  ByteReader in(bytes);
  std::vector<LeafIndex> recorded;
  const std::vector<uint32_t> corners = unpack_codes(get_sized(in), size_t{columns} * rows);
  for (uint32_t y = 0; y < rows; ++y) {
    for (uint32_t x = 0; x < columns; ++x) {
      const uint32_t code = corners[size_t{y} * columns + x];
      const auto level = static_cast<int32_t>(expected_corner(x, y) + unzigzag(code >> 1));
      require(is_leaf_height(level), "a river height is out of range");
      set_corner(x, y, level);
      if ((code & 1) == 0) continue;
      require(x + 1 < columns && y + 1 < rows, "a record lies beyond the grid");
      recorded.push_back({x, y});
    }
  }
  require(recorded.size() == records, "it does not have the records that the header says");
  words_.reserve(RiverHeights::words_for(grid, records));
  BlockHeights levels{};
  for (uint32_t first = 0; first < records; first += kRecordsInFrame) {
    const uint32_t count = std::min(kRecordsInFrame, records - first);
    const std::vector<uint32_t> codes = unpack_codes(get_sized(in), count * levels.size());
    auto code = codes.begin();
    for (const LeafIndex at : std::span(recorded).subspan(first, count)) {
      for (uint32_t k = 0; k < levels.size(); ++k) {
        levels[k] =
            int32_t(expected_level(levels, k, words_[entry(at.x, at.y)]) + unzigzag(*code++));
      }
      require(std::ranges::all_of(levels, is_leaf_height), "a river height is out of range");
      add_record(at.x, at.y, levels);
    }
  }
  in.expect_end();
}

std::vector<uint8_t> RiverHeightTable::compress() const {
  ByteWriter out;
  std::vector<LeafIndex> recorded;
  std::vector<uint32_t> codes;
  for (uint32_t y = 0; y < RiverHeights::entry_rows(grid_); ++y) {
    for (uint32_t x = 0; x < RiverHeights::entry_columns(grid_); ++x) {
      codes.push_back(zigzag(words_[entry(x, y)] - expected_corner(x, y)) << 1 |
                      (has_record(x, y) ? 1 : 0));
      if (has_record(x, y)) recorded.push_back({x, y});
    }
  }
  put_sized(pack_codes(codes), out);
  for (uint32_t first = 0; first < records_; first += kRecordsInFrame) {
    codes.clear();
    for (const LeafIndex at :
         std::span(recorded).subspan(first, std::min(kRecordsInFrame, records_ - first))) {
      const BlockHeights levels = block(at.x, at.y);
      for (uint32_t k = 0; k < levels.size(); ++k) {
        codes.push_back(zigzag(levels[k] - expected_level(levels, k, words_[entry(at.x, at.y)])));
      }
    }
    put_sized(pack_codes(codes), out);
  }
  return out.take();
}

uint32_t RiverHeightTable::expected_corner(uint32_t x, uint32_t y) const {
  return x > 0 ? words_[entry(x - 1, y)] : y > 0 ? words_[entry(0, y - 1)] : 0;
}

BlockHeights RiverHeightTable::between_corners(uint32_t x, uint32_t y) const {
  const LeafCorners corners{corner(x, y), corner(x + 1, y), corner(x, y + 1), corner(x + 1, y + 1)};
  BlockHeights levels;
  if (corners == LeafCorners{corners[0], corners[0], corners[0], corners[0]}) {
    levels.fill(corners[0]);
    return levels;
  }
  for (int32_t j = 0; j < int32_t{kRecordSide}; ++j) {
    for (int32_t i = 0; i < int32_t{kRecordSide}; ++i) {
      levels[j * kRecordSide + i] = RiverHeights::between(corners, i, j)[0];
    }
  }
  return levels;
}

BlockHeights RiverHeightTable::block(uint32_t x, uint32_t y) const {
  if (empty()) return {};
  const uint32_t start = words_[entry(x, y) + 1];
  if (start == 0) return between_corners(x, y);
  RiverRecord record;
  std::memcpy(&record, &words_[start], sizeof record);
  BlockHeights levels;
  for (size_t k = 0; k < levels.size(); ++k) {
    levels[k] = record.least + (record.above_least[k] << record.shift);
  }
  return levels;
}

void RiverHeightTable::set_block(uint32_t x, uint32_t y, const BlockHeights& levels) {
  if (levels != between_corners(x, y)) add_record(x, y, levels);
}

void RiverHeightTable::add_record(uint32_t x, uint32_t y, const BlockHeights& levels) {
  const auto [least, most] = std::ranges::minmax(levels);
  RiverRecord record{least, uint16_t(std::bit_width(uint32_t(most - least) >> 16)), {}};
  for (size_t k = 0; k < levels.size(); ++k) {
    record.above_least[k] = (levels[k] - least) >> record.shift;
  }
  words_[entry(x, y) + 1] = words_.size();
  const auto words = std::bit_cast<std::array<uint32_t, RiverHeights::kRecordWords>>(record);
  words_.insert(words_.end(), words.begin(), words.end());
  ++records_;
}

}  // namespace underfoot
