// Puts a Pavement together. pavement.cpp answers from it.
#include <fmt/core.h>

#include "base/text/strings.hpp"
#include "compiler/readers/opendrive/pavement.hpp"
#include "compiler/readers/read_guard.hpp"
#include "format/convex.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. A wider hole in a junction is the middle of a roundabout or of a loop.
constexpr double kWidestHoleRadius = 10;

/// A carriageway shows over other lanes, and they over margins. Then a lane with a CRG shows over
/// one without, which Pavement::lay() adds, and one that keeps its heights over one that is
/// blended.
int rank_of(const Lane& lane, bool is_blended) {
  const int of_type = is_carriageway(lane)              ? kCarriagewayRank
                      : lower_case(lane.type) == "none" ? 4
                                                        : 8;
  return of_type + (is_blended ? 0 : 1);
}

Polygon rectangle_at(Point origin, Point ahead, const Box& box) {
  Polygon corners = outline_of(box);
  for (Point& corner : corners) corner = origin + turned_to(ahead, corner);
  return corners;
}

}  // namespace

Pavement::Pavement(Network network, double clearance, LaneMaterials& materials, Reporter& reporter)
    : network_(std::move(network)),
      clearance_(clearance),
      reliefs_(reporter),
      lanes_(
          network_.roads,
          [&](const Road& road) {
            std::vector<double> ends;
            for (const CrgRecord& record : road.crgs) {
              const Interval along = reliefs_.along_road(record);
              ends.insert(ends.end(), {along.low, along.high});
            }
            return ends;
          },
          network_.doubts),
      blends_(find_blends(network_, lanes_, std::min(clearance, kHighestBlend))),
      runs_of_span_(lanes_.spans().size()) {
  for (uint32_t k = 0; k < lanes_.runs().size(); ++k) {
    const Run& run = lanes_.runs()[k];
    runs_of_span_[run.span->id()].push_back(k);
    runs_of_junction_[run.span->road().junction].push_back(k);
    add_layers(run, materials);
    add_road_reliefs(k, materials);
  }
  for (const Blend& blend : blends_.all) add_holes(blend);
  for (const Junction& junction : network_.junctions) add_junction(junction, materials);
  for (const Object& object : network_.objects) add_object(object, materials);
  index_areas();
}

const Field* Pavement::ground_of(const Span& span, size_t band) {
  const Blend* blend = blends_.of_span[span.id()];
  if (blend == nullptr)
    return &patches_.try_emplace({span.id(), band, nullptr, nullptr, 0}, span, band, 0.0)
                .first->second;
  const Span* anchor = blend->is_layered() ? &span : nullptr;
  return blended_.find({blend, anchor}, *blend, anchor);
}

/// Null for a lane that lies flush with its road.
const Field* Pavement::patch_of(const Span& span, size_t band, const LanePart& part) {
  const Road& road = span.road();
  const bool is_level =
      part.lane().is_level && !(road.superelevation.empty() && road.profile.is_flat());
  if (is_level || (part.height != nullptr && part.height->inner != part.height->outer)) {
    return &patches_.try_emplace({span.id(), band, &part.lane(), part.height, 0}, span, band, part)
                .first->second;
  }
  const double raise = part.height != nullptr ? part.height->inner : 0;
  if (raise == 0) return nullptr;
  return &patches_.try_emplace({span.id(), band, nullptr, nullptr, raise}, span, band, raise)
              .first->second;
}

const Field* Pavement::unfolded(const Field* field, const Span& span) {
  const auto is_folded = [&](const Span* own) { return lanes_.folds().touch(own->box()); };
  // The members of a blend must still share their field.
  const Blend* blend = blends_.of_span[span.id()];
  const auto [known, is_new] = unfolded_.emplace(field, std::nullopt);
  if (is_new &&
      (blend != nullptr ? std::ranges::any_of(blend->members(), is_folded) : is_folded(&span)))
    known->second.emplace(lanes_.folds(), *field);
  return known->second ? &*known->second : field;
}

void Pavement::add_layers(const Run& run, LaneMaterials& materials) {
  const Span& span = *run.span;
  const bool is_blended = blends_.of_span[span.id()] != nullptr;
  std::vector<Layer>& layers = layers_.emplace_back();
  for (const LanePart& part : run.lanes) {
    const uint16_t material = materials.of_lane(part.lane(), (run.along.low + run.along.high) / 2,
                                                span.road(), network_.doubts);
    for (size_t band = 0; band <= run.ribs; ++band) {
      const Field *ground = ground_of(span, band), *own = patch_of(span, band, part);
      if (own != nullptr && is_blended) {
        own = raised_.find({own, nullptr}, [=, road = Patch(span, band, 0.0)](Point p) {
          return ground->height_at(p) + own->height_at(p) - road.height(p);
        });
      }
      ground = unfolded(ground, span);
      const Field* field = own != nullptr ? unfolded(own, span) : ground;
      layers.push_back(
          {field, field, ground, nullptr, &span, material, rank_of(part.lane(), is_blended)});
    }
  }
}

void Pavement::add_road_reliefs(uint32_t run, LaneMaterials& materials) {
  const Run& own = lanes_.runs()[run];
  const double s = (own.along.low + own.along.high) / 2;
  for (const CrgRecord& record : own.span->road().crgs) {
    const Interval along = reliefs_.along_road(record);
    if (s < along.low || s > along.high) continue;
    const Relief& relief = reliefs_.on_span(record, *own.span);
    Polygon outline = own.outline({relief.stations.ymin, relief.stations.ymax});
    if (outline.empty() || (!is_attached(record) && !relief.bounds.touches(box_around(outline))))
      continue;
    areas_.push_back({.outline = std::move(outline), .relief = &relief, .run = run});
    if (!record.is_friction) continue;
    for (const Layer& layer : layers_[run])
      materials.add_frictions(layer.material, relief.values, frictions_);
  }
}

/// The span's main lane, for where the span has none. Nothing, unless it is blended.
std::optional<Layer> Pavement::filler_for(const Span& span) const {
  if (blends_.of_span[span.id()] == nullptr) return std::nullopt;
  Layer layer =
      *std::ranges::max_element(layers_[runs_of_span_[span.id()].front()], {}, &Layer::rank);
  layer.field = layer.bare = layer.ground;
  layer.rank = 0;
  return layer;
}

void Pavement::add_holes(const Blend& blend) {
  const auto in_junction = [](const Span* span) { return !span->road().junction.empty(); };
  if (std::ranges::none_of(blend.members(), in_junction)) return;
  std::vector<Polygon> shapes;
  const auto add_shapes = [&](const Span& span) {
    for (const uint32_t run : runs_of_span_[span.id()])
      shapes.push_back(lanes_.runs()[run].outline());
  };
  for (const Span* span : blend.members()) add_shapes(*span);
  for (const Blend::Arm& arm : blend.arms()) add_shapes(*arm.span);

  std::vector<LaneMap::Hit> hits;
  // Among several levels, a hole counts only if one level runs all round it.
  const auto surrounds = [&](const Span* anchor, const Polygon& hole) {
    return std::ranges::all_of(hole, [&](Point p) {
      lanes_.find_hits(p, hits);
      const double z = BlendField(blend, anchor).height_at(p);
      return hits.empty() || std::ranges::any_of(hits, [&](const LaneMap::Hit& hit) {
               return std::abs(Patch(*lanes_.runs()[hit.run].span).height(p) - z) <
                      kHighestBlend / 2;
             });
    });
  };
  for (Polygon& hole : holes_among(shapes, kWidestHoleRadius)) {
    const Box box = box_around(hole);
    const auto found = std::ranges::find_if(blend.members(), [&](const Span* span) {
      return in_junction(span) && span->box().touches(box) &&
             (!blend.is_layered() || surrounds(span, hole));
    });
    if (found != blend.members().end())
      areas_.push_back({.outline = std::move(hole), .filler = filler_for(**found)});
  }
}

void Pavement::add_junction(const Junction& junction, LaneMaterials& materials) {
  if (junction.id.empty()) return;
  const std::vector<uint32_t>& runs = runs_of_junction_[junction.id];
  for (size_t k = 0; k < runs.size() && junction.boundary.size() > 2; ++k) {
    const Span& span = *lanes_.runs()[runs[k]].span;
    const std::optional<Layer> filler = filler_for(span);
    if (!filler || blends_.of_span[span.id()]->is_layered()) continue;
    areas_.push_back({.outline = junction.boundary, .filler = filler});
    break;
  }
  for (const CrgRecord& record : junction.crgs) {
    const Relief& relief = reliefs_.on_plane(record, junction.origin, junction.ahead, false);
    Box near = kNoBox;
    for (const uint32_t run : runs) near = near.joined(lanes_.runs()[run].span->box().grown(1));
    if (junction.boundary.size() > 2) near = near.joined(box_around(junction.boundary));
    if (runs.empty()) continue;
    if (relief.stations.xmin >= relief.stations.xmax) {
      network_.doubts.add(record.where, "a CRG has no data from sStart to sEnd; check its sOffset");
      continue;
    }
    Polygon outline = part_over(is_attached(record)
                                    ? rectangle_at(junction.origin, junction.ahead, relief.stations)
                                    : outline_of(relief.bounds.grown(1)),
                                near);
    if (outline.empty()) {
      network_.doubts.add(record.where, "a CRG lies clear of its junction; check its place");
      continue;
    }
    areas_.push_back({.outline = std::move(outline), .relief = &relief, .junction = &junction.id});
    for (size_t k = 0; k < runs.size() && record.is_friction; ++k) {
      for (const Layer& layer : layers_[runs[k]])
        materials.add_frictions(layer.material, relief.values, frictions_);
    }
  }
}

const Field* Pavement::between_corners(const Object& object, double Object::Corner::*value) {
  Polygon outline;
  std::vector<double> values;
  for (const Object::Corner& corner : object.outline)
    outline.push_back(corner.at), values.push_back(corner.*value);
  const bool is_even = std::ranges::count(values, values.front()) == std::ssize(values);
  return of_objects_.find({&(object.outline.front().*value), nullptr}, [=](Point p) {
    return is_even ? values.front() : interpolated(outline, values, p);
  });
}

void Pavement::add_object(const Object& object, LaneMaterials& materials) {
  Area area{.outline = {}, .object = &object};
  for (const Object::Corner& corner : object.outline) area.outline.push_back(corner.at);
  if (!object.junction.empty()) area.junction = &object.junction;
  area.object_ground = between_corners(object, &Object::Corner::ground);
  if (!object.crg) {
    area.island_raise = between_corners(object, &Object::Corner::raise);
    area.island_material = materials.of_island(object.fill);
    const Field* ground = area.object_ground;
    if (area.junction == nullptr) area.filler = Layer{ground, ground, ground};
    return areas_.push_back(std::move(area));
  }
  if (std::error_code ignored; !exists(ReadGuard::checked(object.crg->file), ignored)) {
    return network_.doubts.add(
        object.crg->where, fmt::format("{} does not exist, so its object is left out; supply it",
                                       object.crg->file.string()));
  }
  area.relief = &reliefs_.on_plane(*object.crg, object.centre, object.ahead, true);
  const double whole = area_of(area.outline);
  const Polygon data = rectangle_at(object.centre, object.ahead, area.relief->stations);
  for (size_t k = 0; k < data.size(); ++k) {
    area.outline = part_where(area.outline, [&](Point p) {
      return cross(data[(k + 1) % data.size()] - data[k], p - data[k]);
    });
  }
  if (area.outline.empty() || area_of(area.outline) < 0.6 * whole) {
    network_.doubts.add(object.crg->where,
                        "a CRG covers little of its object, whose centre is at u = v = 0; check "
                        "REFERENCE_LINE_START_U");
  }
  if (!area.outline.empty()) areas_.push_back(std::move(area));
}

void Pavement::fill(const std::vector<std::pair<Polygon, Layer>>& gaps) {
  for (auto [outline, layer] : gaps) {
    layer.rank = 0, layer.z = NAN;
    areas_.push_back({.outline = std::move(outline), .filler = layer});
  }
  index_areas();
}

void Pavement::index_areas() {
  for (Area& area : areas_) area.box = box_around(area.outline);
  area_index_ = HullIndex(
      areas_.size(), [&](uint32_t id) { return Hull::of(areas_[id].box); }, 2 * kTouch);
}

}  // namespace underfoot::opendrive
