// The corners of the rivers' leaves form a graph. Each first gets the height of the bed beside it.
// Then whatever stands across a river and is short, as a bridge or an embankment is, gets cut
// through. Last, the hollows that remain are filled to their sills. Neither step changes a bed that
// falls all the way.
#include "format/river_profile.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "format/sparse_corners.hpp"

namespace underfoot {
namespace {

/// In metres along the river. Anything longer is a hill, and not a bridge or a dam.
constexpr double kLongestCrossing = 200;
/// A hollow in a river's bed is filled by no more than this many metres.
constexpr double kDeepestPool = 2.5;
/// In metres. A higher saddle is a ridge that the river only seems to cross.
constexpr double kHighestSaddle = 1.5;
/// A valley's floor is looked for this many leaves to each side of a river.
constexpr int kFurthestFloor = 8;

class RiverGraph {
 public:
  RiverGraph(const RiverGround& ground, std::span<const RiverLeaf> leaves)
      : ground_(ground),
        places_({ground.grid.columns(), ground.grid.rows()}),
        reach_(std::clamp(int(kLongestCrossing / 2 / ground.spacing), 6, 256)) {
    for (const RiverLeaf& leaf : leaves) add_leaf(leaf);
    for (const RiverLeaf& leaf : leaves) add_sections(leaf);
    find_beds();
    first_beds_ = levels_;
    raise_to_saddles(leaves);
  }

  RiverProfile fitted() && {
    level_across();
    find_ends();
    fill_shallow_hollows();
    const std::vector<int32_t> beds = levels_;
    cut_through_crossings();
    levels_ = filled();
    slope_under_crossings(beds);
    RiverProfile profile;
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      profile.corners.push_back({nodes_[id].at, levels_[id]});
    }
    for (const auto& [at, beside] : floors_) {
      // A floor is raised or cut as much as the river beside it, but is cut no lower than that.
      const int32_t floor = ground_.height(at), level = levels_[beside];
      profile.floors.push_back(
          {at, std::max(floor + level - first_beds_[beside], std::min(floor, level))});
    }
    return profile;
  }

 private:
  /// A corner, and the leaf of which it is the south-west one.
  struct Place {
    uint32_t node = 0;  ///< Its id plus 1.
    int32_t low = kNoGround;
    bool is_river = false;
  };
  struct Node {
    LeafIndex at;
    int64_t section_sum = 0;
    uint8_t sections = 0;
    bool is_bank = false, is_bed = false, is_end = false;
  };
  /// For each way, the next node along the edge of a river leaf, or else the node itself.
  using Links = std::array<uint32_t, 4>;
  using Ranked = std::pair<int32_t, uint32_t>;

  /// The corners of a leaf, counter-clockwise, so that way k leads from corner k to the next.
  static std::array<LeafIndex, 4> ring_of(LeafIndex leaf) {
    return {leaf, {leaf.x + 1, leaf.y}, {leaf.x + 1, leaf.y + 1}, {leaf.x, leaf.y + 1}};
  }
  /// The leaf across that edge.
  static LeafIndex across(LeafIndex leaf, int edge) { return moved(leaf, (edge + 3) % 4); }

  const Place* river_at(LeafIndex leaf) {
    const Place* place = places_.find(leaf);
    return place != nullptr && place->is_river ? place : nullptr;
  }

  uint32_t node_at(LeafIndex corner) {
    Place& place = places_.add(corner);
    if (place.node == 0) {
      const auto id = static_cast<uint32_t>(nodes_.size());
      nodes_.push_back({corner});
      links_.push_back({id, id, id, id});
      place.node = id + 1;
    }
    return place.node - 1;
  }

  void add_leaf(const RiverLeaf& leaf) {
    const auto ring = ring_of(leaf.at);
    const Links ids{node_at(ring[0]), node_at(ring[1]), node_at(ring[2]), node_at(ring[3])};
    for (int way = 0; way < 4; ++way) {
      links_[ids[way]][way] = ids[(way + 1) % 4];
      links_[ids[(way + 1) % 4]][way ^ 2] = ids[way];
    }
    Place& place = places_.add(leaf.at);
    place.low = leaf.low, place.is_river = true;
    for (int k = 0; k < 4; ++k) nodes_[ids[k]].is_end |= is_on_rim(ring[k]);
  }

  bool is_on_rim(LeafIndex corner) const {
    for (int way = 0; way < 4; ++way) {
      if (ground_.height(moved(corner, way)) == kNoGround) return true;
    }
    return false;
  }

  /// Whether one of the four leaves around the corner lies in the grid and is no river.
  bool is_on_bank(LeafIndex corner) {
    return std::ranges::any_of(ring_of({corner.x - 1, corner.y - 1}), [&](LeafIndex leaf) {
      return ground_.grid.holds(leaf) && river_at(leaf) == nullptr;
    });
  }

  /// A section is an edge that the river crosses: one between two of its leaves, or the far edge of
  /// its last leaf. Both of its ends get the height of the bed there.
  void add_sections(const RiverLeaf& leaf) {
    std::array<const Place*, 4> beyond{};
    for (int edge = 0; edge < 4; ++edge) beyond[edge] = river_at(across(leaf.at, edge));
    const bool is_last = std::ranges::count(beyond, nullptr) == 3;
    const auto ring = ring_of(leaf.at);
    for (int edge = 0; edge < 4; ++edge) {
      if (beyond[edge] != nullptr ? edge >= 2 : !is_last || beyond[edge ^ 2] == nullptr) continue;
      const LeafIndex from = ring[edge], to = ring[(edge + 1) % 4];
      if (!is_on_bank(from) && !is_on_bank(to)) continue;
      // A bed leaves one leaf at its lowest point, which is the higher of the two leaves' lows.
      const int32_t other = beyond[edge] != nullptr ? beyond[edge]->low : leaf.low;
      const int32_t bed = leaf.low != kNoGround && other != kNoGround ? std::max(leaf.low, other)
                          : ground_.height(to) < ground_.height(from) ? floor_from(to, edge)
                                                                      : floor_from(from, edge ^ 2);
      for (const LeafIndex corner : {from, to}) {
        Node& node = nodes_[node_at(corner)];
        node.section_sum += bed, ++node.sections;
        node.is_bed |= ground_.height(corner) == bed;
      }
    }
  }

  /// Goes on in one way while the ground falls. If it finds no floor, the bed is where it began.
  int32_t floor_from(LeafIndex start, int way) {
    LeafIndex at = start;
    for (int step = 0; step <= kFurthestFloor; ++step, at = moved(at, way)) {
      const int32_t height = ground_.height(at), next = ground_.height(moved(at, way));
      if (next == kNoGround) break;
      if (next < height) continue;
      if (step > 0 && falls_again(at, way, step + 2, (ground_.height(start) - height) / 8)) break;
      if (const Place* place = places_.find(at); place != nullptr && place->node != 0) {
        nodes_[place->node - 1].is_bed = true;
      }
      if (step > 0 && ground_.grid.holds(at)) floors_.emplace_back(at, node_at(start));
      return height;
    }
    return ground_.height(start);
  }

  /// Whether the ground within so many steps lies more than `slack` lower. A way that runs down the
  /// valley, and not across it, may meet a ledge that is no floor.
  bool falls_again(LeafIndex at, int way, int steps, int32_t slack) const {
    const int32_t least = ground_.height(at) - slack;
    for (; steps > 0; --steps) {
      if (ground_.height(at = moved(at, way)) < least) return true;
    }
    return false;
  }

  void find_beds() {
    levels_.reserve(nodes_.size());
    for (Node& node : nodes_) {
      node.is_bank = is_on_bank(node.at);
      int32_t bed = ground_.height(node.at), low = INT32_MIN;
      for (const LeafIndex leaf : ring_of({node.at.x - 1, node.at.y - 1})) {
        if (const Place* river = river_at(leaf)) low = std::max(low, river->low);
      }
      if (node.is_bank && node.sections > 0 && !node.is_bed)
        low = int32_t(node.section_sum / node.sections);
      levels_.push_back(std::min(bed, low));
    }
    // The outer corner of a bend lies on no section.
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      if (!nodes_[id].is_bank || nodes_[id].sections > 0) continue;
      lower_to_mean(id, [&](uint32_t other) { return nodes_[other].sections > 0; });
    }
  }

  /// Where a bed runs from one corner of a leaf to the opposite one, the ground between them rises
  /// to a saddle. A shallow stream would be dry there, so the saddle counts as the bed.
  void raise_to_saddles(std::span<const RiverLeaf> leaves) {
    const std::vector<int32_t>& beds = first_beds_;
    const auto highest = static_cast<int64_t>(kHighestSaddle / kLeafHeightUnit);
    for (const RiverLeaf& leaf : leaves) {
      if (leaf.low != kNoGround) continue;
      Links ids{};
      std::array<int64_t, 4> above{};
      for (uint32_t k = 0; k < 4; ++k) {
        ids[k] = node_at(corner_of(leaf.at, k));
        above[k] = int64_t{ground_.height(corner_of(leaf.at, k))} - beds[ids[k]];
      }
      if (above[1] + above[2] < above[0] + above[3])
        above = {above[1], above[0], above[3], above[2]};
      const auto [a, b, c, d] = above;
      if (std::min(b, c) <= std::max(a, d) || std::max(a, d) > highest / 4) continue;
      const auto saddle = int32_t(std::min((b * c - a * d) / (b + c - a - d), highest));
      for (const uint32_t id : ids) levels_[id] = std::max(levels_[id], beds[id] + saddle);
    }
  }

  /// Lowers a node to the mean of the neighbours that count. False if none does.
  template <class Counts>
  bool lower_to_mean(uint32_t id, Counts&& counts) {
    int64_t sum = 0, count = 0;
    for (const uint32_t other : links_[id]) {
      if (other != id && counts(other)) sum += levels_[other], ++count;
    }
    if (count > 0) levels_[id] = std::min(levels_[id], int32_t(sum / count));
    return count > 0;
  }

  /// A breadth-first search from the nodes in `order`, to which it adds those that it finds.
  /// `steps` is 0 for nodes that it has not found, and counts from 1.
  void search(std::vector<uint32_t>& order, std::vector<int32_t>& steps) const {
    for (const uint32_t id : order) steps[id] = 1;
    for (size_t next = 0; next < order.size(); ++next) {
      const uint32_t id = order[next];
      for (const uint32_t other : links_[id]) {
        if (steps[other] == 0) steps[other] = steps[id] + 1, order.push_back(other);
      }
    }
  }

  /// A wide river or a lake is level from its middle to its banks, even if its outline climbs them.
  void level_across() {
    constexpr int32_t kWide = 3;
    std::vector<uint32_t> order;
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].is_bank) order.push_back(id);
    }
    std::vector<int32_t> steps(nodes_.size());
    search(order, steps);
    std::vector<bool> is_wide(nodes_.size());
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      const auto is_inner = [&](uint32_t other) {
        return steps[other] > steps[*id] && is_wide[other];
      };
      is_wide[*id] = lower_to_mean(*id, is_inner) || steps[*id] >= kWide;
    }
  }

  /// Gives each node the value that `pick` prefers among all that lie within so many steps.
  template <class Pick>
  std::vector<int32_t> picked(std::vector<int32_t> values, int steps, Pick&& pick) const {
    std::vector<int32_t> next(values.size());
    for (; steps > 0; --steps, values.swap(next)) {
      for (size_t id = 0; id < values.size(); ++id) {
        const Links& near = links_[id];
        next[id] = pick(values[id], pick(pick(values[near[0]], values[near[1]]),
                                         pick(values[near[2]], values[near[3]])));
      }
    }
    return values;
  }

  /// Water may enter or leave at an end: the terrain's rim, the lowest node of each network, and
  /// the tip of each branch, which is further from that node than all around it are.
  void find_ends() {
    constexpr int kAroundTip = 3;
    std::vector<int32_t> seen(nodes_.size()), steps(nodes_.size());
    for (uint32_t first = 0; first < nodes_.size(); ++first) {
      if (seen[first] != 0) continue;
      std::vector<uint32_t> network{first};
      search(network, seen);
      network = {*std::ranges::min_element(network, {}, [&](uint32_t id) { return levels_[id]; })};
      nodes_[network[0]].is_end = true;
      search(network, steps);
    }
    const std::vector<int32_t> furthest =
        picked(steps, kAroundTip, [](int32_t a, int32_t b) { return std::max(a, b); });
    for (uint32_t id = 0; id < nodes_.size(); ++id) nodes_[id].is_end |= steps[id] == furthest[id];
  }

  /// Raises each of `from` as far as `most` allows, and as far as some path allows that starts at a
  /// higher one: a path carries the least of `most` along it. This is reconstruction by dilation.
  std::vector<int32_t> reconstructed(std::vector<int32_t> from,
                                     const std::vector<int32_t>& most) const {
    std::priority_queue<Ranked> waiting;
    const auto spread = [&](uint32_t id) {
      for (const uint32_t other : links_[id]) {
        const int32_t value = std::min(from[id], most[other]);
        if (value > from[other]) waiting.emplace(from[other] = value, other);
      }
    };
    // Two sweeps settle most nodes, and leave the queue little to do.
    const auto gather = [&](uint32_t id) {
      for (const uint32_t other : links_[id]) {
        from[id] = std::max(from[id], std::min(from[other], most[id]));
      }
    };
    for (uint32_t id = 0; id < from.size(); ++id) gather(id);
    for (uint32_t id = from.size(); id-- > 0;) gather(id);
    for (uint32_t id = 0; id < from.size(); ++id) spread(id);
    while (!waiting.empty()) {
      const auto [value, id] = waiting.top();
      waiting.pop();
      if (value == from[id]) spread(id);
    }
    return from;
  }

  /// Water arrives from the ends, and from any high ground that is too long to be a crossing. On
  /// its way down it never rises.
  void cut_through_crossings() {
    std::vector<int32_t> sources =
        picked(levels_, reach_, [](int32_t a, int32_t b) { return std::min(a, b); });
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].is_end) sources[id] = levels_[id];
    }
    levels_ = reconstructed(std::move(sources), levels_);
  }

  /// The levels with each hollow filled to its sill. That is a reconstruction upside down.
  std::vector<int32_t> filled() const {
    constexpr auto kDeepest = static_cast<int32_t>(kDeepestPool / kLeafHeightUnit);
    std::vector<int32_t> depths(nodes_.size()), outlets(nodes_.size());
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      depths[id] = -levels_[id];
      outlets[id] =
          nodes_[id].is_end ? depths[id] : std::min(depths[id], -first_beds_[id] - kDeepest);
    }
    depths = reconstructed(std::move(outlets), depths);
    for (int32_t& depth : depths) depth = -depth;
    return depths;
  }

  /// A low sill is a DEM's noise or a riffle, and the water stands behind it. Cutting through it
  /// would leave the river dry there. A coarser DEM has more noise, so a sill counts as low up to
  /// a 20th of a leaf's width, within 0.1 to 1.5 m. A higher one may be taken for a culvert.
  void fill_shallow_hollows() {
    const double shallow = std::clamp(0.05 * ground_.spacing, 0.1, 1.5) / kLeafHeightUnit;
    std::vector<int32_t> pools = filled();
    std::vector<Ranked> deep;
    const auto drain = [&](uint32_t id) {
      deep.emplace_back(std::exchange(pools[id], levels_[id]), id);
    };
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      if (pools[id] - levels_[id] > shallow) drain(id);
    }
    while (!deep.empty()) {
      const auto [sill, id] = deep.back();
      deep.pop_back();
      for (const uint32_t other : links_[id]) {
        if (pools[other] == sill && levels_[other] < sill) drain(other);
      }
    }
    levels_ = std::move(pools);
  }

  /// Until now, the level under a crossing is that of its upstream side, and drops at once at the
  /// other side. This spreads that drop over the length of the crossing.
  void slope_under_crossings(const std::vector<int32_t>& beds) {
    std::vector<uint32_t> buried;
    for (uint32_t id = 0; id < nodes_.size(); ++id) {
      if (beds[id] - levels_[id] > 1 / kLeafHeightUnit) buried.push_back(id);
    }
    for (int round = 0; round < reach_; ++round) {
      for (const uint32_t id : buried) lower_to_mean(id, [](uint32_t) { return true; });
    }
  }

  const RiverGround& ground_;
  SparseCorners<Place> places_;
  const int reach_;  ///< Half of the longest crossing, in leaves.
  std::vector<Node> nodes_;
  std::vector<Links> links_;
  std::vector<int32_t> levels_, first_beds_;
  std::vector<std::pair<LeafIndex, uint32_t>> floors_;  ///< Each with the node that it is beside.
};

}  // namespace

RiverProfile fit_river_profile(const RiverGround& ground, std::span<const RiverLeaf> leaves) {
  return RiverGraph(ground, leaves).fitted();
}

}  // namespace underfoot
