#include "compiler/plan/cell_set.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace underfoot {
namespace {

bool before(const CellBlock& a, const CellBlock& b) {
  return std::tie(a.j, a.i) < std::tie(b.j, b.i);
}

std::vector<CellBlock> blocks_of(std::span<const CellRect> rects) {
  std::vector<CellBlock> blocks;
  for (const CellRect& rect : rects) {
    if (rect.empty()) continue;
    const CellRect span = rect.coarsened(kCellBlockShift);
    for (int32_t j = span.y0; j < span.y1; ++j) {
      for (int32_t i = span.x0; i < span.x1; ++i) {
        blocks.push_back({i, j, CellBlock{i, j}.mask_of(rect)});
      }
    }
  }
  return blocks;
}

}  // namespace

uint64_t CellBlock::mask_of(const CellRect& cells) const {
  const CellRect whole = rect(), part = cells.clipped(whole);
  if (part.empty()) return 0;
  const uint64_t row = ((uint64_t{1} << (part.x1 - part.x0)) - 1) << (part.x0 - whole.x0);
  uint64_t bits = 0;
  for (int32_t y = part.y0; y < part.y1; ++y) bits |= row << (y - whole.y0) * kCellBlockSide;
  return bits;
}

CellSet::CellSet(std::vector<CellBlock> blocks) : blocks_(std::move(blocks)) {
  std::erase_if(blocks_, [](const CellBlock& block) { return block.mask == 0; });
  std::sort(blocks_.begin(), blocks_.end(), before);
  size_t kept = 0;
  for (const CellBlock& block : blocks_) {
    if (kept > 0 && !before(blocks_[kept - 1], block)) {
      blocks_[kept - 1].mask |= block.mask;
    } else {
      blocks_[kept++] = block;
    }
  }
  blocks_.resize(kept);
  blocks_.shrink_to_fit();
}

CellSet::CellSet(std::span<const CellRect> rects) : CellSet(blocks_of(rects)) {}

CellSet CellSet::joined(const CellSet& other) const {
  std::vector<CellBlock> both = blocks_;
  both.insert(both.end(), other.blocks_.begin(), other.blocks_.end());
  return CellSet(std::move(both));
}

CellSet CellSet::without(const CellSet& other) const {
  CellSet rest;
  auto taken = other.blocks_.begin();
  for (CellBlock block : blocks_) {
    while (taken != other.blocks_.end() && before(*taken, block)) ++taken;
    if (taken != other.blocks_.end() && !before(block, *taken)) block.mask &= ~taken->mask;
    if (block.mask != 0) rest.blocks_.push_back(block);
  }
  return rest;
}

CellSet CellSet::whole_parents() const {
  constexpr uint64_t kEvenCells = 0x0055005500550055;
  constexpr int kHalf = kCellBlockSide / 2;
  std::vector<CellBlock> parents;
  parents.reserve(blocks_.size());
  for (const CellBlock& block : blocks_) {
    const uint64_t pairs = block.mask & block.mask >> 1;
    CellBlock parent{block.i >> 1, block.j >> 1};
    for_each_bit(pairs & pairs >> kCellBlockSide & kEvenCells, [&](int bit) {
      const int a = (block.i & 1) * kHalf + bit % kCellBlockSide / 2;
      const int b = (block.j & 1) * kHalf + bit / kCellBlockSide / 2;
      parent.mask |= uint64_t{1} << (b * kCellBlockSide + a);
    });
    parents.push_back(parent);
  }
  return CellSet(std::move(parents));
}

CellSet CellSet::clipped(const CellRect& rect) const {
  CellSet part;
  if (rect.empty()) return part;
  const CellRect span = rect.coarsened(kCellBlockShift);
  for (int32_t j = span.y0; j < span.y1; ++j) {
    auto block = std::lower_bound(blocks_.begin(), blocks_.end(), CellBlock{span.x0, j}, before);
    for (; block != blocks_.end() && block->j == j && block->i < span.x1; ++block) {
      const uint64_t mask = block->mask & block->mask_of(rect);
      if (mask != 0) part.blocks_.push_back({block->i, j, mask});
    }
  }
  return part;
}

}  // namespace underfoot
