#include "layout-tool/server/run/run_routes.hpp"

#include <cmath>

#include "base/error.hpp"
#include "compiler/readback/loader_state.hpp"
#include "layout-tool/server/inspect/packing.hpp"
#include "layout-tool/server/inspect/view_grid.hpp"
#include "layout-tool/server/run/hazard_picture.hpp"
#include "layout-tool/server/run/river_stage.hpp"
#include "layout-tool/server/run/run.hpp"
#include "layout-tool/server/run/rut_picture.hpp"
#include "runtime/events/event_conversions.hpp"

namespace underfoot::tool {
namespace {

std::shared_ptr<const OpenTerrain> mirror_of(const Run& run) {
  auto terrain = run.attached()->mirror.terrain();
  if (!terrain) {
    throw Error(
        "the server has another database than this layout's; compile the layout that it "
        "serves, or serve this one");
  }
  return terrain;
}

Json catch_up(const Run& run, const Session& session) {
  const auto attachment = run.attached();
  const auto compiled = session.compiled();
  const bool same = compiled && compiled->content_hash == attachment->served.info().content_hash;
  attachment->mirror.catch_up(same ? std::optional(compiled->path) : std::nullopt);
  return attachment->mirror.describe();
}

/// A server that is dead or stalled cannot list its events, but its vehicles still feel them.
Json events_of(const Run& run, const Session& session) {
  const auto attachment = run.attached();
  const uf_health health = attachment->served.health();
  const bool answers =
      health.loader_alive != 0 && health.content_changed == 0 && !is_stalled(health);
  return answers ? catch_up(run, session) : attachment->mirror.describe();
}

/// Each page's bounds and spacing.
std::string packed_pages(const uf::Terrain& served) {
  std::vector<uf_page> pages(served.health().slots);
  size_t count = 0;
  uf::check(uf_resident_pages(served.get(), pages.data(), pages.size(), &count));
  pages.resize(std::min(count, pages.size()));
  return packed(pages);
}

double highest_along(const OpenTerrain& terrain, const std::vector<Point>& line) {
  constexpr int kSteps = 256;
  uf::Cursor cursor = terrain.cursor();
  double highest = -INFINITY;
  for (size_t k = 1; k < line.size(); ++k) {
    for (int step = 0; step <= kSteps; ++step) {
      const double t = 1.0 * step / kSteps;
      const uf_sample ground = cursor.query(std::lerp(line[k - 1].x, line[k].x, t),
                                            std::lerp(line[k - 1].y, line[k].y, t));
      highest = std::max(highest, ground.z);
    }
  }
  return highest;
}

/// `above` gives a flood's level, or a barrier's crest, from the highest ground that it is put on.
void apply(const Run& run, const Request& request) {
  Event event = read_event(request.arguments);
  // The server would refuse this too, but only after highest_along() had sampled all of the line.
  if (event.line.size() > kMaxLinePoints) {
    request["line"].fail("has more than " + std::to_string(kMaxLinePoints) + " points; use fewer");
  }
  if (const Setting* above = request.arguments.find("above")) {
    if (event.kind == EventKind::barrier) {
      event.crest = highest_along(*mirror_of(run), event.line) + above->number();
    } else {
      const Point at = request["at"].point();
      event.level = mirror_of(run)->cursor().query(at.x, at.y).z + above->number();
    }
  }
  run.attached()->served.apply(c_view_of(event));
}

void set_stage(const Run& run, double stage) {
  const auto attachment = run.attached();
  for (const Event& event : events_for_stage(attachment->mirror.floods(), stage)) {
    attachment->served.apply(c_view_of(event));
  }
}

/// All but the speed and the number of vehicles.
DriveChoice way_of(const Session& session, const Request& request) {
  const Point from = request["from"].point(), to = request["to"].point();
  DriveChoice way{uf::sized<uf_route_request>(), nullptr};
  way.route.from[0] = from.x, way.route.from[1] = from.y;
  way.route.to[0] = to.x, way.route.to[1] = to.y;
  if (const Setting* vehicle = request.arguments.find("vehicle")) {
    way.vehicle = std::make_shared<const VehicleFile>(session, vehicle->text());
  } else {
    way.route.max_slope_deg = request["max_slope"].positive();
    way.route.ford = request["ford"].number();
  }
  return way;
}

uf::Route find_route(const Run& run, const DriveChoice& way) {
  uf_route_request request = way.route;
  const uf_vehicle vehicle = way.vehicle ? way.vehicle->load() : uf_vehicle{};
  if (way.vehicle) request.vehicle = &vehicle;
  return mirror_of(run)->handle().route(request);
}

/// What the events have made of each surface at a point, lowest first.
Json surfaces_at(const OpenTerrain& terrain, Point p) {
  uf::Cursor cursor = terrain.cursor();
  Layers layers;
  layers.read(cursor, p);
  Json surfaces = Json::array();
  for (size_t k = 0; k < layers.count; ++k) {
    const uf_sample& sample = layers[k];
    surfaces.push(Json::object({{"z", sample.z},
                                {"water_depth", sample.water_depth},
                                {"friction", sample.friction},
                                {"burned", (sample.overlay & UF_BURNED) != 0},
                                {"patched", (sample.overlay & UF_PATCHED) != 0},
                                {"deformed", (sample.overlay & UF_DEFORMED) != 0}}));
  }
  return surfaces;
}

Json describe_route(const uf_route& route) {
  return Json::object({{"length", route.length},
                       {"time", route.time},
                       {"x", Json::array_of(std::span(route.x, route.points))},
                       {"y", Json::array_of(std::span(route.y, route.points))},
                       {"z", Json::array_of(std::span(route.z, route.points))}});
}

/// Gives the library's refusals to the page as the tool's own.
template <class Answer>
auto handler(const std::shared_ptr<Run>& run, Answer answer) {
  return [run, answer](const Request& request) -> Response {
    try {
      return answer(*run, request);
    } catch (const uf::Error& error) {
      throw Error(static_cast<Fault>(error.code()), error.what());
    }
  };
}

}  // namespace

MirrorSource add_run_routes(Routes& routes, Session& session,
                            const std::filesystem::path& program) {
  const auto shared = std::make_shared<Run>(program);
  const auto get = [&](const char* path, auto answer) {
    routes.get(path, handler(shared, answer));
  };
  const auto post = [&](const char* path, auto change) {
    routes.post(path, handler(shared, [change](Run& run, const Request& request) {
                  change(run, request);
                  return Json();
                }));
  };
  // The answer has the change, so the page never shows an earlier state after it.
  const auto post_events = [&](const char* path, auto change) {
    routes.post(path, handler(shared, [change, &session](Run& run, const Request& request) {
                  catch_up(run, session);
                  change(run, request);
                  return catch_up(run, session);
                }));
  };

  post("api/run/attach", [](Run& run, const Request& r) { run.attach(r["name"].text()); });
  post("api/run/serve", [&session](Run& run, const Request& r) {
    const auto compiled = session.compiled();
    if (!compiled) throw Error("the layout has not been compiled; compile it first");
    run.serve({compiled->path, r["name"].text(), r["memory"].text(), r["soil"].number() != 0});
  });
  post("api/run/start-again", [](Run& run, const Request&) { run.start_again(); });
  post("api/run/leave", [](Run& run, const Request&) { run.leave(); });
  post_events("api/run/event", [](Run& run, const Request& r) { apply(run, r); });
  post_events("api/run/stage",
              [](Run& run, const Request& r) { set_stage(run, r["stage"].number()); });
  post("api/run/reset-ruts", [](Run& run, const Request&) { run.attached()->served.reset_ruts(); });
  post("api/run/drive", [&session](Run& run, const Request& r) {
    DriveChoice choice = way_of(session, r);
    choice.speed = r["speed"].positive();
    choice.vehicles = r["vehicles"].integer_in(1, 256);
    run.drive(choice);
  });
  post("api/run/stop-driving", [](Run& run, const Request&) { run.stop_driving(); });

  get("api/run/state", [](Run& run, const Request&) { return run.state(); });
  get("api/run/events", [&session](Run& run, const Request&) { return events_of(run, session); });
  get("api/run/route", [&session](Run& run, const Request& r) {
    return describe_route(*find_route(run, way_of(session, r)));
  });
  get("api/run/progress", [](Run& run, const Request&) {
    return Response{"application/json", run.drive_progress()};
  });
  get("api/run/surfaces",
      [](Run& run, const Request& r) { return surfaces_at(*mirror_of(run), r["at"].point()); });
  get("api/run/ruts", [](Run& run, const Request& r) {
    return Response{kPackedType, rut_picture(run.attached()->served, view_grid_of(r))};
  });
  get("api/run/pages", [](Run& run, const Request&) {
    return Response{kPackedType, packed_pages(run.attached()->served)};
  });
  get("api/run/hazards", [](Run& run, const Request& r) {
    return Response{kPackedType, hazard_picture(*mirror_of(run), view_grid_of(r))};
  });
  return [shared]() -> std::shared_ptr<const OpenTerrain> {
    const auto attachment = shared->attachment();
    return attachment ? attachment->mirror.terrain() : nullptr;
  };
}

}  // namespace underfoot::tool
