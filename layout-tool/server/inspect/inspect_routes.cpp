#include "layout-tool/server/inspect/inspect_routes.hpp"

#include <mutex>

#include "base/error.hpp"
#include "compiler/scene.hpp"
#include "layout-tool/server/inspect/packing.hpp"
#include "layout-tool/server/inspect/probes.hpp"
#include "layout-tool/server/inspect/solid_tile.hpp"

namespace underfoot::tool {
namespace {

constexpr int kMaxProfileSamples = 4096;

class Inspected {
 public:
  Inspected(Session& session, MirrorSource mirror)
      : session_(session), mirror_(std::move(mirror)) {}

  std::shared_ptr<const OpenTerrain> terrain() {
    const auto compiled = session_.compiled();
    if (!compiled) throw Error("the layout has not been compiled; compile it first");
    const auto is_current = [&](const std::shared_ptr<const OpenTerrain>& terrain) {
      return terrain && terrain->database().content_hash() == compiled->content_hash;
    };
    if (auto mirror = mirror_(); is_current(mirror)) return mirror;
    const std::lock_guard lock(mutex_);
    if (!is_current(plain_)) plain_ = std::make_shared<const OpenTerrain>(compiled->path);
    return plain_;
  }

  /// What the terrain was compiled from. Null if that cannot be opened, which Edit reports.
  SourcePtr source() const {
    const auto compiled = session_.compiled();
    if (compiled && compiled->scene) return compiled->scene->surfaces;
    try {
      Reporter quiet;
      return session_.scene(quiet)->surfaces;
    } catch (const Error&) {
      return nullptr;
    }
  }

 private:
  Session& session_;
  MirrorSource mirror_;
  std::mutex mutex_;
  std::shared_ptr<const OpenTerrain> plain_;
};

/// Each zone's bounds and spacing.
std::string packed_zones(const TerrainDescription& terrain) {
  std::vector<double> numbers;
  for (const Zone& zone : terrain.zones) {
    const Box box = terrain.bounds(zone);
    numbers.insert(numbers.end(),
                   {box.xmin, box.ymin, box.xmax, box.ymax, terrain.lattice.spacing(zone.level)});
  }
  return packed(numbers);
}

PageKey tile_of(const Request& request, const TerrainDescription& terrain) {
  constexpr int kReach = kMaxCellsFromOrigin / kPageCells + 1;
  return {request["level"].integer_in(
              std::min(terrain.finest_level, terrain.lattice.level_for(kEdgeSpacing)), kMaxLevel),
          request["i"].integer_in(-kReach, kReach), request["j"].integer_in(-kReach, kReach)};
}

}  // namespace

void add_inspect_routes(Routes& routes, Session& session, const MirrorSource& mirror) {
  const auto inspected = std::make_shared<Inspected>(session, mirror);
  routes.get("api/inspect/terrain", [inspected](const Request&) -> Response {
    return describe_terrain(*inspected->terrain());
  });
  routes.get("api/inspect/zones", [inspected](const Request&) -> Response {
    return {kPackedType, packed_zones(inspected->terrain()->description())};
  });
  routes.get("api/inspect/probe", [inspected](const Request& request) -> Response {
    return probe(*inspected->terrain(), inspected->source().get(), request["at"].point());
  });
  routes.get("api/inspect/profile", [inspected](const Request& request) -> Response {
    return profile(*inspected->terrain(), inspected->source().get(), request["from"].point(),
                   request["to"].point(), request["samples"].integer_in(2, kMaxProfileSamples));
  });
  routes.get("api/inspect/tile", [inspected](const Request& request) -> Response {
    const auto terrain = inspected->terrain();
    const PageKey key = tile_of(request, terrain->description());
    return {kPackedType, build_solid_tile(*terrain, key).bytes()};
  });
}

}  // namespace underfoot::tool
