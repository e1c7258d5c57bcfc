#include "runtime/hazards/earthworks.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "format/database.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {
namespace {

/// The index lists a part this much further out than it reaches, which is far more than rounding.
constexpr double kIndexMargin = 1e-3;
/// The top of a berm is measured at points this many metres apart.
constexpr double kCrestStep = 0.25;

/// The values of x that a part reaches between two values of y.
LineSpan span_in_band(const EarthworkPart& part, double south, double north) {
  LineSpan span = LineSpan::none();
  // Its outline is convex, and is widest beside one of its ends.
  for (const double y : {part.from.y, part.to.y}) {
    span = span.joined(part.span_of({0, std::clamp(y, south, north)}, {1, 0}));
  }
  return span;
}

/// Calls visit(i, j) for each square that a part reaches inside `area`, on a grid of squares of
/// this `side` with a corner at `origin`.
template <class Visit>
void for_each_square_under(const EarthworkPart& part, const Box& area, Point origin, double side,
                           Visit&& visit) {
  const LineSpan near = LineSpan{0, 1}.within(area.grown(part.reach), part.from, part.run());
  if (near.empty()) return;
  const double first_y = std::lerp(part.from.y, part.to.y, near.from);
  const double last_y = std::lerp(part.from.y, part.to.y, near.to);
  const double south = std::max(area.ymin, std::min(first_y, last_y) - part.reach);
  const double north = std::min(area.ymax, std::max(first_y, last_y) + part.reach);
  if (south > north) return;
  const auto row_at = [&](double y) { return cell_below((y - origin.y) / side); };
  for (int64_t j = row_at(south); j <= row_at(north); ++j) {
    const double low = origin.y + static_cast<double>(j) * side;
    const LineSpan span = span_in_band(part, std::max(low, south), std::min(low + side, north))
                              .between(0, 1, area.xmin, area.xmax);
    if (span.empty()) continue;
    const int64_t last = cell_below((span.to - origin.x) / side);
    for (int64_t i = cell_below((span.from - origin.x) / side); i <= last; ++i) visit(i, j);
  }
}

template <class Visit>
void for_each_leaf_under(const EarthworkPart& part, const Box& terrain, const LeafSpace& space,
                         Visit&& visit) {
  const Point corner = space.centre({}) - Point{0.5, 0.5} * space.spacing();
  for_each_square_under(part, terrain, corner, space.spacing(), [&](int64_t i, int64_t j) {
    const LeafIndex leaf{static_cast<uint32_t>(i), static_cast<uint32_t>(j)};
    if (space.grid().holds(leaf)) visit(leaf);
  });
}

[[noreturn]] void refuse_earthworks(const std::string& cause) {
  throw Error(Fault::limit, cause + "; make it smaller or simpler, undo some, or reset");
}

template <class Test>
bool has_part_in(const EarthworkTable& table, const Box& box, Test&& test) {
  bool found = false;
  return !table.for_each_part_in(box, [&](const EarthworkPart& part) {
    found = found || test(part);
  }) || found;
}

/// One part in one square of the index.
struct IndexEntry {
  uint32_t place;
  uint16_t part, earthwork;
};

std::vector<IndexEntry> index_entries_of(const std::vector<Earthwork>& list, const Box& terrain) {
  std::vector<IndexEntry> entries;
  uint16_t number = 0;
  for (size_t earthwork = 0; earthwork < list.size(); ++earthwork) {
    for (EarthworkPart part : list[earthwork]) {
      if (number == kMaxEarthworkParts) {
        refuse_earthworks("this would make more than " + std::to_string(kMaxEarthworkParts) +
                          " craters and straight pieces of berms, which is the most");
      }
      part.reach += kIndexMargin;
      const auto add = [&](int64_t i, int64_t j) {
        if (entries.size() == kMaxEarthworkEntries) {
          refuse_earthworks("craters and berms would reach into more than " +
                            std::to_string(kMaxEarthworkEntries) + " squares of " +
                            exact_text(kEarthworkSquareMetres) + " m, which is the most");
        }
        entries.push_back(
            {EarthworkTable::place_of(i, j), number, static_cast<uint16_t>(earthwork)});
      };
      for_each_square_under(part, terrain.grown(kIndexMargin), {}, kEarthworkSquareMetres, add);
      ++number;
    }
  }
  std::ranges::stable_sort(entries, {}, &IndexEntry::place);
  // A part that is longer than the index repeats can come to the same square again.
  const auto is_repeat = [](const IndexEntry& a, const IndexEntry& b) {
    return a.place == b.place && a.part == b.part;
  };
  entries.erase(std::unique(entries.begin(), entries.end(), is_repeat), entries.end());
  return entries;
}

void fill_table(const std::vector<Earthwork>& list, const Box& terrain, EarthworkTable& out) {
  const std::vector<IndexEntry> entries = index_entries_of(list, terrain);
  double fall = 0, rise = 0;
  for (size_t at = 0; at < entries.size(); ++at) {
    const IndexEntry& entry = entries[at];
    if (++out.starts[entry.place + 1] > kMaxPartsInSquare) {
      refuse_earthworks("more than " + std::to_string(kMaxPartsInSquare) +
                        " craters and straight pieces of berms would reach into one square of " +
                        exact_text(kEarthworkSquareMetres) + " m, which is the most");
    }
    const bool ends_square = at + 1 == entries.size() || entries[at + 1].place != entry.place;
    const bool ends_earthwork = ends_square || entries[at + 1].earthwork != entry.earthwork;
    out.entries[at] = entry.part | (ends_earthwork ? EarthworkTable::kEndsEarthwork : 0);
    if (ends_earthwork) {
      const double own = list[entry.earthwork].front().rise;
      (own > 0 ? rise : fall) += std::abs(own);
    }
    if (!ends_square) continue;
    out.most_fall.set(std::max(out.most_fall.get(), std::exchange(fall, 0)));
    out.most_rise.set(std::max(out.most_rise.get(), std::exchange(rise, 0)));
  }
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  for (const Earthwork& earthwork : list) {
    for (const EarthworkPart& part : earthwork) {
      std::ranges::copy(std::bit_cast<EarthworkTable::PartWords>(part),
                        &out.part_words[out.parts.get() * EarthworkTable::kPartWords]);
      out.parts.add(1);
    }
  }
}

/// Follows the top of one berm, and adds each leaf that it passes through.
void add_berm_leaves(const Earthwork& berm, const EarthworkTable& table, const Box& terrain,
                     const LeafSpace& space, SurfaceReader& surfaces, std::vector<BermLeaf>& out) {
  const auto top_at = [&](Point p) -> double {
    const StoredSurface* ground = ground_of(surfaces.at(p));
    return ground != nullptr ? ground->z + table.displacement_at(p).z : INFINITY;
  };
  std::map<std::pair<uint32_t, uint32_t>, double> crests;
  for (const EarthworkPart& part : berm) {
    const LineSpan span = LineSpan{0, 1}.within(terrain, part.from, part.run());
    if (span.empty()) continue;
    const auto point_at = [&](double share) {
      const double along = std::lerp(span.from, span.to, share);
      return Point{std::lerp(part.from.x, part.to.x, along),
                   std::lerp(part.from.y, part.to.y, along)};
    };
    const double length = (span.to - span.from) * length_of(part.run());
    const int64_t steps = cell_below(length / kCrestStep) + 1;
    std::array<Point, 2> step{Point{}, point_at(0)};
    double top = top_at(step[1]);
    for (int64_t done = 1; done <= steps; ++done) {
      step = {step[1], point_at(static_cast<double>(done) / static_cast<double>(steps))};
      const double before = std::exchange(top, top_at(step[1]));
      for (const LeafIndex leaf : space.leaves_on(step, SIZE_MAX)) {
        double& crest = crests.try_emplace({leaf.x, leaf.y}, INFINITY).first->second;
        crest = std::min({crest, before, top});
      }
    }
  }
  for (const auto& [leaf, crest] : crests) out.push_back({{leaf.first, leaf.second}, crest});
}

}  // namespace

Earthwork earthwork_of(const Event& event, const Box& terrain) {
  // Adding 0 turns -0 into 0, so that equal states have equal hashes.
  const auto plain = [](Point p) { return p + Point{}; };
  Earthwork parts;
  if (const auto& at = event.at) {
    parts.push_back({plain(*at), plain(*at), event.radius.value_or(0), -event.depth.value_or(0)});
  }
  for (size_t end = 1; end < event.line.size(); ++end) {
    parts.push_back({plain(event.line[end - 1]), plain(event.line[end]),
                     event.width.value_or(0) / 2, event.height.value_or(0)});
  }
  std::erase_if(parts, [&](const EarthworkPart& part) {
    return span_in_band(part, terrain.ymin, terrain.ymax)
        .between(0, 1, terrain.xmin, terrain.xmax)
        .empty();
  });
  return parts;
}

Earthworks::Earthworks(const Database& database, std::vector<Earthwork> list)
    : database_(database), list_(std::move(list)) {
  fill_table(list_, database.terrain().bounds(), table_);
}

uint32_t Earthworks::berms() const {
  return std::ranges::count_if(list_, [](const Earthwork& one) { return one.front().is_berm(); });
}

ContentHash Earthworks::hash() const {
  std::vector<ContentHash> each(list_.size());
  std::ranges::transform(list_, each.begin(), [](const Earthwork& one) {
    return content_hash_of(one.data(), one.size() * sizeof(EarthworkPart));
  });
  return content_hash_of(each.data(), each.size() * sizeof(ContentHash));
}

bool Earthworks::reaches_into(const Box& box) const {
  return has_part_in(table_, box, [&](const EarthworkPart& part) {
    const Point low{box.xmin, box.ymin}, high{box.xmax, box.ymax};
    const Point east{box.width(), 0}, north{0, box.height()};
    const auto meets = [&](Point corner, Point side) {
      return !part.span_of(corner, side).between(0, 1, 0, 1).empty();
    };
    return box.contains(part.from) || meets(low, east) || meets(low, north) ||
           meets(high, east * -1) || meets(high, north * -1);
  });
}

bool Earthworks::has_berm_line_in(const Box& box) const {
  return has_part_in(table_, box, [&](const EarthworkPart& part) {
    return part.is_berm() && !LineSpan{0, 1}.within(box, part.from, part.run()).empty();
  });
}

bool Earthworks::has_berm_between(Point a, Point b) const {
  const auto divides = [](Point from, Point to, Point one, Point other) {
    return (cross(to - from, one - from) > 0) != (cross(to - from, other - from) > 0);
  };
  const Box box = Box{a.x, a.y, a.x, a.y}.joined({b.x, b.y, b.x, b.y});
  return has_part_in(table_, box, [&](const EarthworkPart& part) {
    return part.is_berm() && divides(part.from, part.to, a, b) && divides(a, b, part.from, part.to);
  });
}

LeafSet Earthworks::leaves(const LeafSpace& space) const {
  LeafSet leaves;
  leaves.clear(space.grid().tiles());
  for (const Earthwork& earthwork : list_) {
    for (const EarthworkPart& part : earthwork) {
      for_each_leaf_under(part, database_.terrain().bounds(), space,
                          [&](LeafIndex leaf) { leaves.add(space.grid(), leaf); });
    }
  }
  return leaves;
}

const std::vector<CraterLeaf>& Earthworks::crater_leaves(const LeafGrid& grid) const {
  if (crater_leaves_) return *crater_leaves_;
  const LeafSpace space(database_.terrain(), grid);
  std::vector<CraterLeaf> leaves;
  for (const Earthwork& one : list_) {
    const EarthworkPart& crater = one.front();
    if (crater.is_berm()) continue;
    for_each_leaf_under(crater, database_.terrain().bounds(), space, [&](LeafIndex leaf) {
      const Point centre = space.centre(leaf), away = crater.from - centre;
      const double half = space.spacing() / 2;
      const Point nearest =
          centre + Point{std::clamp(away.x, -half, half), std::clamp(away.y, -half, half)};
      leaves.push_back({leaf, -table_.displacement_at(nearest).z});
    });
  }
  std::ranges::sort(leaves, {}, [](const CraterLeaf& one) {
    return std::tuple(one.leaf.y, one.leaf.x, -one.depth);
  });
  const auto is_repeat = [](const CraterLeaf& a, const CraterLeaf& b) { return a.leaf == b.leaf; };
  leaves.erase(std::unique(leaves.begin(), leaves.end(), is_repeat), leaves.end());
  return crater_leaves_.emplace(std::move(leaves));
}

const std::vector<BermLeaf>& Earthworks::berm_leaves(const LeafGrid& grid) const {
  if (berm_leaves_) return *berm_leaves_;
  constexpr size_t kPagesKept = 4;
  const TerrainDescription& terrain = database_.terrain();
  const LeafSpace space(terrain, grid);
  SurfaceReader surfaces(terrain, database_.zone_index(), pages_of(database_), kPagesKept);
  std::vector<BermLeaf> leaves;
  for (const Earthwork& one : list_) {
    if (one.front().is_berm())
      add_berm_leaves(one, table_, terrain.bounds(), space, surfaces, leaves);
  }
  return berm_leaves_.emplace(std::move(leaves));
}

SharedEarthworks make_earthworks(const Database& database, std::vector<Earthwork> list) {
  return list.empty() ? nullptr : std::make_shared<Earthworks>(database, std::move(list));
}

}  // namespace underfoot
