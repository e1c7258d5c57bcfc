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

/// The shapes that `search` hands to the function that it is given, in ascending order.
template <class Search>
std::vector<uint32_t> each_once(Search&& search) {
  std::vector<uint32_t> found;
  search([&](uint32_t id) {
    if (found.empty() || found.back() != id) found.push_back(id);
    return false;
  });
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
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

Interval HullIndex::Split::distances_to(const Hull& hull) const {
  Interval distances;
  for (size_t k = 0; k < hull.count; ++k) distances.widen(distance_to(hull.corners[k]));
  return distances;
}

HullIndex::Cell HullIndex::add_list(std::span<const uint32_t> ids) {
  if (ids_.size() + ids.size() >= kSplit) {
    throw Error(Fault::memory, "too many overlapping shapes to index; split the source");
  }
  const Cell cell{static_cast<uint32_t>(ids_.size()), static_cast<uint32_t>(ids.size())};
  ids_.insert(ids_.end(), ids.begin(), ids.end());
  return cell;
}

std::optional<HullIndex::Cell> HullIndex::add_split(const Box& box, std::span<const uint32_t> ids,
                                                    const HullOf& hull_of) {
  constexpr size_t kFew = 12, kTrials = 7;
  if (ids.size() <= kFew) return std::nullopt;
  // Of a few shapes' longest sides, the one at the middle distance from the box's corner is tried.
  std::vector<Split> lines;
  for (size_t k = 0; k < kTrials; ++k) {
    const Hull hull = hull_of(ids[(2 * k + 1) * ids.size() / (2 * kTrials)]);
    Split longest{};
    double most = std::max(box.width(), box.height());
    for (size_t side = 0; side < hull.count; ++side) {
      const Point a = hull.corners[side], b = hull.corners[(side + 1) % hull.count];
      const double length = std::hypot(b.x - a.x, b.y - a.y);
      if (length > most) most = length, longest = {a, {(a.y - b.y) / length, (b.x - a.x) / length}};
    }
    if (longest.normal.x != 0 || longest.normal.y != 0) lines.push_back(longest);
  }
  if (lines.empty()) return std::nullopt;
  const Point across = lines.front().normal;
  std::ranges::sort(lines, {}, [&](const Split& line) {
    const double way = line.normal.x * across.x + line.normal.y * across.y;
    return line.distance_to({box.xmin, box.ymin}) * (way < 0 ? -1 : 1);
  });
  Split split = lines[lines.size() / 2];
  std::array<std::vector<uint32_t>, 2> sides;
  for (const uint32_t id : ids) {
    const Interval distances = split.distances_to(hull_of(id));
    // A shape is grown along each axis, which reaches further along a diagonal.
    if (distances.low <= 2 * margin_) sides[0].push_back(id);
    if (distances.high >= -2 * margin_) sides[1].push_back(id);
  }
  const size_t both = sides[0].size() + sides[1].size() - ids.size();
  if (both > kFew / 2 + ids.size() / 16 ||
      10 * std::max(sides[0].size(), sides[1].size()) > 9 * ids.size())
    return std::nullopt;
  for (const size_t side : {0, 1}) {
    const std::optional<Cell> further = add_split(box, sides[side], hull_of);
    split.sides[side] = further ? *further : add_list(sides[side]);
  }
  splits_.push_back(split);
  return Cell{static_cast<uint32_t>(splits_.size() - 1), kSplit};
}

HullIndex::Cell HullIndex::add_level(const Box& box, std::span<const uint32_t> ids,
                                     const HullOf& hull_of, int depth) {
  const CellGrid grid(box, choose_cell(box, ids, hull_of, margin_, depth == 0));
  const size_t first_cell = cells_.size(), size = static_cast<size_t>(grid.columns) * grid.rows;
  const Cell whole{static_cast<uint32_t>(levels_.size()), kNested};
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
    std::optional<Cell> made;
    if (list.size() > kCrowded) {
      const auto i = static_cast<int32_t>(cell % grid.columns);
      const auto j = static_cast<int32_t>(cell / grid.columns);
      const Box own = grid.box({i, j, i + 1, j + 1}).grown(kSlack / 4);
      made = add_split(own, list, hull_of);
      if (!made && depth < kMaxDepth && size > 1) made = add_level(own, list, hull_of, depth + 1);
    }
    cells_[first_cell + cell] = made ? *made : add_list(list);
  }
  return whole;
}

std::vector<uint32_t> HullIndex::in(const Box& box) const {
  return each_once([&](const Test& add) { any_in(box, add); });
}

std::vector<uint32_t> HullIndex::in(const Hull& hull, double margin) const {
  const Box box = hull.box().grown(margin);
  if (!bounds_.touches(box)) return {};
  return each_once([&](const Test& add) { any_in({0, kNested}, box, &hull, margin, add); });
}

bool HullIndex::any_in(const Box& box, const Test& test) const {
  return !levels_.empty() && bounds_.touches(box) && any_in({0, kNested}, box, nullptr, 0, test);
}

bool HullIndex::any_in(Cell cell, const Box& box, const Hull* hull, double margin,
                       const Test& test) const {
  if (cell.count == kSplit) {
    const Split& split = splits_[cell.first];
    const Interval distances = split.distances_to(hull != nullptr ? *hull : Hull::of(box));
    return (distances.low <= 2 * margin && any_in(split.sides[0], box, hull, margin, test)) ||
           (distances.high >= -2 * margin && any_in(split.sides[1], box, hull, margin, test));
  }
  if (cell.count != kNested)
    return std::ranges::any_of(std::span(ids_).subspan(cell.first, cell.count), std::cref(test));
  const Level& level = levels_[cell.first];
  const CellGrid& grid = level.grid;
  bool found = false;
  const auto search_run = [&](int32_t row, int32_t first, int32_t last) {
    for (int32_t column = first; column <= last && !found; ++column)
      found = any_in(level.cell(cells_, column, row), box, hull, margin, test);
  };
  if (hull != nullptr) {
    grid.for_each_run(*hull, margin, search_run);
    return found;
  }
  for (int32_t row = grid.row_of(box.ymin), top = grid.row_of(box.ymax); row <= top && !found;
       ++row)
    search_run(row, grid.column_of(box.xmin), grid.column_of(box.xmax));
  return found;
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
