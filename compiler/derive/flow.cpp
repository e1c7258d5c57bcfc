#include "compiler/derive/flow.hpp"

#include <tbb/parallel_sort.h>

#include <atomic>
#include <boost/pending/disjoint_sets.hpp>
#include <tuple>
#include <unordered_map>

namespace underfoot {

/// Two neighbouring leaves in different basins. The inner one's basin drains to a pit.
struct Flow::Pass {
  int32_t depth, outer_depth;  ///< The first is that of the higher leaf.
  uint32_t inner, outer;

  /// The lower pass comes first.
  bool operator<(const Pass& other) const {
    return std::tie(other.depth, other.outer_depth, inner, outer) <
           std::tie(depth, outer_depth, other.inner, other.outer);
  }
};

Flow::Flow(const Relief& relief) : relief_(relief), places_(relief.places), ways_(places_.rect) {
  const int32_t* depths = &relief.depths[0];
  uint8_t* ways = &ways_[0];
  places_.in_parallel([depths, ways, steps = places_.steps](uint32_t place) {
    const int32_t depth = depths[place];
    if (depth == 0) return;
    // Each candidate has the slope in its high bits and the way in its low four, so that max()
    // picks the steepest. 17 / 12 stands for the root of 2, by which a diagonal is longer.
    int64_t best = kWay;
    int32_t highest = depth;
#pragma GCC unroll 8
    for (int way = 0; way < 8; ++way) {
      const int32_t other = depths[place + steps[way]];
      best = std::max(best, int64_t{other - depth} * (way < 4 ? 17 * 16 : 12 * 16) + way + 1);
      highest = std::min(highest, other);
    }
    ways[place] = (best == kWay ? kNoWay : best & kWay) | (highest == 0 ? kRim : 0);
  });
}

/// A breadth-first search from `front` over leaves of equal depth that takes() accepts. Each is
/// made to drain to the leaf that found it.
template <class Takes>
void Flow::spread(std::vector<uint32_t>& front, uint8_t flags, Takes&& takes) {
  for (std::vector<uint32_t> following; !front.empty(); front.swap(following), following.clear()) {
    for (const uint32_t place : front) {
      for (int way = 0; way < 8; ++way) {
        const uint32_t other = place + places_.steps[way];
        if (!takes(ways_[other]) || relief_.depths[other] != relief_.depths[place]) continue;
        set_way(other, flags | ((way ^ 2) + 1));
        following.push_back(other);
      }
    }
  }
}

/// Leads each flat to its nearest way out. One that has none is a pit. Returns a place in each pit.
std::vector<uint32_t> Flow::cross_flats() {
  const auto is_lost = [](uint8_t way) { return (way & kWay) == kNoWay; };
  std::vector<std::vector<std::pair<uint32_t, uint8_t>>> exits(places_.bands());
  std::vector<uint8_t> has_flats(places_.bands());
  tbb::parallel_for(0U, places_.bands(), [&](uint32_t band) {
    places_.for_band(band, [&](uint32_t place) {
      if (!is_lost(ways_[place])) return;
      has_flats[band] = 1;
      for (int way = 0; way < 8; ++way) {
        const uint32_t other = place + places_.steps[way];
        if (relief_.depths[other] != relief_.depths[place] || is_lost(ways_[other])) continue;
        exits[band].emplace_back(place, way + 1);
        break;
      }
    });
  });
  std::vector<uint32_t> front;
  for (const auto& band : exits) {
    for (const auto& [place, way] : band) set_way(place, kFlat | way), front.push_back(place);
  }
  spread(front, kFlat, is_lost);

  std::vector<uint32_t> pits;
  for (uint32_t band = 0; band < places_.bands(); ++band) {
    if (has_flats[band] == 0) continue;
    places_.for_band(band, [&](uint32_t place) {
      if (!is_lost(ways_[place])) return;
      set_way(place, kFlat | kPitFloor);
      front.push_back(place);
      pits.push_back(place);
      spread(front, kFlat, is_lost);
    });
  }
  return pits;
}

LeafValues<uint32_t> Flow::find_basins(const std::vector<uint32_t>& pits) const {
  LeafValues<uint32_t> basins(places_.rect);
  for (uint32_t pit = 0; pit < pits.size(); ++pit) basins[pits[pit]] = kPit + pit;
  // Threads whose paths meet write the same values.
  const auto basin_of = [&](uint32_t place) { return std::atomic_ref(basins[place]); };
  constexpr auto kRelaxed = std::memory_order_relaxed;
  places_.in_parallel([&](uint32_t start) {
    if (ways_[start] == 0) return;
    uint32_t last = start, basin = 0;
    while ((basin = basin_of(last).load(kRelaxed)) == 0 && next(last) != last) last = next(last);
    if (basin == 0) basin_of(last).store(basin = last, kRelaxed);
    for (uint32_t place = start; place != last; place = next(place)) {
      basin_of(place).store(basin, kRelaxed);
    }
  });
  return basins;
}

/// Returns passes, lowest first. They include the lowest between each two neighbouring pits, and
/// the lowest from each pit to a basin that has an end.
std::vector<Flow::Pass> Flow::lowest_passes(const LeafValues<uint32_t>& basins) const {
  std::vector<std::vector<Pass>> found(places_.bands());
  tbb::parallel_for(0U, places_.bands(), [&](uint32_t band) {
    std::unordered_map<uint64_t, Pass> lowest;
    auto last = lowest.end();
    places_.for_band(band, [&](uint32_t place) {
      const uint32_t basin = basins[place];
      if (basin < kPit) return;
      for (const uint32_t step : places_.steps) {
        const uint32_t other = place + step;
        if (basins[other] >= basin || basins[other] == 0) continue;
        const int32_t outer_depth = relief_.depths[other];
        const Pass pass{std::min(relief_.depths[place], outer_depth), outer_depth, place, other};
        const uint64_t pair = uint64_t{basin} << 32 | std::max(basins[other], kPit - 1);
        if (last == lowest.end() || last->first != pair)
          last = lowest.try_emplace(pair, pass).first;
        last->second = std::min(last->second, pass);
      }
    });
    found[band].reserve(lowest.size());
    for (const auto& entry : lowest) found[band].push_back(entry.second);
  });
  std::vector<Pass> passes;
  for (std::vector<Pass>& band : found) {
    passes.insert(passes.end(), band.begin(), band.end());
    band = std::vector<Pass>();
  }
  tbb::parallel_sort(passes.begin(), passes.end());
  return passes;
}

/// Returns the pass by which each pit overflows, upstream pits first. The passes form a minimum
/// spanning tree of the basins (Kruskal), whose root is all the ends together. Ground that has no
/// end keeps one pit.
std::vector<Flow::Pass> Flow::overflows(const LeafValues<uint32_t>& basins, uint32_t pits) const {
  const std::vector<Pass> passes = lowest_passes(basins);
  const auto node = [&](uint32_t place) { return std::min(basins[place] - kPit, pits); };
  boost::disjoint_sets_with_storage<> joined(pits + 1);
  // The tree is peeled from its tips. `mixed` is the XOR of the numbers of a node's passes, so it
  // is the number of the last one when only one is left.
  std::vector<uint32_t> counts(pits + 1), mixed(pits + 1);
  for (uint32_t k = 0; k < passes.size(); ++k) {
    const size_t a = node(passes[k].inner), b = node(passes[k].outer);
    if (joined.find_set(a) == joined.find_set(b)) continue;
    joined.union_set(a, b);
    ++counts[a], ++counts[b], mixed[a] ^= k, mixed[b] ^= k;
  }
  std::vector<Pass> tree;
  for (uint32_t first = 0; first < pits; ++first) {
    for (uint32_t pit = first; pit != pits && counts[pit] == 1;) {
      const uint32_t k = mixed[pit];
      Pass& pass = tree.emplace_back(passes[k]);
      if (node(pass.inner) != pit) std::swap(pass.inner, pass.outer);
      counts[pit] = 0;
      pit = node(pass.outer);
      --counts[pit], mixed[pit] ^= k;
    }
  }
  return tree;
}

/// Reverses the path from the pass down to the pit's floor, and makes the whole floor drain to it.
void Flow::drain_pit(const Pass& pass, int32_t floor) {
  uint32_t place = pass.inner;
  for (uint32_t onward = pass.outer;;) {
    const uint32_t down = next(place);
    set_way(place, std::ranges::find(places_.steps, onward - place) - places_.steps.begin() + 1);
    if (relief_.depths[place] == floor) break;
    onward = std::exchange(place, down);
  }
  ways_[place] |= kDrained;
  std::vector<uint32_t> front{place};
  spread(front, kDrained, [](uint8_t way) { return (way & kDrained) == 0; });
}

void Flow::lead_to_outlets(Rim rim, uint8_t marks) {
  places_.in_parallel([&](uint32_t place) {
    const bool is_marked = marks != 0 && (relief_.marks[place] & marks) != 0;
    if (is_marked || (rim == Rim::open && (ways_[place] & kRim) != 0)) set_way(place, kEnd);
  });
  const std::vector<uint32_t> pits = cross_flats();
  if (pits.empty()) return;
  const LeafValues<uint32_t> basins = find_basins(pits);
  for (const Pass& pass : overflows(basins, pits.size())) {
    drain_pit(pass, relief_.depths[pits[basins[pass.inner] - kPit]]);
  }
}

}  // namespace underfoot
