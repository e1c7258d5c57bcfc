#include "compiler/readers/cloud/open_cloud.hpp"

#include <fmt/core.h>

#include <set>

#include "base/error.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/readers/byte_lists.hpp"
#include "compiler/readers/cloud/cloud_files.hpp"
#include "compiler/readers/cloud/cloud_source.hpp"
#include "compiler/readers/cloud/density.hpp"
#include "compiler/readers/cloud/filtered_store.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/readers/raster/open_raster.hpp"

namespace underfoot {
namespace cloud {
namespace {

/// The default `max_edge`: this many metres or pitches, whichever is more.
constexpr double kUsualMaxEdge = 50, kMaxEdgePitches = 12;
/// Tiles are read until one has ground, or until they have this many points that a filter could
/// take for ground. So a lake in the middle of a survey decides nothing.
constexpr uint64_t kPointsToDecide = 1'000'000;
/// In metres. Points further apart than this show no buildings or trees for the filter to find.
constexpr double kWidestFilteredPitch = 4;
/// Zones follow the tiles in squares of this many posts.
constexpr double kPostsInSquare = 512;
constexpr int64_t kMostSquares = 1 << 22;
/// The spacing leaves at least this many cells along the cloud.
constexpr double kFewestCells = 64;

/// What the tiles near the middle of a cloud show of the whole.
struct Survey {
  bool has_ground = false;
  double pitch = 1;
  std::vector<Extent> points;  ///< The header stands for a tile that has not been read.
};

/// Refuses tiles that are not classified as the first ones were.
class ClassCheck {
 public:
  ClassCheck(std::string name, Steps steps)
      : name_(std::move(name)), wide_(steps.count(kUsualMaxEdge)) {}

  /// Thread-safe.
  void add(const CloudFile& file, SeenClasses seen) {
    // A small tile of a classified survey may show nothing but a roof.
    const SpotBox& box = file.claimed;
    const bool is_bare = !seen.has_any && std::min(box.x1 - box.x0, box.y1 - box.y0) > wide_;
    const std::lock_guard lock(mutex_);
    others_ += seen.others;
    if (seen.has_ground) with_ground_ = file.header.path.filename().string();
    if (is_bare) without_ground_ = file.header.path.filename().string();
    has_ground_ |= seen.has_ground, needs_filter_ |= is_bare;
    if (!has_ground_ || !needs_filter_) return;
    throw Error(
        fmt::format("{}: {} has ground classes, but {} has none; set ground (--ground) to "
                    "\"filter\" for all the "
                    "tiles, or to \"classes\" to use only the classified ones",
                    name_, with_ground_, without_ground_));
  }

  // These are for the thread that opens the cloud.
  bool has_ground() const { return has_ground_; }
  uint64_t others() const { return others_; }
  void expect(bool has_ground) { (has_ground ? has_ground_ : needs_filter_) = true; }

 private:
  std::string name_;
  int64_t wide_;
  std::mutex mutex_;
  std::string with_ground_ = "a tile near the middle", without_ground_ = with_ground_;
  bool has_ground_ = false, needs_filter_ = false;
  uint64_t others_ = 0;
};

class CloudOpener {
 public:
  CloudOpener(const SourceSpec& spec, Opening& opening)
      : spec_(spec),
        opening_(opening),
        name_(spec.path.string()),
        files_(std::make_shared<CloudFiles>(spec, opening)),
        steps_(files_->steps()),
        check_(std::make_shared<ClassCheck>(name_, steps_)) {
    std::vector<SpotBox> tiles;
    for (const CloudFile& file : files_->all()) {
      tiles.push_back(file.reach);
      claimed_ = claimed_.joined(file.claimed);
    }
    const auto read = [files = files_, check = spec.ground ? nullptr : check_](
                          size_t tile, const PointSink& sink) {
      const CloudFile& file = files->all()[tile];
      const SeenClasses seen = files->read(file, sink);
      if (check) check->add(file, seen);
    };
    store_ = std::make_shared<PointStore>(tiles, read, name_);
  }

  OpenedSource open() {
    CloudShape shape;
    SurfaceRules& rules = shape.rules;
    // The very middle is often a corner of four tiles. A window has no say, because it must not
    // change the surface.
    shape.first_read = {claimed_.x0 + (claimed_.x1 - claimed_.x0) / 97 * 43,
                        claimed_.y0 + (claimed_.y1 - claimed_.y0) / 97 * 43};
    const Survey survey = survey_once(shape.first_read);
    check_->expect(survey.has_ground);
    rules.steps = steps_;
    rules.pitch = survey.pitch;
    rules.max_edge = spec_.max_edge.value_or(
        std::clamp(kMaxEdgePitches * rules.pitch, kUsualMaxEdge, kLargestMaxEdge));
    rules.clearance = spec_.clearance.value_or(opening_.settings.clearance);
    const std::string way = survey.has_ground ? "classes" : choose_way(rules.pitch);
    if (way == "all") rules.ground |= kOther;

    const Kinds used = way == "classes" ? rules.ground | kDeck : kAnyKind;
    std::vector<SpotBox> boxes;
    for (const Extent& extent : survey.points) {
      if ((extent.kinds & used) != 0) boxes.push_back(extent.box);
    }
    if (boxes.empty()) refuse_no_ground(way);
    const double side = std::max(steps_.metres(claimed_.longer_side()), 1.0);
    shape.spacing = std::min(rules.pitch, std::ldexp(1.0, std::ilogb(side / kFewestCells)));
    // No part of a triangle is further from its nearest corner than 0.58 of its longest side.
    shape.area = joined_in_rows(squares_over(boxes, steps_.count(0.6 * rules.max_edge),
                                             steps_.count(kPostsInSquare * rules.pitch)));
    settle_bounds(boxes, shape);
    settle_materials(shape);

    const bool has_read_all = read_tiles_ == files_->all().size();
    if (way == "filter") {
      store_ = filtered_store(store_, steps_,
                              squares_over(boxes, 0, filter_side(steps_, rules.pitch)), name_);
    }
    if (has_read_all) check_has_surface(shape, way);
    const double unit = std::max(1.0, shape.spacing);
    const Lattice lattice{
        {std::floor(shape.bounds.xmin / unit) * unit, std::floor(shape.bounds.ymin / unit) * unit},
        shape.spacing};
    return {make_cloud_source(store_, std::move(shape)), lattice, {}, true, true};
  }

 private:
  bool finds_ground_class(Spot near) {
    store_->tiles().search(
        near,
        [&](const Extent&) { return !check_->has_ground() && check_->others() < kPointsToDecide; },
        [&](size_t tile) { store_->chunks_of(tile); });
    check_->expect(check_->has_ground());
    return check_->has_ground();
  }

  Survey make_survey(Spot near) {
    Survey survey{
        !spec_.ground && finds_ground_class(near), measure_pitch(*store_, steps_, near), {}};
    for (size_t tile = 0; tile < files_->all().size(); ++tile) {
      if (!store_->has_read(tile)) {
        survey.points.push_back({files_->all()[tile].claimed, kAnyKind});
        continue;
      }
      ++read_tiles_;
      for (const Extent& chunk : store_->chunks_of(tile)) survey.points.push_back(chunk);
    }
    return survey;
  }

  /// A shard takes it from the plan, and so reads no tile here.
  Survey survey_once(Spot near) {
    Findings* const findings = opening_.findings.get();
    if (findings == nullptr) return make_survey(near);
    const uint32_t topic = findings->next_topic();
    if (findings->is_complete()) {
      const std::vector<uint8_t> bytes = findings->recall(topic, 0);
      ByteReader in(bytes);
      return {in.get<uint8_t>() != 0, in.get<double>(), get_list<Extent>(in)};
    }
    Survey survey = make_survey(near);
    ByteWriter out;
    out.put(static_cast<uint8_t>(survey.has_ground));
    out.put(survey.pitch);
    put_list(survey.points, out);
    findings->keep(topic, 0, out.take());
    return survey;
  }

  /// The value of `ground`, for a cloud that has no ground class or whose way the user has chosen.
  std::string choose_way(double pitch) const {
    if (spec_.ground) return *spec_.ground;
    const bool is_sparse = pitch > kWidestFilteredPitch;
    opening_.reporter.note(fmt::format(
        "{}: {}, {}", name_,
        files_->all().front().is_text ? "is text, of which only x, y and z are read"
                                      : "has no ground class",
        is_sparse ? "and its points are too far apart for the ground filter, so all are ground"
                  : "so its ground is found with a filter (SMRF); set ground = \"all\" (--ground) "
                    "if every point is on the ground"));
    return is_sparse ? "all" : "filter";
  }

  /// The squares that come within `margin` of the boxes, row by row.
  std::vector<SpotBox> squares_over(const std::vector<SpotBox>& boxes, int64_t margin,
                                    int64_t side) const {
    std::set<std::pair<int64_t, int64_t>> corners;
    for (const SpotBox& own : boxes) {
      const SpotBox box = own.grown(margin), first = square_at({box.x0, box.y0}, side);
      const int64_t columns = (box.x1 - first.x0) / side + 1, rows = (box.y1 - first.y0) / side + 1;
      if (columns * rows + std::ssize(corners) > kMostSquares) {
        throw Error(fmt::format(
            "{}: its headers claim {:.0f} x {:.0f} m, which is too much for points so close "
            "together; check for a tile with stray points or another CRS, or compile it in parts",
            name_, steps_.box(claimed_).width(), steps_.box(claimed_).height()));
      }
      for (int64_t y = first.y0; y <= box.y1; y += side) {
        for (int64_t x = first.x0; x <= box.x1; x += side) corners.emplace(y, x);
      }
    }
    std::vector<SpotBox> squares;
    squares.reserve(corners.size());
    for (const auto& [y, x] : corners) squares.push_back(square_at({x, y}, side));
    return squares;
  }

  static std::vector<SpotBox> joined_in_rows(const std::vector<SpotBox>& squares) {
    std::vector<SpotBox> rows;
    for (const SpotBox& square : squares) {
      if (!rows.empty() && rows.back().y0 == square.y0 && rows.back().x1 + 1 == square.x0) {
        rows.back().x1 = square.x1;
      } else {
        rows.push_back(square);
      }
    }
    return rows;
  }

  /// The headers' bounds are the same for any tiling. They are cut down where stray points of
  /// another class have stretched them, and widened to whole cells.
  void settle_bounds(const std::vector<SpotBox>& boxes, CloudShape& shape) const {
    const Box box = steps_.box(
        claimed_.clipped(BoxTree(shape.area).box()).joined(BoxTree(boxes).box()).grown(2));
    const double cell = shape.spacing;
    shape.bounds = {std::floor(box.xmin / cell) * cell, std::floor(box.ymin / cell) * cell,
                    std::ceil(box.xmax / cell) * cell, std::ceil(box.ymax / cell) * cell};
    if (!spec_.bounds) return;
    if (!overlap(*spec_.bounds, shape.bounds) ||
        !BoxTree(shape.area).touches(steps_.spots(*spec_.bounds).grown(-1))) {
      throw Error(
          fmt::format("{}: its `bounds` hold none of its points, which span [{:.2f}, {:.2f}, "
                      "{:.2f}, {:.2f}] in "
                      "the terrain's coordinates",
                      name_, box.xmin, box.ymin, box.xmax, box.ymax));
    }
    shape.bounds = overlap_of(*spec_.bounds, shape.bounds);
  }

  void settle_materials(CloudShape& shape) const {
    const auto id_of = [&](const std::string& material) {
      return find_material(opening_.materials, material, spec_.where);
    };
    if (spec_.material) shape.ground_material = id_of(*spec_.material);
    shape.water_material = id_of("water");
    // Land cover would give a deck the material of the river under it.
    shape.deck_material = id_of(spec_.material.value_or("asphalt"));
  }

  [[noreturn]] void refuse_no_ground(const std::string& way) const {
    throw Error(name_ + (way == "classes"
                             ? ": has no point of a ground class; set ground (--ground) to "
                               "\"filter\", or to \"all\" if every point is on the ground"
                             : ": has no points but noise and those that are left out; check the "
                               "file and z_limits"));
  }

  void check_has_surface(const CloudShape& shape, const std::string& way) const {
    if (!PointFinder(*store_).nearest(shape.first_read, shape.rules.ground)) refuse_no_ground(way);
    std::vector<Facet> facets;
    const SpotBox box = steps_.spots(shape.bounds);
    Blocks(store_, shape.rules, shape.area)
        .for_each(box, shape.first_read, [&](const Block& block) {
          if (block.ground) block.ground->add_facets(box, facets);
          return facets.empty();
        });
    if (!facets.empty()) return;
    throw Error(fmt::format(
        "{}: has no three ground points{} that make a triangle with sides of up to {:g} m; check "
        "its units and `ground`, or raise max_edge (--max-edge)",
        name_, spec_.bounds ? " at its `bounds`" : "", shape.rules.max_edge));
  }

  const SourceSpec& spec_;
  Opening& opening_;
  std::string name_;
  std::shared_ptr<const CloudFiles> files_;
  Steps steps_;
  std::shared_ptr<ClassCheck> check_;
  std::shared_ptr<const PointStore> store_;
  SpotBox claimed_;
  size_t read_tiles_ = 0;
};

}  // namespace
}  // namespace cloud

std::vector<SourceKey> cloud_keys() {
  std::vector<SourceKey> keys = raster_keys();
  const std::set<std::string> shared{"crs", "units", "z_units", "z_limits", "nodata"};
  std::erase_if(keys, [&](const SourceKey& key) { return !shared.contains(key.name); });
  keys.push_back({"ground", [](const Setting& value, SourceSpec& spec) {
                    const std::vector<std::string> ways{"classes", "filter", "all"};
                    spec.ground = ways[value.choice(ways)];
                  }});
  keys.push_back({"max_edge", [](const Setting& value, SourceSpec& spec) {
                    spec.max_edge = value.number_in(0.01, cloud::kLargestMaxEdge);
                  }});
  keys.push_back(
      {"bounds", [](const Setting& value, SourceSpec& spec) { spec.bounds = read_bounds(value); }});
  return keys;
}

OpenedSource open_cloud(const SourceSpec& spec, Opening& opening) {
  if (spec.band.value_or(1) != 1 || spec.size || spec.z_range || spec.pixels || spec.byte_order ||
      spec.encoding) {
    throw Error(spec.path.string() +
                ": is a cloud of points, and no grid; leave out band, size, z_range, pixels, "
                "byte_order and encoding");
  }
  return cloud::CloudOpener(spec, opening).open();
}

}  // namespace underfoot
