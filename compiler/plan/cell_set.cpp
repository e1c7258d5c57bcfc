#include "compiler/plan/cell_set.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace underfoot {
namespace {

bool before(const CellPatch& a, const CellPatch& b) {
  return std::tie(a.j, a.i) < std::tie(b.j, b.i);
}

std::vector<CellPatch> patches_of(std::span<const CellRect> rects) {
  std::vector<CellPatch> patches;
  for (const CellRect& rect : rects) {
    if (rect.empty()) continue;
    const CellRect span = rect.coarsened(kPatchShift);
    for (int32_t j = span.y0; j < span.y1; ++j) {
      for (int32_t i = span.x0; i < span.x1; ++i) {
        patches.push_back({i, j, CellPatch{i, j}.mask_of(rect)});
      }
    }
  }
  return patches;
}

}  // namespace

uint64_t CellPatch::mask_of(const CellRect& cells) const {
  const CellRect whole = rect(), part = cells.clipped(whole);
  if (part.empty()) return 0;
  const uint64_t row = ((uint64_t{1} << (part.x1 - part.x0)) - 1) << (part.x0 - whole.x0);
  uint64_t bits = 0;
  for (int32_t y = part.y0; y < part.y1; ++y) bits |= row << (y - whole.y0) * kPatchCells;
  return bits;
}

CellSet::CellSet(std::vector<CellPatch> patches) : patches_(std::move(patches)) {
  std::erase_if(patches_, [](const CellPatch& patch) { return patch.mask == 0; });
  std::sort(patches_.begin(), patches_.end(), before);
  size_t kept = 0;
  for (const CellPatch& patch : patches_) {
    if (kept > 0 && !before(patches_[kept - 1], patch)) {
      patches_[kept - 1].mask |= patch.mask;
    } else {
      patches_[kept++] = patch;
    }
  }
  patches_.resize(kept);
  patches_.shrink_to_fit();
}

CellSet::CellSet(std::span<const CellRect> rects) : CellSet(patches_of(rects)) {}

CellSet CellSet::joined(const CellSet& other) const {
  std::vector<CellPatch> both = patches_;
  both.insert(both.end(), other.patches_.begin(), other.patches_.end());
  return CellSet(std::move(both));
}

CellSet CellSet::without(const CellSet& other) const {
  CellSet rest;
  auto taken = other.patches_.begin();
  for (CellPatch patch : patches_) {
    while (taken != other.patches_.end() && before(*taken, patch)) ++taken;
    if (taken != other.patches_.end() && !before(patch, *taken)) patch.mask &= ~taken->mask;
    if (patch.mask != 0) rest.patches_.push_back(patch);
  }
  return rest;
}

CellSet CellSet::whole_parents() const {
  constexpr uint64_t kEvenCells = 0x0055005500550055;
  constexpr int kHalf = kPatchCells / 2;
  std::vector<CellPatch> parents;
  parents.reserve(patches_.size());
  for (const CellPatch& patch : patches_) {
    const uint64_t pairs = patch.mask & patch.mask >> 1;
    CellPatch parent{patch.i >> 1, patch.j >> 1};
    for_each_bit(pairs & pairs >> kPatchCells & kEvenCells, [&](int bit) {
      const int a = (patch.i & 1) * kHalf + bit % kPatchCells / 2;
      const int b = (patch.j & 1) * kHalf + bit / kPatchCells / 2;
      parent.mask |= uint64_t{1} << (b * kPatchCells + a);
    });
    parents.push_back(parent);
  }
  return CellSet(std::move(parents));
}

CellSet CellSet::clipped(const CellRect& rect) const {
  CellSet part;
  if (rect.empty()) return part;
  const CellRect span = rect.coarsened(kPatchShift);
  for (int32_t j = span.y0; j < span.y1; ++j) {
    auto patch = std::lower_bound(patches_.begin(), patches_.end(), CellPatch{span.x0, j}, before);
    for (; patch != patches_.end() && patch->j == j && patch->i < span.x1; ++patch) {
      const uint64_t mask = patch->mask & patch->mask_of(rect);
      if (mask != 0) part.patches_.push_back({patch->i, j, mask});
    }
  }
  return part;
}

}  // namespace underfoot
