#include "compiler/readers/opendrive/object_reader.hpp"

#include <fmt/core.h>

#include <numbers>

#include "base/text/strings.hpp"
#include "format/convex.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres.
constexpr double kLargestObject = 1e4, kRibbonStep = 0.25, kMostChordError = 4e-4;

CrgRecord read_crg_file(Document& document, Element crg) {
  CrgRecord record;
  record.where = document.where(crg);
  record.file = document.path(crg, "file");
  record.z_scale = document.number(crg, "zScale", 1);
  return record;
}

bool is_island(Element object) {
  return lower_case(text_of(object, "type")) == "trafficisland";
}

Object::Corner corner_on(const Road& road, double s, double t, double raise) {
  const Vec3 point = road.point_at(s, t);
  return {point.plan(), point.z, raise};
}

}  // namespace

std::vector<CrgRecord> read_crgs(Document& document, Element owner) {
  using enum CrgRecord::Mode;
  std::vector<CrgRecord> records;
  for (const Element crg : document.children(document.child(owner, "surface"), "CRG")) {
    CrgRecord& record = records.emplace_back(read_crg_file(document, crg));
    record.mode = static_cast<CrgRecord::Mode>(
        document.choice(crg, "mode", {"attached", "attached0", "genuine", "global"}));
    record.is_friction = document.choice(crg, "purpose", {"elevation", "friction"}, 0) == 1;
    record.is_opposite = document.choice(crg, "orientation", {"same", "opposite"}, 0) == 1;
    record.along = {document.number(crg, "sStart", -INFINITY),
                    document.number(crg, "sEnd", INFINITY)};
    record.offset = {document.number(crg, record.mode == global ? "xOffset" : "sOffset", 0),
                     document.number(crg, record.mode == global ? "yOffset" : "tOffset", 0)};
    record.heading = document.number(crg, "hOffset", 0);
    record.z_offset = document.number(crg, "zOffset", 0);
    if (!record.is_friction) continue;
    if (record.mode == attached)
      document.fail(crg, "friction cannot be added to a road's; use the mode attached0");
    record.z_scale = 1, record.z_offset = 0;
  }
  return records;
}

void ObjectReader::read(Element parent, const Road& road) {
  for (const Element object : document_.children(parent, "object")) {
    if (is_island(object) || document_.child(document_.child(object, "surface"), "CRG")) {
      read_object(object, road);
    } else if (const std::string subtype = lower_case(text_of(object, "subtype"));
               subtype == "speedbump" || subtype == "pothole") {
      network_.doubts.add(document_.where(object),
                          "a speed bump or a pothole has no shape, and is left out; give it a "
                          "<surface> with a <CRG>");
    }
  }
}

void ObjectReader::read_object(Element object, const Road& road) {
  const auto own = [&](const char* name) { return document_.number(object, name, 0); };
  const Copy first{document_.number(object, "s"),
                   own("t"),
                   own("length"),
                   own("width"),
                   own("height"),
                   own("radius"),
                   own("zOffset")};
  const std::vector<Element> repeats = document_.children(object, "repeat");
  if (repeats.empty()) return add_copy(object, road, first, first);
  for (const Element repeat : repeats) {
    const double start = document_.number(repeat, "s", first.s);
    const double length = std::min(document_.number(repeat, "length"), kLargestObject * 100);
    const auto copy_at = [&](double along) {
      const auto value = [&](const std::string& name, double otherwise) {
        const double from = document_.number(repeat, (name + "Start").c_str(), otherwise);
        const double to = document_.number(repeat, (name + "End").c_str(), from);
        return length > 0 ? std::lerp(from, to, along / length) : from;
      };
      return Copy{start + along,
                  value("t", first.t),
                  value("length", first.length),
                  value("width", first.width),
                  value("height", first.height),
                  value("radius", first.radius),
                  value("zOffset", first.z_offset)};
    };
    const double last = std::min(length, road.along.high - start);
    double distance = document_.number(repeat, "distance");
    if (distance <= 0 && is_island(object)) {
      add_ribbon(object, road, copy_at(0), copy_at(last));
      continue;
    }
    if (distance <= 0) distance = first.length;
    if (distance < 0.01) document_.fail(repeat, "its copies lie on each other; give it a distance");
    for (int k = 0; k * distance <= last + kShortestRecord; ++k)
      add_copy(object, road, first, copy_at(k * distance));
  }
}

void ObjectReader::add_copy(Element object, const Road& road, const Copy& first, const Copy& copy) {
  Object shape;
  const Frame frame = road.frame_at(copy.s);
  const Vec3 centre = road.point_at(copy.s, copy.t);
  shape.centre = centre.plan();
  shape.ahead = turned_to(frame.ahead, heading_of(document_.number(object, "hdg", 0)));
  const auto local_corner = [&](Point uv, double raise) {
    const Point away = turned_to(shape.ahead, uv);
    return Object::Corner{shape.centre + away, centre.z + frame.grade * dot(away, frame.ahead),
                          raise};
  };
  const auto plain_outline = [&](Object& to) {
    const double raise = copy.z_offset + copy.height;
    if (copy.length > 0 && copy.width > 0) {
      for (const Point uv : outline_of({-0.5, -0.5, 0.5, 0.5}))
        to.outline.push_back(local_corner({uv.x * copy.length, uv.y * copy.width}, raise));
    } else if (copy.radius > 0 && copy.radius < kLargestObject) {
      const int sides =
          8 + static_cast<int>(std::numbers::pi * std::sqrt(copy.radius / (2 * kMostChordError)));
      for (int k = 0; k < sides; ++k)
        to.outline.push_back(
            local_corner(heading_of(2 * std::numbers::pi * k / sides) * copy.radius, raise));
    }
  };
  if (const Element crg = document_.child(document_.child(object, "surface"), "CRG")) {
    Object patch = shape;
    patch.crg = read_crg_file(document_, crg);
    patch.crg->hides_road_crg = document_.flag(crg, "hideRoadSurfaceCRG", true);
    plain_outline(patch);
    return add(object, std::move(patch));
  }
  std::vector<Element> outlines =
      document_.children(document_.child(object, "outlines"), "outline");
  if (outlines.empty()) outlines = document_.children(object, "outline");
  if (outlines.empty()) {
    plain_outline(shape);
    return add(object, std::move(shape));
  }
  for (const Element outline : outlines) {
    Object island = shape;
    island.fill = text_of(outline, "fillType");
    const auto value = [&](Element corner, const char* name) {
      return document_.number(corner, name, 0);
    };
    for (const Element corner : document_.children(outline, "cornerRoad")) {
      island.outline.push_back(corner_on(road, document_.number(corner, "s") + copy.s - first.s,
                                         document_.number(corner, "t") + copy.t - first.t,
                                         value(corner, "dz") + value(corner, "height")));
    }
    for (const Element corner : document_.children(outline, "cornerLocal")) {
      island.outline.push_back(
          local_corner({document_.number(corner, "u"), document_.number(corner, "v")},
                       copy.z_offset + value(corner, "z") + value(corner, "height")));
    }
    add(object, std::move(island));
  }
}

/// In pieces, so that a point is tested against few corners.
void ObjectReader::add_ribbon(Element object, const Road& road, const Copy& from, const Copy& to) {
  constexpr int kStepsInAPiece = 64;
  if (to.s <= from.s) return;
  const int steps = static_cast<int>(std::min(std::ceil((to.s - from.s) / kRibbonStep), 1e7));
  const auto corner = [&](int step, double side) {
    const auto value = [&](double Copy::*member) {
      return std::lerp(from.*member, to.*member, 1.0 * step / steps);
    };
    return corner_on(road, value(&Copy::s), value(&Copy::t) + side * value(&Copy::width) / 2,
                     value(&Copy::z_offset) + value(&Copy::height));
  };
  for (int first = 0; first < steps; first += kStepsInAPiece) {
    const int last = std::min(first + kStepsInAPiece, steps);
    Object island;
    for (int step = first; step <= last; ++step) island.outline.push_back(corner(step, -1));
    for (int step = last; step >= first; --step) island.outline.push_back(corner(step, 1));
    add(object, std::move(island));
  }
}

void ObjectReader::add(Element object, Object copy) {
  corners_ += std::max<size_t>(copy.outline.size(), 4);
  if (corners_ > kMaxObjectCorners) {
    document_.fail(object, fmt::format("islands and patches pass the limit of {} corners; check "
                                       "the distance of its <repeat>",
                                       kMaxObjectCorners));
  }
  if (copy.outline.size() < 3) {
    return network_.doubts.add(document_.where(object),
                               "an island or a patch has no extent, and is left out; give it a "
                               "length and a width");
  }
  const Point near = copy.outline.front().at;
  for (const Object::Corner& corner : copy.outline) {
    if (!(length_of(corner.at - near) < kLargestObject && length_of(corner.at) < kMaxCoordinate &&
          std::abs(corner.ground) + std::abs(corner.raise) < kMaxHeight))
      document_.fail(object, "it is far too large, or far from its road; check its numbers");
  }
  network_.objects.push_back(std::move(copy));
}

}  // namespace underfoot::opendrive
