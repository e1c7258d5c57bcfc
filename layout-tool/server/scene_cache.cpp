#include "layout-tool/server/scene_cache.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/readers/opendrive/opendrive_source.hpp"
#include "compiler/readers/raster/height_rules.hpp"
#include "compiler/readers/raster/open_raster.hpp"
#include "compiler/readers/raster/text_grids.hpp"
#include "compiler/readers/raster/thinning.hpp"
#include "layout-tool/server/stamps.hpp"

namespace underfoot::tool {
namespace {

constexpr double kSketchSeconds = 0.7;

/// Without what the sources do not depend on.
Layout bare(const Layout& layout) {
  Layout out = layout;
  out.zones = {};
  out.tolerance = out.min_spacing = out.hazard_spacing = std::nullopt;
  return out;
}

std::string key_of(const Layout& layout) {
  return layout_text(layout, "/");
}

/// Equal for two layouts that open as the same scene, as long as none of their files changes.
std::string scene_key(const Layout& layout, const Fence& fence) {
  return key_of(layout) + stamp_of(layout, fence);
}

/// The keys that opening any file may depend on.
Layout common_keys(const Layout& layout) {
  Layout out;
  out.crs = layout.crs;
  out.max_slope = layout.max_slope;
  out.clearance = layout.clearance;
  out.materials = layout.materials;
  return out;
}

/// Passes progress on, and files each message under the source that is being opened.
class Recorder : public Reporter {
 public:
  explicit Recorder(Reporter& outer) : outer_(outer) {}

  void note(const std::string& text) override { add({false, text}); }
  void warn(const std::string& text) override { add({true, text}); }
  void progress(std::string_view stage, uint64_t done, uint64_t total) override {
    outer_.progress(fmt::format("{}: {}", subject_, stage), done, total);
  }

  void begin(std::string subject) {
    subject_ = std::move(subject);
    messages.emplace_back();
    progress("opening", 0, 0);
  }

  std::vector<std::vector<Message>> messages;

 private:
  void add(Message message) {
    const std::lock_guard lock(mutex_);
    messages.back().push_back(std::move(message));
  }

  Reporter& outer_;
  std::mutex mutex_;
  std::string subject_;
};

}  // namespace

class SceneCache::Opener : public FencedOpener {
 public:
  Opener(SceneCache& cache, Reporter& reporter)
      : FencedOpener(cache.fence_), cache_(cache), recorder_(reporter) {}

  /// Gives the rasters of these sources from their thinned files.
  void thin(std::map<std::string, std::vector<RasterFile>> files) { thinned_ = std::move(files); }

  ShownScene open(const Layout& layout) {
    layout_ = &layout;
    result_.scene = open_scene(layout, recorder_, *this);
    result_.messages = std::move(recorder_.messages);
    result_.is_sketch = !thinned_.empty();
    std::erase_if(cache_.kept_, [this](const auto& entry) { return !used_.contains(entry.first); });
    return std::move(result_);
  }

  /// Unlike open(), it keeps the files that `layout` does not name.
  SourcePtr surfaces_of(const Layout& layout) {
    layout_ = &layout;
    return open_scene(layout, recorder_, *this).surfaces;
  }

  /// Stops once the last source is open, and keeps whatever else has been.
  SourceExtent extent_of_last(const Layout& layout) {
    layout_ = &layout;
    stops_after_last_ = true;
    try {
      open_scene(layout, recorder_, *this);
    } catch (const LastIsOpen&) {
      // Fitting it into the ground could fail where it lies now, and is not needed.
    }
    return result_.extents.back();
  }

  /// What opening `spec` depends on, but for the database's CRS.
  std::string source_key(SourceSpec spec, const Layout& layout) const {
    // Whether a raster has a level of its own decides whether its heights are converted.
    const std::string& kind = kind_of(spec).name;
    const bool own_level = spec.has_own_level() && (kind == "raster" || kind == "cloud");
    // A network refuses to be turned if it has a georeference, which a distant place overrides.
    const std::string placing = is_opendrive_file(spec.path)
                                    ? fmt::format("{} {}\n", is_placed_on_a_map(spec),
                                                  std::fmod(spec.placement().yaw_deg, 360) != 0)
                                    : "";
    spec.z_offset = own_level ? std::optional(0.0) : std::nullopt;
    spec.place.reset();
    spec.spacing = spec.side_slope = spec.max_fill = spec.smoothing = std::nullopt;
    // A mesh that is fitted is a road, which decides its material.
    const bool is_road = spec.combine && is_fitted(*spec.combine) && kind_of(spec).name == "mesh";
    if (spec.combine != Combine::tunnel && !is_road) spec.combine.reset();
    Layout own = common_keys(layout);
    own.sources = {spec};
    return key_of(own) + placing + stamp_of_input(spec.path, cache_.fence_);
  }

 private:
  struct LastIsOpen : std::exception {};

  OpenedSource open_source(const SourceSpec& spec, Opening& opening) override {
    recorder_.begin(name_of(spec));
    const std::string key = source_key(spec, *layout_);
    OpenedSource opened;
    if (const auto files = thinned_.find(key); files != thinned_.end()) {
      opened = open_height_files(files->second, spec, opening);
      recorder_.messages.back().clear();
    } else {
      std::string frame = fmt::format("{} {} {}", opening.crs.text(), opening.crs.vertical_datum(),
                                      opening.crs.has_provisional_heights());
      // The ids that a network gives to its frictions follow those of the sources before it.
      if (is_opendrive_file(spec.path)) {
        for (const Material& material : opening.materials) frame += " " + material.name;
      }
      const Kept& kept = keep(key + frame, [&](Kept& fresh) {
        fresh.source = FencedOpener::open_source(spec, opening);
        fresh.crs = opening.crs;
        fresh.materials = opening.materials;
      });
      opened = kept.source;
      opening.crs = kept.crs;
      if (is_opendrive_file(spec.path)) opening.materials = kept.materials;
    }
    result_.extents.push_back({opened.source->bounds(), opened.is_georeferenced, opened.is_cloud,
                               opened.lattice ? opened.lattice->base_spacing : 0});
    if (stops_after_last_ && result_.extents.size() == layout_->sources.size()) throw LastIsOpen();
    return opened;
  }

  std::shared_ptr<const LandCover> open_cover(const std::vector<LandCoverSpec>& layers,
                                              const Box& bounds, const Opening& opening) override {
    recorder_.begin("land cover");
    Layout own = common_keys(*layout_);
    own.landcover = layers;
    std::string key = key_of(own) + opening.crs.text();
    key += fmt::format("{} {} {} {} {}", bounds.xmin, bounds.ymin, bounds.xmax, bounds.ymax,
                       opening.bare_material);
    for (const LandCoverSpec& spec : own.landcover) key += stamp_of_input(spec.path, cache_.fence_);
    const auto open = [&](Kept& fresh) {
      fresh.cover = SceneOpener::open_cover(layers, bounds, opening);
    };
    return keep(key, open).cover;
  }

  template <class Open>
  const Kept& keep(const std::string& key, const Open& open) {
    used_.insert(key);
    if (const auto found = cache_.kept_.find(key); found != cache_.kept_.end()) {
      recorder_.messages.back() = found->second.messages;
      return found->second;
    }
    Kept fresh;
    open(fresh);
    fresh.messages = recorder_.messages.back();
    return cache_.kept_[key] = std::move(fresh);
  }

  SceneCache& cache_;
  std::map<std::string, std::vector<RasterFile>> thinned_;
  std::set<std::string> used_;
  Recorder recorder_;
  const Layout* layout_ = nullptr;  ///< The one being opened.
  bool stops_after_last_ = false;
  ShownScene result_;
};

std::unique_lock<std::timed_mutex> SceneCache::wait_for_turn(Reporter& reporter) {
  std::unique_lock lock(opening_, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(50))) {
    reporter.progress("Opening the sources", 0, 0);
  }
  return lock;
}

std::shared_ptr<const ShownScene> SceneCache::open(const Layout& layout, Reporter& reporter) {
  const Layout wanted = bare(layout);
  std::string key = scene_key(wanted, fence_);
  const auto turn = wait_for_turn(reporter);
  {
    const std::lock_guard lock(mutex_);
    if (shown_ && key == shown_key_) return shown_;
    if (std::exchange(kept_era_, era_) != era_) kept_.clear();
  }
  fence_.check(wanted);
  return show(Opener(*this, reporter).open(wanted), std::move(key), kept_era_);
}

SourcePtr SceneCache::surfaces_of(const Layout& layout, Reporter& reporter) {
  Layout wanted = bare(layout);
  const std::string key = scene_key(wanted, fence_);
  const auto turn = wait_for_turn(reporter);
  if (const std::lock_guard lock(mutex_); shown_ && key == shown_key_)
    return shown_->scene.surfaces;
  wanted.landcover.clear();
  fence_.check(wanted);
  return Opener(*this, reporter).surfaces_of(wanted);
}

SourceExtent SceneCache::extent_of_last(const Layout& layout, Reporter& reporter) {
  const auto turn = wait_for_turn(reporter);
  fence_.check(layout);
  return Opener(*this, reporter).extent_of_last(layout);
}

void SceneCache::sketch(const Layout& layout, Reporter& reporter) {
  const auto turn = wait_for_turn(reporter);
  {
    const std::lock_guard lock(mutex_);
    if (shown_) return;
    if (std::exchange(kept_era_, era_) != era_) kept_.clear();
  }
  Layout wanted = bare(layout);
  wanted.landcover.clear();
  fence_.check(wanted);
  Opener opener(*this, reporter);
  std::map<std::string, std::vector<RasterFile>> thinned;
  for (const SourceSpec& spec : wanted.sources) {
    if (kind_of(spec).name != "raster") continue;
    Reporter quiet;
    try {
      std::vector<RasterFile> files = describe_height_files(spec, quiet);
      if (thin_to_fit(files, kSketchSeconds)) thinned[opener.source_key(spec, wanted)] = files;
    } catch (const ScatteredPoints&) {
      continue;
    }
  }
  if (thinned.empty()) return;
  opener.thin(std::move(thinned));
  try {
    show(opener.open(wanted), "", kept_era_);
  } catch (const Error&) {
    // The few pixels that were read may all be voids. Any other fault will come up again.
    reporter.progress("Opening the sources", 0, 0);
  }
}

std::shared_ptr<const ShownScene> SceneCache::show(ShownScene scene, std::string key, int era) {
  const std::lock_guard lock(mutex_);
  scene.version = ++versions_;
  auto shown = std::make_shared<const ShownScene>(std::move(scene));
  if (era == era_) {
    shown_ = shown;
    shown_key_ = std::move(key);
  }
  return shown;
}

std::shared_ptr<const ShownScene> SceneCache::shown() const {
  const std::lock_guard lock(mutex_);
  return shown_;
}

void SceneCache::forget() {
  const std::lock_guard lock(mutex_);
  shown_.reset();
  ++era_;
}

}  // namespace underfoot::tool
