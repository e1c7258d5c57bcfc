#include "compiler/readers/opendrive/pavement.hpp"

#include <set>

#include "format/provenance.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. An object lies on the surfaces that are this near to its own road's height.
constexpr double kObjectReach = 1.5;

bool is_in(const std::string* junction, const Layer& layer) {
  return junction != nullptr && layer.span != nullptr && layer.span->road().junction == *junction;
}

}  // namespace

Surface surface_of(const Layer& layer, Point p) {
  std::array<double, 3> z{};
  layer.field->sample_heights(std::array{p, p + Point{kSlopeReach, 0}, p + Point{0, kSlopeReach}},
                              z);
  return {.z = z[0],
          .dzdx = static_cast<float>((z[1] - z[0]) / kSlopeReach),
          .dzdy = static_cast<float>((z[2] - z[0]) / kSlopeReach),
          .material = layer.material,
          .field = layer.field};
}

const Field* Pavement::sum_of(const Field* a, const Field* b) const {
  return sums_.find({a, b}, [=](Point p) { return a->height_at(p) + b->height_at(p); });
}

void Pavement::lay(const Relief& relief, Point p, Layer& layer) const {
  const Field* values = relief.field_at(p);
  if (values == nullptr) return;
  layer.rank |= 2;
  if (relief.record.is_friction) {
    layer.friction = values;
    return;
  }
  // Of two records that overlap, the later holds.
  if (relief.record.mode != CrgRecord::Mode::attached) layer.bare = layer.ground = values;
  layer.field = layer.bare == values ? values : sum_of(layer.bare, values);
  layer.z = NAN;
}

bool Pavement::keep_those_that_show(Point p, std::vector<Layer>& column,
                                    Neighbourhood* around) const {
  // Surfaces that are this close, in metres, are taken to stay within each other's clearance.
  constexpr double kSameLevel = 0.05;
  bool may_change = false;
  const auto is_higher = [&](Layer& a, Layer& b, double by) {
    if (around != nullptr) return is_above(surface_of(a, p), surface_of(b, p), by, around);
    return a.height_at(p) - b.height_at(p) > by;
  };
  const auto hides = [&](Layer& shown, Layer& other) {
    if (shown.field == other.field) return true;
    may_change |=
        around == nullptr && std::abs(shown.height_at(p) - other.height_at(p)) > kSameLevel;
    return !is_higher(shown, other, clearance_) && !is_higher(other, shown, clearance_);
  };
  // Of two roads' carriageways that are not blended, the higher shows.
  const auto yields = [&](Layer& a, Layer& b) {
    if (a.rank != b.rank || a.rank < kCarriagewayRank || a.field == b.field ||
        &a.span->road() == &b.span->road())
      return a.rank < b.rank;
    may_change = true;
    return is_higher(b, a, kLeastTolerance / 2);
  };
  size_t count = 0;
  for (auto next = column.begin(); next != column.end(); ++next) {
    const auto best = std::max_element(next, column.end(), yields);
    std::rotate(next, best, best + 1);
    if (std::none_of(column.data(), column.data() + count,
                     [&](Layer& shown) { return hides(shown, *next); }))
      column[count++] = *next;
  }
  column.resize(count);
  return may_change;
}

void Pavement::lay_objects(std::span<const Area* const> areas, Point p, Layer& layer) const {
  const Field* patches = nullptr;
  for (const Area* area : areas) {
    if (area->object == nullptr) continue;
    if (area->junction != nullptr ? !is_in(area->junction, layer)
                                  : std::abs(layer.ground->height_at(p) -
                                             area->object_ground->height_at(p)) > kObjectReach)
      continue;
    layer.z = NAN;
    if (area->relief == nullptr) {
      layer.field = layer.bare = sum_of(layer.ground, area->island_raise);
      layer.material = area->island_material, layer.friction = nullptr;
      continue;
    }
    if (area->relief->record.hides_road_crg) layer.field = layer.bare;
    const Field* own = area->relief->field_at(p);
    patches = patches == nullptr ? own : sum_of(patches, own);
  }
  if (patches != nullptr) layer.field = sum_of(layer.field, patches);
}

bool Pavement::find_column(Point p, std::vector<Layer>& column, Neighbourhood* around) const {
  thread_local std::vector<LaneMap::Hit> hits;
  thread_local std::vector<const Area*> areas;
  lanes_.find_hits(p, hits);
  areas.clear();
  for (const uint32_t id : area_index_.at(p)) {
    if (holds(areas_[id].outline, p, kTouch)) areas.push_back(&areas_[id]);
  }
  column.clear();
  for (const auto [run, lane, band] : hits) {
    column.push_back(layers_[run][lane * (lanes_.runs()[run].ribs + 1) + band]);
    for (const Area* area : areas) {
      if (area->run == run) lay(*area->relief, p, column.back());
    }
  }
  for (const Area* area : areas) {
    if (area->filler) column.push_back(*area->filler);
  }
  const bool may_change = column.size() > 1 && keep_those_that_show(p, column, around);
  for (size_t k = 0; k < column.size() && !areas.empty(); ++k) {
    for (const Area* area : areas) {
      if (area->object == nullptr && is_in(area->junction, column[k]))
        lay(*area->relief, p, column[k]);
    }
    lay_objects(areas, p, column[k]);
  }
  return may_change;
}

std::vector<Border> Pavement::borders() const {
  std::vector<Border> all;
  for (size_t k = 0; k < lanes_.runs().size(); ++k) {
    const Run& run = lanes_.runs()[k];
    const size_t lanes = run.lanes.size(), bands = run.ribs + 1, last = run.lines.size() - 1;
    const auto parts_lanes = [&](size_t edge) {
      const auto is_same = [](const Layer& a, const Layer& b) {
        return a.looks_like(b) && a.rank == b.rank;
      };
      const Layer* left = &layers_[k][edge * bands];
      return !std::equal(left - bands, left, left, is_same);
    };
    size_t before = 0;
    for (size_t edge = 0; edge < run.edges(); ++edge) {
      if (edge > 0 && edge < lanes && !parts_lanes(edge)) continue;
      for (size_t line = 0; line < last; ++line)
        all.push_back({run.corner(line, edge), run.corner(line + 1, edge)});
      if (edge == 0 || edge > lanes) continue;
      all.push_back({run.corner(0, before), run.corner(0, edge), run.is_joint[0]});
      all.push_back({run.corner(last, before), run.corner(last, edge), run.is_joint[1]});
      before = edge;
    }
  }
  std::set<const Relief*> seen{nullptr};
  for (const Area& area : areas_) {
    for (size_t k = 0; k < area.outline.size(); ++k)
      all.push_back({area.outline[k], area.outline[(k + 1) % area.outline.size()]});
    if (!seen.insert(area.relief).second) continue;
    for (const BreakLine& line : area.relief->break_lines()) all.push_back({line.from, line.to});
  }
  std::erase_if(all,
                [](const Border& border) { return length_of(border.to - border.from) < kTouch; });
  return all;
}

}  // namespace underfoot::opendrive
