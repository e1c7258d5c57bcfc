#include "compiler/derive/rivers.hpp"

#include <atomic>

namespace underfoot {
namespace {

/// A leaf is a river's bed if the water from this many leaves of a mapped line passes through it
/// within kFurthestBed steps.
constexpr uint8_t kLeavesThatMakeABed = 4;
constexpr int kFurthestBed = 16;

/// A mapped line may miss the floor of its valley. The floor would then take its river height from
/// far downstream and stay dry in a flood, so it is marked as a bed.
void mark_beds(const Flow& flow, Relief& relief) {
  LeafValues<uint8_t> paths(relief.places.rect);
  for (uint32_t band = 0; band < relief.places.bands(); ++band) {
    relief.places.for_band(band, [&](uint32_t place) {
      if ((relief.marks[place] & mark::kLine) == 0) return;
      for (int step = 0; step < kFurthestBed && flow.next(place) != place; ++step) {
        place = flow.next(place);
        if (++paths[place] == kLeavesThatMakeABed) relief.marks[place] |= mark::kBed;
      }
    });
  }
}

}  // namespace

void mark_drained_rivers(Relief& relief, uint32_t catchment) {
  const LeafPlaces& places = relief.places;
  Flow flow(relief);
  flow.lead_to_outlets(Rim::open);

  // Flow accumulation. From its low bits up, a leaf's word holds the water so far, whether any leaf
  // drains into it, and how many of those have yet to add their water.
  constexpr uint32_t kFed = 1 << 27, kAwaited = 1 << 28;
  LeafValues<uint32_t> gathered(places.rect);
  places.in_parallel([&](uint32_t place) {
    if (relief.depths[place] == 0) return;
    const uint32_t feeders = flow.feeders(place);
    // A flat leaf adds no water of its own. Otherwise a plain would get rivers.
    gathered[place] = feeders * kAwaited + (feeders > 0 ? kFed : 0) + (flow.is_flat(place) ? 0 : 1);
  });
  // Each thread starts at a leaf that nothing drains into, and goes on downstream for as long as it
  // is the last to add water to a leaf.
  places.in_parallel([&](uint32_t place) {
    if (relief.depths[place] == 0) return;
    uint32_t word = std::atomic_ref(gathered[place]).load(std::memory_order_relaxed);
    if (word >= kFed) return;
    while (word < kAwaited) {
      const uint32_t water = word % kFed;
      if (water >= catchment) relief.marks[place] |= mark::kRiver;
      if (flow.next(place) == place) break;
      place = flow.next(place);
      word = std::atomic_ref(gathered[place]) += water - kAwaited;
    }
  });
}

bool settle_rivers(Relief& relief) {
  const LeafPlaces& places = relief.places;
  const auto is_river = [&](uint32_t place) {
    return (relief.marks[place] & mark::kRiver) != 0 && relief.depths[place] != 0;
  };
  bool any = false;
  std::vector<uint32_t> added;
  for (uint32_t band = 0; band < places.bands(); ++band) {
    places.for_band(band, [&](uint32_t start) {
      if ((relief.marks[start] & mark::kRiver) == 0) return;
      if (relief.depths[start] == 0) return void(relief.marks[start] = 0);
      any = true;
      // A leaf that joins two may itself touch a third at a corner.
      for (added.push_back(start); !added.empty();) {
        const uint32_t place = added.back();
        added.pop_back();
        for (int way = 0; way < 4; ++way) {
          const uint32_t a = place + places.steps[way], b = place + places.steps[(way + 1) % 4];
          if (!is_river(a + b - place) || is_river(a) || is_river(b)) continue;
          const uint32_t lower = relief.depths[a] >= relief.depths[b] ? a : b;
          if (relief.depths[lower] == 0) continue;
          relief.marks[lower] |= mark::kRiver;
          added.push_back(lower);
        }
      }
    });
  }
  return any;
}

Flow::Ends find_river_ends(Relief& relief) {
  Flow flow(relief);
  mark_beds(flow, relief);
  return flow.end_at(mark::kRiver | mark::kLake | mark::kBed);
}

}  // namespace underfoot
