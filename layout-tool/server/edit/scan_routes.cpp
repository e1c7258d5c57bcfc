#include <algorithm>
#include <climits>
#include <mutex>

#include "base/error.hpp"
#include "compiler/geo/snapping.hpp"
#include "compiler/plan/zoning.hpp"
#include "compiler/recommendation.hpp"
#include "format/zone_index.hpp"
#include "layout-tool/server/edit/edit_routes.hpp"
#include "layout-tool/server/edit/heat_tile.hpp"
#include "layout-tool/server/edit/map_tile.hpp"

namespace underfoot::tool {
namespace {

constexpr size_t kMostSteps = 500;

/// A scene with the zones that it would be compiled to. They are cut only once a heat map asks.
class Plan {
 public:
  Plan(std::shared_ptr<const Scene> scene, std::vector<ZoneRequest> automatic)
      : scene_(std::move(scene)), automatic_(std::move(automatic)) {}

  const Scene& scene() const { return *scene_; }

  std::vector<float> heat(const RasterGrid& tile) const {
    if (const std::lock_guard lock(cutting_); index_.empty()) {
      terrain_ = plan_terrain(*scene_, automatic_);
      index_ = build_zone_index(terrain_.zones);
    }
    return heat_tile(*scene_, tile, [this](Point p) { return level_at(p); });
  }

 private:
  int level_at(Point p) const {
    const CellRect cell = cells_over(terrain_.lattice, terrain_.finest_level, {p.x, p.y, p.x, p.y});
    return terrain_.zones[find_zone(index_.data(), cell.x0, cell.y0)].level;
  }

  std::shared_ptr<const Scene> scene_;
  std::vector<ZoneRequest> automatic_;
  mutable std::mutex cutting_;
  mutable TerrainDescription terrain_;
  mutable std::vector<ZoneNode> index_;
};

Json forecast_json(const Forecast& forecast) {
  return Json::object({{"zones", forecast.zones},
                       {"pages", forecast.pages},
                       {"posts", forecast.posts},
                       {"bytes", forecast.bytes}});
}

class Advisor {
 public:
  explicit Advisor(Session& session) : session_(session) {}

  Json estimate(Reporter& reporter) {
    const std::shared_ptr<const Scene> scene = session_.scene(reporter);
    warn_of_idle_zones(*scene, reporter);
    const std::vector<ZoneRequest>& automatic = automatic_for(scene, reporter);
    reporter.progress("Estimating", 0, 0);
    Json forecast = forecast_json(forecast_database(*scene, automatic));
    keep(laid_out_, std::make_shared<const Plan>(scene, automatic));
    return forecast;
  }

  /// As `underfoot scan` does.
  Json scan(double tolerance, Reporter& reporter) {
    const auto scene = std::make_shared<Scene>(*session_.scene(reporter));
    const std::shared_ptr<const ShownScene> shown = session_.scenes().shown();
    scene->layout.tolerance = tolerance;
    std::erase_if(scene->layout.zones,
                  [](const ZoneSpec& zone) { return zone.name == kScannedZoneName; });
    const Scan scan = scan_source(*scene, reporter);
    reporter.progress("Estimating", 0, 0);
    keep(advised_, std::make_shared<const Plan>(scene, scan.zones));
    Json zones = Json::array();
    for (const ZoneRequest& zone : scan.zones) {
      zones.push(Json::object({{"name", zone.name},
                               {"bounds", zone.box},
                               {"spacing", scene->lattice.spacing(zone.level)}}));
    }
    return Json::object(
        {{"tolerance", tolerance},
         {"version", shown ? shown->version : 0},
         {"zones", std::move(zones)},
         {"steps",
          rough_places_json(std::span(scan.rough).first(std::min(scan.rough.size(), kMostSteps)))},
         {"step_count", uint64_t{scan.rough.size()}},
         {"forecast", forecast_json(forecast_database(*scene, scan.zones))}});
  }

  /// `of` is "layout", "advice", or one spacing for all.
  std::vector<float> heat(const RasterGrid& tile, const Setting& of) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Plan> plan = of.content == "layout" ? laid_out_ : advised_;
    lock.unlock();
    if (!plan) throw Error("there is no scan or estimate yet");
    if (of.content == "layout" || of.content == "advice") return plan->heat(tile);
    const int level =
        std::clamp(plan->scene().lattice.level_for(of.number_in(1e-6, 1e7)), kMinLevel, kMaxLevel);
    return heat_tile(plan->scene(), tile, [level](Point) { return level; });
  }

 private:
  void keep(std::shared_ptr<const Plan>& place, std::shared_ptr<const Plan> plan) {
    const std::lock_guard lock(mutex_);
    place.swap(plan);
  }

  /// The layout's own zones win wherever they lie, so one scan without them serves every edit.
  const std::vector<ZoneRequest>& automatic_for(const std::shared_ptr<const Scene>& scene,
                                                Reporter& reporter) {
    const auto key = std::tuple(scene->surfaces, session_.scenes().shown(), scene->layout.tolerance,
                                scene->layout.min_spacing);
    if (key != automatic_key_) {
      Scene unzoned = *scene;
      unzoned.layout.zones.clear();
      ProgressOnly quiet(reporter);
      automatic_ = scan_source(unzoned, quiet).zones;
      automatic_key_ = key;
    }
    return automatic_;
  }

  struct ProgressOnly : Reporter {
    explicit ProgressOnly(Reporter& to) : outer(to) {}
    void progress(std::string_view stage, uint64_t done, uint64_t total) override {
      outer.progress(stage, done, total);
    }
    Reporter& outer;
  };

  Session& session_;
  std::mutex mutex_;
  std::shared_ptr<const Plan> laid_out_, advised_;
  // Only the one estimate that runs at a time uses these.
  std::tuple<SourcePtr, std::shared_ptr<const ShownScene>, std::optional<double>,
             std::optional<double>>
      automatic_key_;
  std::vector<ZoneRequest> automatic_;
};

}  // namespace

void add_scan_routes(Routes& routes, Session& session) {
  const auto advisor = std::make_shared<Advisor>(session);
  routes.post("api/estimate", [&session, advisor](const Request&) {
    return session.jobs().start(
        "estimate", [advisor](Reporter& reporter) { return advisor->estimate(reporter); });
  });
  routes.post("api/scan", [&session, advisor](const Request& request) {
    session.revision(request["revision"].integer_in(0, INT_MAX));
    const double tolerance = request["tolerance"].positive();
    return session.jobs().start("scan", [advisor, tolerance](Reporter& reporter) {
      return advisor->scan(tolerance, reporter);
    });
  });
  routes.get("api/heat", [advisor](const Request& request) {
    const std::vector<float> errors = advisor->heat(tile_of(request), request["of"]);
    return Response::of(std::span(errors));
  });
}

}  // namespace underfoot::tool
