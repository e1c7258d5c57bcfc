#include <fmt/core.h>

#include <cmath>
#include <mutex>

#include "base/error.hpp"
#include "compiler/generate/generated_files.hpp"
#include "layout-tool/server/inspect/inspect_routes.hpp"
#include "layout-tool/server/inspect/landscape_preview.hpp"
#include "layout-tool/server/inspect/packing.hpp"

namespace underfoot::tool {
namespace {

uint64_t whole_number(const Setting& setting) {
  const double value = setting.number_in(0, 0x1p53 - 1);  // The page rounds any more.
  if (value != std::floor(value)) setting.fail("must be a whole number");
  return static_cast<uint64_t>(value);
}

/// The keys are the options of `underfoot generate`. One that is left out has its default.
LandscapeOptions read_options(const Setting& given) {
  LandscapeOptions options;
  const auto read = [&](const char* key, auto& target) {
    if (const Setting* setting = given.find(key)) target = setting->number();
  };
  read("size", options.size);
  read("spacing", options.spacing);
  read("mountains", options.mountains);
  read("relief", options.relief);
  read("water", options.water);
  read("rivers", options.rivers);
  read("forest", options.forest);
  read("erodibility", options.erodibility);
  read("uplift", options.uplift);
  read("climate", options.climate);
  if (const Setting* seed = given.find("seed")) options.seed = whole_number(*seed);
  if (const Setting* drops = given.find("erode")) options.erode = whole_number(*drops);
  if (const Setting* mask = given.find("smoothing")) options.smoothing = mask->integer_in(1, 1024);
  return options;
}

/// The page drives the erosion, so nothing runs once it has paused or gone.
class Generator {
 public:
  Json begin(const LandscapeOptions& options) {
    resolved(options);
    const std::lock_guard lock(mutex_);
    preview_.reset();
    ++run_;
    return progress(*(preview_ = std::make_unique<LandscapePreview>(options)));
  }

  Json step(const Request& request) {
    const std::lock_guard lock(mutex_);
    LandscapePreview& preview = preview_of(request["run"].number());
    preview.step();
    return progress(preview);
  }

  std::string frame(const Request& request) {
    const std::lock_guard lock(mutex_);
    return preview_of(request["run"].number()).frame();
  }

  /// Writes into a new folder, and returns its layout's path from the session's folder.
  Json save(double run, const Session& session, Reporter& reporter) {
    const std::lock_guard lock(mutex_);
    const LandscapePreview& preview = preview_of(run);
    const std::optional<Landscape>& land = preview.finished();
    if (!land) throw Error("the erosion has not ended; let it run to the end, then save");
    std::string name = "landscape";
    for (int n = 2; exists(symlink_status(session.folder() / name)); ++n) {
      name = fmt::format("landscape-{}", n);
    }
    const std::filesystem::path layout =
        write_landscape(*land, preview.options(), session.inside(name), reporter);
    return Json::object({{"layout", (name / layout.filename()).string()}});
  }

 private:
  LandscapePreview& preview_of(double run) const {
    if (!preview_ || run != run_)
      throw Error("this landscape has been replaced; generate it again");
    return *preview_;
  }

  Json progress(const LandscapePreview& preview) const {
    return Json::object({{"run", run_},
                         {"size", preview.size()},
                         {"fallen", preview.erosion().fallen()},
                         {"drops", preview.erosion().total()},
                         {"finished", preview.finished().has_value()}});
  }

  std::mutex mutex_;
  int run_ = 0;
  std::unique_ptr<LandscapePreview> preview_;
};

}  // namespace

void add_generator_routes(Routes& routes, Session& session) {
  const auto generator = std::make_shared<Generator>();
  routes.post("api/generator/begin", [generator](const Request& request) -> Response {
    return generator->begin(read_options(request.arguments));
  });
  routes.post("api/generator/step",
              [generator](const Request& request) -> Response { return generator->step(request); });
  routes.get("api/generator/frame", [generator](const Request& request) -> Response {
    return {kPackedType, generator->frame(request)};
  });
  routes.post("api/generator/save", [generator, &session](const Request& request) -> Response {
    const double run = request["run"].number();
    return session.jobs().start("generate", [generator, &session, run](Reporter& reporter) {
      return generator->save(run, session, reporter);
    });
  });
}

}  // namespace underfoot::tool
