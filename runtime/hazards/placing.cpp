#include "runtime/hazards/placing.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggestion.hpp"

namespace underfoot {
namespace {

std::string text_of(Point point) {
  return "(" + exact_text(point.x) + ", " + exact_text(point.y) + ")";
}

[[noreturn]] void refuse_outside(const TerrainDescription& terrain, const std::string& what) {
  const Box bounds = terrain.bounds();
  throw Error(what + " lies outside the terrain, which runs from " +
              text_of({bounds.xmin, bounds.ymin}) + " to " + text_of({bounds.xmax, bounds.ymax}) +
              "; give x and y in the database's coordinates");
}

LeafIndex ground_leaf_at(const TerrainDescription& terrain, const HazardTree& tree,
                         const std::string& kind, Point at) {
  if (!terrain.bounds().contains(at)) refuse_outside(terrain, kind + ": " + text_of(at));
  const LeafIndex leaf = LeafSpace(terrain, tree.grid()).leaf_at(at);
  if ((tree.leaf(leaf).flags & Leaf::kGround) == 0) {
    throw Error(kind + ": " + text_of(at) +
                " lies outside the terrain's outdoor ground; choose a point that has some");
  }
  return leaf;
}

uint32_t material_named(const std::vector<Material>& materials, const std::string& name) {
  std::vector<std::string> known;
  for (uint32_t id = 0; id < materials.size(); ++id) {
    if (materials[id].name.empty()) continue;
    if (lower_case(materials[id].name) == lower_case(trimmed(name))) return id;
    known.push_back(materials[id].name);
  }
  throw Error("patch: the terrain has no material \"" + name + "\"; " + suggestion(name, known));
}

}  // namespace

FloodSource place_flood(const TerrainDescription& terrain, const HazardTree& tree,
                        const Event& event) {
  // Adding 0 turns -0 into 0, so that equal states have equal hashes.
  FloodSource flood{
      event.id, {}, event.stage.has_value(), event.stage.value_or(event.level.value_or(0)) + 0.0};
  if (event.at) flood.leaf = ground_leaf_at(terrain, tree, "flood", *event.at);
  flood.start = event.at.value_or(Point{});
  return flood;
}

void check_dry_flood(const FloodSource& flood, bool is_new, double depth, bool blames_berm) {
  const std::string place = text_of(flood.start);
  const bool is_under_water = depth > 2 * kLeafHeightUnit;
  if (is_under_water && blames_berm) {
    throw Error("flood: " + place +
                " lies too close to a berm or a wall for water to start there; choose a point "
                "further from it, or compile with a finer [hazards] spacing");
  }
  if (!is_new || !flood.id.empty()) return;
  if (is_under_water) {
    throw Error("flood: " + place + " lies on a barrier; choose a point beside it");
  }
  throw Error("flood: the ground at " + place + " reaches " + rounded_text(flood.height - depth) +
              (flood.is_stage ? " m above its river" : " m") +
              ", which is not under the water; raise the " + (flood.is_stage ? "stage" : "level") +
              ", or give the flood an id to let it start dry");
}

Fire place_fire(const TerrainDescription& terrain, const HazardTree& tree, const Event& event) {
  const Point at = event.at.value_or(Point{});
  // A density that lies halfway between two steps burns, whichever way it was stored.
  const double steps = event.min_density.value_or(kDefaultMinDensity) * 255 - 0.001;
  Fire fire{ground_leaf_at(terrain, tree, "fire", at),
            std::max(1, static_cast<int32_t>(std::lround(steps))),
            {},
            event.fraction};
  if (event.radius) {
    const LeafSpace space(terrain, tree.grid());
    fire.circle =
        LeafCircle::about(space.in_leaves(at), *event.radius / space.spacing(), fire.leaf);
  }
  return fire;
}

void check_catches_fire(const HazardTree& tree, const Fire& fire, const Firebreaks& breaks,
                        const Event& event) {
  const Leaf leaf = tree.leaf(fire.leaf);
  const std::string start = "fire: nothing can burn at " + text_of(event.at.value_or(Point{}));
  if ((leaf.flags & (Leaf::kRiver | Leaf::kWater)) != 0) {
    throw Error(start + ", which is in a river or a lake; choose a point on its bank");
  }
  if (leaf.vegetation == 0) {
    throw Error(start + ", where the ground is bare; choose a point with vegetation");
  }
  if (leaf.vegetation < fire.least_vegetation) {
    throw Error(start + ", where the vegetation's density is " +
                rounded_text(leaf.vegetation / 255.0) + " and fire needs " +
                exact_text(event.min_density.value_or(kDefaultMinDensity)) +
                "; choose another point, or lower min_density");
  }
  for (const LeafSet* set : breaks.sets) {
    if (!set->has(tree.grid(), fire.leaf)) continue;
    throw Error(start +
                ", which is in a flood, on its shore or on a barrier; choose another point");
  }
}

Barrier place_barrier(const TerrainDescription& terrain, const LeafGrid& grid,
                      const Barriers& others, const Event& event) {
  if (others.size() >= kMaxBarriers) {
    throw Error(Fault::limit, "barrier: " + std::to_string(kMaxBarriers) +
                                  " stand already, which is the most; undo some, or reset");
  }
  size_t leaves_left = kMaxBarrierLeaves;
  for (const auto& other : others) leaves_left -= other->leaves.size();
  Barrier barrier{event.crest.value_or(0) + 0.0,
                  LeafSpace(terrain, grid).leaves_on(event.line, leaves_left)};
  if (barrier.leaves.empty()) refuse_outside(terrain, "barrier: its line");
  if (barrier.leaves.size() > leaves_left) {
    throw Error(Fault::limit, "barrier: barriers may cross " + std::to_string(kMaxBarrierLeaves) +
                                  " leaves in all, and this would be more; shorten it, or reset");
  }
  std::ranges::sort(barrier.leaves, {}, leaf_order);
  barrier.leaves.erase(std::unique(barrier.leaves.begin(), barrier.leaves.end()),
                       barrier.leaves.end());
  const std::array parts{
      content_hash_of(&barrier.crest, sizeof barrier.crest),
      content_hash_of(barrier.leaves.data(), barrier.leaves.size() * sizeof(LeafIndex))};
  barrier.hash = content_hash_of(parts.data(), sizeof parts);
  return barrier;
}

SurfacePatch place_patch(const TerrainDescription& terrain, const Event& event) {
  SurfacePatch patch;
  const Box ground = terrain.bounds();
  if (event.bounds) {
    patch.bounds = *event.bounds;
    if (!ground.touches(patch.bounds)) refuse_outside(terrain, "patch: its rectangle");
  } else {
    const Point at = patch.centre = event.at.value_or(Point{});
    patch.radius = event.radius.value_or(0);
    patch.bounds = Box{at.x, at.y, at.x, at.y}.grown(patch.radius);
    const double dx = at.x - std::clamp(at.x, ground.xmin, ground.xmax);
    const double dy = at.y - std::clamp(at.y, ground.ymin, ground.ymax);
    if (dx * dx + dy * dy > patch.radius * patch.radius) {
      refuse_outside(terrain, "patch: the disc around " + text_of(at));
    }
  }
  if (event.z_range) patch.z_low = (*event.z_range)[0], patch.z_high = (*event.z_range)[1];
  if (event.friction) patch.friction = static_cast<float>(*event.friction + 0.0);
  if (!event.material.empty()) patch.material = material_named(terrain.materials, event.material);
  return patch;
}

Earthwork place_earthwork(const TerrainDescription& terrain, const Event& event) {
  Earthwork earthwork = earthwork_of(event, terrain.bounds());
  if (!earthwork.empty()) return earthwork;
  refuse_outside(terrain,
                 event.at ? "crater: the disc around " + text_of(*event.at) : "berm: its line");
}

}  // namespace underfoot
