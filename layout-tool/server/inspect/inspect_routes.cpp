#include "layout-tool/server/inspect/inspect_routes.hpp"

#include <cmath>
#include <mutex>

#include "base/error.hpp"
#include "compiler/scene.hpp"
#include "layout-tool/server/inspect/edges.hpp"
#include "layout-tool/server/inspect/mobility.hpp"
#include "layout-tool/server/inspect/packing.hpp"
#include "layout-tool/server/inspect/probes.hpp"
#include "layout-tool/server/inspect/solid_tile.hpp"
#include "layout-tool/server/inspect/view_grid.hpp"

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
    if (plain_->description().endless()) {
      throw Error(session_.name_of(compiled->path) + " is an endless world, and not this layout's");
    }
    return plain_;
  }

  /// The layout's sources as they are now. Null if they cannot be opened, which Edit reports.
  SourcePtr source() const {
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

/// How many steps there are, or -1 if there are too many edges; then both ends of each step, and
/// of each border. All are doubles.
std::string packed_edges(const std::optional<Edges>& edges) {
  if (!edges) return packed(std::vector<double>{-1});
  return packed(std::vector{static_cast<double>(edges->steps.size())}, edges->steps,
                edges->borders);
}

PageKey tile_of(const Request& request, const TerrainDescription& terrain) {
  constexpr int kReach = kMaxCellsFromOrigin / kPageCells + 1;
  return {request["level"].integer_in(finest_tile_level(terrain), kMaxLevel),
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
    const Point from = request["from"].point(), to = request["to"].point();
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    if (!(length >= 0.001 && length <= 1e7)) {
      throw Error("a profile is from 1 mm to 10,000 km long; move one of its ends");
    }
    return profile(*inspected->terrain(), inspected->source().get(), from, to,
                   request["samples"].integer_in(2, kMaxProfileSamples));
  });
  routes.get("api/inspect/edges", [inspected](const Request& request) -> Response {
    return {kPackedType, packed_edges(edges_in(*inspected->terrain(), bounds_of(request)))};
  });
  routes.get("api/inspect/vehicles",
             [](const Request&) -> Response { return Json::array_of(example_vehicles()); });
  routes.get("api/inspect/mobility-legend", [&session](const Request& request) -> Response {
    return mobility_legend(VehicleFile(session, request["vehicle"].text()).load());
  });
  routes.get("api/inspect/mobility", [inspected, &session](const Request& request) -> Response {
    const uf_vehicle vehicle = VehicleFile(session, request["vehicle"].text()).load();
    return {kPackedType, mobility_picture(*inspected->terrain(), vehicle, view_grid_of(request))};
  });
  routes.get("api/inspect/tile", [inspected](const Request& request) -> Response {
    const auto terrain = inspected->terrain();
    const PageKey key = tile_of(request, terrain->description());
    return {kPackedType, build_solid_tile(*terrain, key).bytes()};
  });
}

}  // namespace underfoot::tool
