#include "compiler/readers/cloud/cloud_source.hpp"

#include "compiler/geo/hull.hpp"
#include "format/kerb.hpp"
#include "format/page.hpp"

namespace underfoot::cloud {
namespace {

/// In pitches. Further from the rim than this, a field has the height of the nearest point.
constexpr double kRimReach = 256;

/// The point of a rim that is nearest to some spot.
struct RimPoint {
  Facet facet;
  Point offset;  ///< From the spot, in steps.
  double squared_distance, z;

  RimPoint(const Facet& own, Spot p) : facet(own) {
    const CloudPoint &from = facet.corners[0], &to = facet.corners[1];
    const Point a = Steps{1}.point({from.at.x - p.x, from.at.y - p.y}),
                b = Steps{1}.point({to.at.x - p.x, to.at.y - p.y});
    const Point way{b.x - a.x, b.y - a.y};
    const double share =
        std::clamp(-(a.x * way.x + a.y * way.y) / (way.x * way.x + way.y * way.y), 0.0, 1.0);
    offset = along(a, b, share);
    squared_distance = offset.x * offset.x + offset.y * offset.y;
    z = (from.z + share * (to.z - from.z)) * kHeightStep;
  }

  auto rank() const {
    return std::tuple(squared_distance, facet.corners[0].at, facet.corners[1].at);
  }
};

/// The ground, or the decks.
class TinField final : public Field {
 public:
  TinField(const Blocks& blocks, const PointStore& store, const SurfaceRules& rules,
           std::optional<Tin> Block::*tin, Kinds kinds)
      : blocks_(blocks), store_(store), rules_(rules), tin_(tin), kinds_(kinds) {}

  /// `block` holds `p`. The surface includes its rim, though rounding may have moved `p` off that.
  std::optional<Surface> surface_at(const Block& block, Spot p, uint16_t on_land,
                                    uint16_t on_water) const {
    const std::optional<Tin>& tin = block.*tin_;
    if (!tin) return std::nullopt;
    const auto surface_on = [&](const Facet& facet, double z) {
      const Point rise = facet.rise();
      Surface surface{z, static_cast<float>(rise.x / rules_.steps.step),
                      static_cast<float>(rise.y / rules_.steps.step),
                      facet.is_water() ? on_water : on_land};
      surface.field = this;
      return surface;
    };
    const Tin::Found found = tin->find(p);
    if (found.facet) return surface_on(*found.facet, found.facet->height_at(p));
    std::optional<RimPoint> rim;
    if (found.may_touch_rim) look_for_rim(block, p, 1, rim);
    return rim ? std::optional(surface_on(rim->facet, rim->z)) : std::nullopt;
  }

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    std::shared_ptr<const Block>& last = blocks_.last_of_thread();
    PointFinder finder(store_);
    for (size_t k = 0; k < points.size(); ++k) {
      const Spot p = rules_.steps.spot(points[k]);
      const std::optional<double> z = height_on(tin_, p, last);
      heights[k] = z ? *z : height_beyond(p, last, finder);
    }
  }

  bool is_triangulated() const override { return true; }

  void visit_creases(const Box& box, const CreaseVisitor& visit) const override {
    const SpotBox area = rules_.steps.spots(box).grown(1);
    std::vector<std::array<CloudPoint, 2>> edges;
    std::vector<Crease> creases;
    const auto in_metres = [&](const CloudPoint& p) {
      return Vec3{rules_.steps.metres(p.at.x), rules_.steps.metres(p.at.y), p.z * kHeightStep};
    };
    blocks_.for_each(area, {}, [&](const Block& block) {
      edges.clear();
      creases.clear();
      if (const std::optional<Tin>& tin = block.*tin_) tin->add_edges(area, edges);
      for (const auto& [from, to] : edges) creases.push_back({in_metres(from), in_metres(to)});
      visit(creases);
      return true;
    });
  }

  double nearest_height(Spot p, PointFinder& finder) const {
    return finder.nearest(p, kinds_).value_or(CloudPoint{}).z * kHeightStep;
  }

 private:
  std::optional<double> height_on(std::optional<Tin> Block::*of, Spot p,
                                  std::shared_ptr<const Block>& last) const {
    const std::optional<Tin>& tin = blocks_.at(p, last).*of;
    if (!tin) return std::nullopt;
    const Tin::Found found = tin->find(p);
    return found.facet ? std::optional(found.facet->height_at(p)) : std::nullopt;
  }

  /// Sets `best` if the block has a nearer rim within `reach` steps.
  void look_for_rim(const Block& block, Spot p, int64_t reach,
                    std::optional<RimPoint>& best) const {
    const std::optional<Tin>& tin = block.*tin_;
    if (!tin) return;
    const SpotBox around = SpotBox::of(p).grown(reach);
    const double most = squared_distance({reach, 0}, {});
    for (const auto& [facet, is_rim] : tin->borders()) {
      if (!is_rim || !facet.box().touches(around)) continue;
      const RimPoint next(facet, p);
      if (next.squared_distance <= most && (!best || next.rank() < best->rank())) best = next;
    }
  }

  /// The surface is mirrored through its rim, so that a slope goes on as it came.
  double height_beyond(Spot p, std::shared_ptr<const Block>& last, PointFinder& finder) const {
    std::optional<RimPoint> rim;
    for (double pitches = kRimReach / 64; !rim && pitches <= kRimReach; pitches *= 4) {
      const int64_t reach = rules_.steps.count(std::min(pitches * rules_.pitch, kLargestMaxEdge));
      blocks_.for_each(SpotBox::of(p).grown(reach), p, [&](const Block& block) {
        look_for_rim(block, p, reach, rim);
        return true;
      });
    }
    if (!rim) return nearest_height(p, finder);
    // Where a deck ends on the ground, the two share their posts, and so meet with no step.
    const auto& corners = rim->facet.corners;
    if (kinds_ == kDeck && corners[0].kind != kDeck && corners[1].kind != kDeck) {
      const std::optional<double> ground = height_on(&Block::ground, p, last);
      if (ground && std::abs(*ground - rim->z) <= kKerbHeight) return *ground;
    }
    const Spot mirrored{p.x + whole_steps(2 * rim->offset.x), p.y + whole_steps(2 * rim->offset.y)};
    double z = rim->z;
    if (const std::optional<double> inner = height_on(tin_, mirrored, last)) {
      z += z - *inner;
    } else if (const Point rise = rim->facet.rise();
               rise.x * rise.x + rise.y * rise.y <= rules_.steps.step * rules_.steps.step) {
      // At a sharp corner the facet's own slope serves, unless it is steep, as a sliver's often is.
      z -= rise.x * rim->offset.x + rise.y * rim->offset.y;
    }
    return std::clamp(z, -kMaxHeight, kMaxHeight);
  }

  const Blocks& blocks_;
  const PointStore& store_;
  const SurfaceRules& rules_;
  std::optional<Tin> Block::*tin_;
  Kinds kinds_;
};

class CloudSource final : public Source {
 public:
  CloudSource(std::shared_ptr<const PointStore> store, CloudShape shape)
      : store_(std::move(store)),
        shape_(std::move(shape)),
        steps_(shape_.rules.steps),
        blocks_(store_, shape_.rules, shape_.area),
        ground_(blocks_, *store_, shape_.rules, &Block::ground, shape_.rules.ground),
        deck_(blocks_, *store_, shape_.rules, &Block::deck, kDeck) {}

  Box bounds() const override { return shape_.bounds; }

  std::vector<Detail> details() const override {
    std::vector<Box> boxes;
    for (const SpotBox& spots : shape_.area) {
      const Box box = steps_.box({spots.x0, spots.y0, spots.x1 + 1, spots.y1 + 1});
      if (overlap(box, shape_.bounds)) boxes.push_back(overlap_of(box, shape_.bounds));
    }
    return details_in(boxes, Detail::Kind::cloud, shape_.spacing);
  }

  void sample(std::span<const Point> points, Columns& out) const override {
    std::shared_ptr<const Block>& last = blocks_.last_of_thread();
    out.clear();
    for (const Point p : points) {
      if (shape_.bounds.contains(p)) {
        const Spot at = steps_.spot(p);
        add_column(blocks_.at(at, last), at, out);
      }
      out.close_column();
    }
  }

  void add_break_lines(const Box& box, std::vector<BreakLine>& out) const override {
    if (!box.touches(shape_.bounds)) return;
    const Box area = overlap_of(box, shape_.bounds).grown(steps_.step);
    const auto first = std::ssize(out);
    blocks_.for_each(steps_.spots(area), {}, [&](const Block& block) {
      for (const BreakLine& line : block.lines) {
        if (clip_segment(line.from, line.to, area).empty()) continue;
        const Interval part = clip_segment(line.from, line.to, shape_.bounds);
        if (part.low == 0 && part.high == 1) {
          out.push_back(line);
        } else if (!part.empty()) {
          out.push_back({along(line.from, line.to, part.low), along(line.from, line.to, part.high),
                         line.is_rim});
        }
      }
      return true;
    });
    // A line may be in two blocks, and the order in a block follows that of the files.
    const auto key = [](const BreakLine& l) {
      return std::tie(l.from.x, l.from.y, l.to.x, l.to.y);
    };
    std::sort(out.begin() + first, out.end(), [&](const auto& a, const auto& b) {
      return std::tuple(key(a), b.is_rim) < std::tuple(key(b), a.is_rim);
    });
    out.erase(std::unique(out.begin() + first, out.end(),
                          [&](const auto& a, const auto& b) { return key(a) == key(b); }),
              out.end());
    add_sides_of(shape_.bounds, true, out);
  }

  // A large box gets its landmarks from a few blocks, so that no caller reads the whole cloud.
  void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const override {
    constexpr size_t kEnough = 1 << 17;
    if (limit == 0 || !box.touches(shape_.bounds)) return;
    const Box both = overlap_of(box, shape_.bounds);
    const SpotBox area = steps_.spots(both);
    std::vector<Spot> spots;
    blocks_.for_each(area, shape_.first_read, [&](const Block& block) {
      if (block.ground) block.ground->add_vertices(area, spots);
      if (block.deck) block.deck->add_vertices(area, spots);
      return spots.size() < std::max(limit, kEnough);
    });
    std::ranges::sort(spots);
    const size_t count = std::min(limit, spots.size());
    for (size_t k = 0; k < count; ++k)
      out.push_back(nearest_in(both, steps_.point(spots[k * spots.size() / count])));
  }

  std::optional<double> nearest_height(Point p) const override {
    PointFinder finder(*store_);
    return ground_.nearest_height(steps_.spot(p), finder);
  }

 private:
  void add_column(const Block& block, Spot p, Columns& out) const {
    const auto ground = ground_.surface_at(block, p, shape_.ground_material, shape_.water_material);
    auto deck = deck_.surface_at(block, p, shape_.deck_material, shape_.deck_material);
    if (!ground || !deck) {
      if (ground) out.add(*ground);
      if (deck) out.add(*deck);
    } else if (deck->z - ground->z > shape_.rules.clearance) {
      deck->flags = cell::kDeck;
      out.add(*ground);
      out.add(*deck);
    } else {
      out.add(deck->z - ground->z > -kBuriedDeck ? *deck : *ground);
    }
  }

  std::shared_ptr<const PointStore> store_;
  CloudShape shape_;
  Steps steps_;
  Blocks blocks_;
  TinField ground_, deck_;
};

}  // namespace

SourcePtr make_cloud_source(std::shared_ptr<const PointStore> store, CloudShape shape) {
  return std::make_shared<CloudSource>(std::move(store), std::move(shape));
}

}  // namespace underfoot::cloud
