#include <fmt/core.h>

#include <array>
#include <cmath>
#include <mutex>
#include <set>

#include "base/error.hpp"
#include "compiler/readback/relief.hpp"
#include "layout-tool/server/edit/edit_routes.hpp"
#include "layout-tool/server/edit/map_tile.hpp"
#include "layout-tool/server/edit/river_map.hpp"

namespace underfoot::tool {
namespace {

constexpr int kSurveyPixels = 96;

std::shared_ptr<const ShownScene> shown_scene(Session& session) {
  std::shared_ptr<const ShownScene> shown = session.scenes().shown();
  if (!shown) throw Error("the sources are not open yet");
  return shown;
}

/// The range of heights, the slopes and the materials, from a sparse sample of each source.
/// That reads all of a point cloud, which may take long.
Json survey(const Scene& scene, Reporter& reporter) {
  double lowest = INFINITY, highest = -INFINITY, steep = 0;
  std::set<uint16_t> materials;
  const std::vector<const Source*> parts = scene.surfaces->parts();
  for (const Source* part : parts) {
    const Box box = part->bounds();
    const double spacing = std::max({box.width(), box.height(), 1e-3}) / kSurveyPixels;
    const RasterGrid grid{
        {box.xmin + spacing / 2, box.ymax - spacing / 2}, spacing, kSurveyPixels, kSurveyPixels};
    const TopSurface top = sample_top(scene, grid, [&](int columns) {
      reporter.progress(part->name() + ": sampling", columns, kSurveyPixels);
    });
    if (part == parts.front()) steep = steep_slope(grid, top.heights);
    for (size_t k = 0; k < grid.pixels(); ++k) {
      if (std::isnan(top.heights[k])) continue;
      lowest = std::min(lowest, top.base + top.heights[k]);
      highest = std::max(highest, top.base + top.heights[k]);
      materials.insert(top.materials[k]);
    }
  }
  if (materials.empty()) lowest = highest = 0;
  return Json::object({{"lowest", lowest},
                       {"highest", highest},
                       {"steep", steep},
                       {"materials", Json::array_of(materials)}});
}

Json messages_json(const std::vector<Message>& messages) {
  Json list = Json::array();
  for (const auto& [is_warning, text] : messages) {
    list.push(Json::object({{"kind", is_warning ? "warning" : "note"}, {"text", text}}));
  }
  return list;
}

Json extent_json(const SourceExtent& extent) {
  return Json::object({{"own_bounds", extent.own_bounds},
                       {"georeferenced", extent.is_georeferenced},
                       {"cloud", extent.is_cloud},
                       {"own_spacing", extent.own_spacing}});
}

Json scene_json(const ShownScene& shown, Reporter& reporter) {
  const Scene& scene = shown.scene;
  Json sources = Json::array(), materials = Json::array();
  const std::vector<const Source*> parts = scene.surfaces->parts();
  const std::vector<Joint> joints = scene.surfaces->joints();
  auto fitted = scene.fitted.begin();
  for (size_t k = 0; k < parts.size(); ++k) {
    const std::vector<Detail> details = parts[k]->details();
    Json source = extent_json(shown.extents[k]);
    source.set("spacing", details.empty() ? 0 : details.front().zone_spacing().value_or(0));
    source.set("messages", messages_json(shown.messages[k]));
    if (joints[k].fitting) {
      source.set("fitted", Json::object({{"cut", fitted->cut}, {"fill", fitted->fill}}));
      ++fitted;
    }
    sources.push(std::move(source));
  }
  for (size_t id = 0; id < scene.materials.size(); ++id) {
    const Colour colour = material_colour(static_cast<uint16_t>(id));
    materials.push(Json::object(
        {{"name", scene.materials[id].name},
         {"colour", fmt::format("#{:02x}{:02x}{:02x}", colour.r, colour.g, colour.b)}}));
  }
  return Json::object({{"version", shown.version},
                       {"sketch", shown.is_sketch},
                       {"bounds", scene.surfaces->bounds()},
                       {"crs", scene.crs},
                       {"origin", scene.lattice.origin},
                       {"spacing", scene.lattice.base_spacing},
                       {"survey", survey(scene, reporter)},
                       {"sources", std::move(sources)},
                       {"materials", std::move(materials)},
                       {"messages", messages_json(shown.messages.back())}});
}

MapStyle style_of(const Request& request) {
  return {request["lowest"].number(),         request["highest"].number(),
          request["steep"].number(),          request["hillshade"].number() != 0,
          request["materials"].number() != 0, request["interval"].number_in(0, 1e9),
          request["edges"].number() != 0,     request["grading"].number() != 0};
}

Point point_of(const Request& request) {
  return {request["x"].number_in(-1e10, 1e10), request["y"].number_in(-1e10, 1e10)};
}

/// The top surface at a point.
Json height_json(const Scene& scene, Point point) {
  const std::array at{point};
  Columns columns;
  scene.surfaces->sample(at, columns);
  const double rise = graded_rises(scene, at, columns).front();
  if (columns[0].empty()) return {};
  const Surface& top = columns[0].back();
  std::array material{top.material};
  if (top.material == kNoMaterial) scene.surfaces->land_cover().sample(at, material);
  return Json::object({{"z", top.z},
                       {"rise", rise},
                       {"material", scene.materials[material[0]].name},
                       {"levels", uint64_t{columns[0].size()}}});
}

void add_river_routes(Routes& routes, Session& session) {
  struct Shown {
    std::mutex mutex;
    std::shared_ptr<const RiverMap> rivers;
  };
  const auto shown = std::make_shared<Shown>();
  routes.post("api/rivers", [&session, shown](const Request&) {
    return session.jobs().start("rivers", [&session, shown](Reporter& reporter) {
      const std::shared_ptr<const Scene> scene = session.scene(reporter);
      const std::optional<Compiled> compiled = session.compiled();
      const auto rivers = scene->layout.rivers.empty() && compiled
                              ? std::make_shared<const RiverMap>(Database(compiled->path))
                              : std::make_shared<const RiverMap>(*scene, reporter);
      const std::lock_guard lock(shown->mutex);
      return (shown->rivers = rivers)->shapes();
    });
  });
  routes.get("api/river-cells", [shown](const Request& request) {
    std::unique_lock lock(shown->mutex);
    const std::shared_ptr<const RiverMap> rivers = shown->rivers;
    lock.unlock();
    if (!rivers) throw Error("the rivers have not been read");
    const std::vector<uint8_t> shares = rivers->cells(tile_of(request));
    return Response::of(std::span(shares));
  });
}

}  // namespace

void add_map_routes(Routes& routes, Session& session) {
  add_river_routes(routes, session);
  routes.post("api/sketch", [&session](const Request&) {
    return session.jobs().start("sources", [&session](Reporter& reporter) {
      session.scenes().sketch(session.layout(), reporter);
      const std::shared_ptr<const ShownScene> shown = session.scenes().shown();
      return shown && shown->is_sketch ? scene_json(*shown, reporter) : Json();
    });
  });
  routes.post("api/sources", [&session](const Request&) {
    return session.jobs().start("sources", [&session](Reporter& reporter) {
      return scene_json(*session.scenes().open(session.layout(), reporter), reporter);
    });
  });
  // These three take a layout that the user is still deciding on, and leave the revision as it is.
  routes.post("api/preview", [&session](const Request& request) {
    const Layout layout = session.layout_of(request["document"]);
    return session.jobs().start("sources", [&session, layout](Reporter& reporter) {
      return scene_json(*session.scenes().open(layout, reporter), reporter);
    });
  });
  routes.post("api/extent", [&session](const Request& request) {
    const Layout layout = session.layout_of(request["document"]);
    return session.jobs().start("extent", [&session, layout](Reporter& reporter) {
      return extent_json(session.scenes().extent_of_last(layout, reporter));
    });
  });
  routes.post("api/ground", [&session](const Request& request) {
    const Layout layout = session.layout_of(request["document"]);
    const std::array at{point_of(request)};
    return session.jobs().start("ground", [&session, layout, at](Reporter& reporter) {
      Columns columns;
      session.scenes().surfaces_of(layout, reporter)->sample(at, columns);
      return columns[0].empty() ? Json() : Json(columns[0].back().z);
    });
  });
  routes.get("api/map", [&session](const Request& request) {
    const Image image = draw_tile(shown_scene(session)->scene, tile_of(request), style_of(request));
    return Response::of(std::span(image.pixels));
  });
  routes.get("api/height", [&session](const Request& request) {
    return height_json(shown_scene(session)->scene, point_of(request));
  });
}

}  // namespace underfoot::tool
