#include "layout-tool/server/run/run_routes.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/error.hpp"
#include "layout-tool/server/inspect/packing.hpp"
#include "layout-tool/server/run/hazard_picture.hpp"
#include "layout-tool/server/run/run.hpp"
#include "runtime/events/event_conversions.hpp"

namespace underfoot::tool {
namespace {

Box box_of(const Setting& setting) {
  const std::vector<double> numbers = setting.numbers(4, 4, "[xmin, ymin, xmax, ymax]");
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

constexpr int kMaxPictureSide = 2048;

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
  return attachment->mirror.catch_up(same ? std::optional(compiled->path) : std::nullopt);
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

uf::Route find_route(const Run& run, const Request& request) {
  const Point from = request["from"].point(), to = request["to"].point();
  auto wanted = uf::sized<uf_route_request>();
  wanted.from[0] = from.x, wanted.from[1] = from.y;
  wanted.to[0] = to.x, wanted.to[1] = to.y;
  wanted.max_slope_deg = request["max_slope"].positive();
  wanted.ford = request["ford"].number();
  return mirror_of(run)->handle().route(wanted);
}

Json describe_route(const uf_route& route) {
  return Json::object({{"length", route.length},
                       {"x", Json::array_of(std::span(route.x, route.points))},
                       {"y", Json::array_of(std::span(route.y, route.points))},
                       {"z", Json::array_of(std::span(route.z, route.points))}});
}

std::string csv_of(const uf_route& route) {
  std::string text = "x,y,z\n";
  for (size_t k = 0; k < route.points; ++k) {
    text += fmt::format("{},{},{}\n", route.x[k], route.y[k], route.z[k]);
  }
  return text;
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
  // Each change is answered with the state after it.
  const auto post = [&](const char* path, auto change) {
    routes.post(path, handler(shared, [change](Run& run, const Request& request) {
                  change(run, request);
                  return run.state();
                }));
  };

  post("api/run/attach", [](Run& run, const Request& r) { run.attach(r["name"].text()); });
  post("api/run/serve", [&session](Run& run, const Request& r) {
    const auto compiled = session.compiled();
    if (!compiled) throw Error("the layout has not been compiled; compile it first");
    run.serve(compiled->path, r["name"].text(), r["memory"].text());
  });
  post("api/run/leave", [](Run& run, const Request&) { run.leave(); });
  post("api/run/event", [](Run& run, const Request& r) { apply(run, r); });
  post("api/run/drive", [](Run& run, const Request& r) {
    run.drive(csv_of(*find_route(run, r)), r["speed"].number_in(0, 1000),
              r["vehicles"].integer_in(1, 256));
  });
  post("api/run/stop-driving", [](Run& run, const Request&) { run.stop_driving(); });

  get("api/run/state", [](Run& run, const Request&) { return run.state(); });
  get("api/run/events", [&session](Run& run, const Request&) { return catch_up(run, session); });
  get("api/run/route",
      [](Run& run, const Request& r) { return describe_route(*find_route(run, r)); });
  get("api/run/pages", [](Run& run, const Request&) {
    return Response{kPackedType, packed_pages(run.attached()->served)};
  });
  get("api/run/hazards", [](Run& run, const Request& r) {
    return Response{kPackedType, hazard_picture(*mirror_of(run), box_of(r["bounds"]),
                                                r["columns"].integer_in(1, kMaxPictureSide),
                                                r["rows"].integer_in(1, kMaxPictureSide))};
  });
  return [shared]() -> std::shared_ptr<const OpenTerrain> {
    const auto attachment = shared->attachment();
    return attachment ? attachment->mirror.terrain() : nullptr;
  };
}

}  // namespace underfoot::tool
