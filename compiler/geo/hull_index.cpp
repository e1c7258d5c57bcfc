#include "compiler/geo/hull_index.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace underfoot {
namespace {

/// Covers the rounding of cell borders, at any map coordinate.
constexpr double kSlack = 1e-6;
constexpr size_t kCrowded = 48;
constexpr int kMaxDepth = 2;

/// The finest cell that keeps the cells, and the entries in their lists, within a few per shape. A
/// small set gets more, as that costs little and shortens every list.
double choose_cell(const Box& box, std::span<const uint32_t> ids, const HullIndex::HullOf& hull_of,
                   double margin, bool outermost) {
  const auto count = static_cast<double>(ids.size());
  const double cells = outermost ? std::max(count, std::min(64 * count, 131072.0)) : count / 2;
  const double entries = outermost ? std::max(8 * count, 8 * cells) : 4 * count;

  double area = 0, reach = 0;
  for (const uint32_t id : ids) {
    const Hull hull = hull_of(id);
    const Box part = overlap_of(hull.box().grown(margin), box);
    const double width = std::max(0.0, part.width()), height = std::max(0.0, part.height());
    const auto& c = hull.corners;
    const Point last = c[hull.count - 1];
    const double own = hull.count < 3 ? 0
                                      : std::abs((c[2].x - c[0].x) * (last.y - c[1].y) -
                                                 (c[2].y - c[0].y) * (last.x - c[1].x));
    area += std::min(own / 2, width * height);
    reach += width + height;
  }
  const double longest = std::max(box.width(), box.height());
  double cell = std::max(std::sqrt(box.width() * box.height() / cells), longest / cells);
  while (cell < longest && area / (cell * cell) + reach / cell + count > entries) cell *= 1.25;
  return cell;
}

}  // namespace

HullIndex::HullIndex(size_t count, const HullOf& hull_of, double margin)
    : margin_(margin + kSlack) {
  if (count == 0) return;
  std::vector<uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  for (const uint32_t id : ids) bounds_ = bounds_.joined(hull_of(id).box().grown(margin_));
  add_level(bounds_, ids, hull_of, 0);
}

void HullIndex::add_level(const Box& box, std::span<const uint32_t> ids, const HullOf& hull_of,
                          int depth) {
  const CellGrid grid(box, choose_cell(box, ids, hull_of, margin_, depth == 0));
  const size_t first_cell = cells_.size(), size = static_cast<size_t>(grid.columns) * grid.rows;
  levels_.push_back({grid, first_cell});
  cells_.resize(first_cell + size);

  const auto for_each_entry = [&](auto&& visit) {
    for (const uint32_t id : ids) {
      grid.for_each_run(hull_of(id), margin_, [&](int32_t row, int32_t first, int32_t last) {
        for (int32_t i = first; i <= last; ++i) {
          visit(static_cast<size_t>(row) * grid.columns + i, id);
        }
      });
    }
  };
  // Filling advances each cell's start to where its list ends.
  std::vector<size_t> ends(size + 1);
  for_each_entry([&](size_t cell, uint32_t) { ++ends[cell + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<uint32_t> lists(ends.back());
  for_each_entry([&](size_t cell, uint32_t id) { lists[ends[cell]++] = id; });

  for (size_t cell = 0, start = 0; cell < size; start = ends[cell++]) {
    const std::span<const uint32_t> list(lists.data() + start, ends[cell] - start);
    if (list.size() > kCrowded && depth < kMaxDepth && size > 1) {
      const auto i = static_cast<int32_t>(cell % grid.columns);
      const auto j = static_cast<int32_t>(cell / grid.columns);
      cells_[first_cell + cell] = {static_cast<uint32_t>(levels_.size()), kNested};
      add_level(grid.box({i, j, i + 1, j + 1}).grown(kSlack / 4), list, hull_of, depth + 1);
      continue;
    }
    if (ids_.size() + list.size() >= kNested) {
      throw Error(Fault::memory, "too many overlapping shapes to index; split the source");
    }
    cells_[first_cell + cell] = {static_cast<uint32_t>(ids_.size()),
                                 static_cast<uint32_t>(list.size())};
    ids_.insert(ids_.end(), list.begin(), list.end());
  }
}

std::vector<uint32_t> HullIndex::in(const Box& box) const {
  std::vector<uint32_t> found;
  any_in(box, [&](uint32_t id) {
    if (found.empty() || found.back() != id) found.push_back(id);
    return false;
  });
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

bool HullIndex::any_in(const Box& box, const std::function<bool(uint32_t)>& test) const {
  return !levels_.empty() && bounds_.touches(box) && any_in(levels_.front(), box, test);
}

bool HullIndex::any_in(const Level& level, const Box& box,
                       const std::function<bool(uint32_t)>& test) const {
  const CellGrid& grid = level.grid;
  const int32_t first = grid.column_of(box.xmin), last = grid.column_of(box.xmax);
  for (int32_t row = grid.row_of(box.ymin), top = grid.row_of(box.ymax); row <= top; ++row) {
    for (int32_t column = first; column <= last; ++column) {
      const Cell& cell = level.cell(cells_, column, row);
      if (cell.count == kNested) {
        if (any_in(levels_[cell.first], box, test)) return true;
        continue;
      }
      for (uint32_t k = 0; k < cell.count; ++k) {
        if (test(ids_[cell.first + k])) return true;
      }
    }
  }
  return false;
}

BoxSet::BoxSet(std::vector<Box> boxes)
    : boxes_(std::move(boxes)),
      index_(
          boxes_.size(), [this](uint32_t id) { return Hull::of(boxes_[id]); }, 0) {}

bool BoxSet::contains(Point p) const {
  const auto near = index_.at(p);
  return std::any_of(near.begin(), near.end(), [&](uint32_t id) { return boxes_[id].contains(p); });
}

bool BoxSet::touches(const Box& box) const {
  return index_.any_in(box, [&](uint32_t id) { return boxes_[id].touches(box); });
}

}  // namespace underfoot
