#include "compiler/readers/opendrive/network_reader.hpp"

#include <fmt/core.h>

#include <map>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/opendrive/object_reader.hpp"

namespace underfoot::opendrive {
namespace {

class NetworkReader {
 public:
  NetworkReader(const std::filesystem::path& path, std::string bytes)
      : document_(path, std::move(bytes)), objects_(document_, network_) {
    network_.file = path.string();
  }

  Network read() {
    read_header(child(document_.root(), "header"));
    for (const Element road : children(document_.root(), "road")) read_road(road);
    for (const Element junction : children(document_.root(), "junction")) read_junction(junction);
    return std::move(network_);
  }

 private:
  Element child(Element parent, std::string_view tag) { return document_.child(parent, tag); }
  std::vector<Element> children(Element parent, std::string_view tag) {
    return document_.children(parent, tag);
  }
  double number(Element element, const char* name) { return document_.number(element, name); }
  double number_or_0(Element element, const std::string& name) {
    return document_.number(element, name.c_str(), 0);
  }

  void doubt(Element element, const std::string& cause, const std::string& detail = "",
             double size = 0) {
    network_.doubts.add(document_.where(element), cause, detail, size);
  }

  /// A misspelt or misplaced element would otherwise leave the road flat in silence.
  Element checked(Element parent, std::initializer_list<std::string_view> tags) {
    for (const Element element : children(parent, "")) {
      const auto fits = [&](std::string_view tag) { return has_tag(element, tag); };
      if (std::ranges::any_of(tags, fits) || fits("userData") || fits("dataQuality")) continue;
      doubt(element, "an element is ignored",
            fmt::format(": <{}> has no {}; check its spelling and its place", parent.name(),
                        excerpt(element.name())));
    }
    return parent;
  }

  void read_header(Element header) {
    if (const Element reference = child(header, "geoReference")) {
      for (const Element piece : reference.children()) network_.geo_reference += piece.value();
      network_.geo_reference_where = document_.where(reference);
    }
    const Element offset = child(header, "offset");
    network_.offset = {number_or_0(offset, "x"), number_or_0(offset, "y"),
                       number_or_0(offset, "z")};
    network_.heading = number_or_0(offset, "hdg");
    if (length_of(network_.offset.plan()) > kMaxCoordinate)
      document_.fail(offset, "it lies beyond any map; correct it");
  }

  Cubic cubic_of(Element record, double start, const std::string& suffix = "") {
    return {start, number_or_0(record, "a" + suffix), number_or_0(record, "b" + suffix),
            number_or_0(record, "c" + suffix), number_or_0(record, "d" + suffix)};
  }

  /// Exporters leave out the higher terms that are 0, but a missing `a` is more often a slip.
  Cubic record_of(Element record, double start) {
    if (!has_attribute(record, "a") && !has_tag(record, "coefficients"))
      doubt(record, fmt::format("<{}> has no a, which is taken as 0", record.name()));
    return cubic_of(record, start);
  }

  /// Each starts at its s, or if there is a `section` at its sOffset from there.
  Cubics cubics_of(Element parent, std::string_view tag, std::optional<double> section = {}) {
    Cubics cubics;
    for (const Element record : children(parent, tag)) {
      cubics.push_back(record_of(
          record, section ? *section + number_or_0(record, "sOffset") : number(record, "s")));
    }
    settle(cubics);
    return cubics;
  }

  /// Where the parameter of a <paramPoly3> ends. With no pRange, its length tells.
  double last_p_of(Element param, const Geometry& g) {
    const auto misfit = [&](double last_p) {
      return std::abs(arc_length_of(g, last_p) - g.length);
    };
    const size_t range = document_.choice(param, "pRange", {"normalized", "arcLength"},
                                          misfit(g.length) < misfit(1) ? 1 : 0);
    const double last_p = range == 0 ? 1 : g.length;
    if (g.length < kShortestRecord) return last_p;
    const double arc = arc_length_of(g, last_p), off = std::abs(arc - g.length);
    const auto lengths = [&] {
      return fmt::format("its curve is {:.6g} m long, but its length is {:g} m", arc, g.length);
    };
    if (!(off <= 0.5 + 0.2 * g.length))
      document_.fail(param, lengths() + "; check its pRange and its coefficients");
    if (off > 0.1 + 0.01 * g.length && arc >= kShortestRecord)
      doubt(param, "s is stretched to fit a <paramPoly3>", ": " + lengths(), off);
    return last_p;
  }

  Geometry geometry_of(Element element) {
    Geometry g;
    g.where = document_.where(element);
    g.start = number(element, "s");
    g.last_p = g.length = number(element, "length");
    g.origin = {number(element, "x"), number(element, "y")};
    g.heading = number(element, "hdg");
    if (g.length < -kShortestRecord || length_of(g.origin) > kMaxCoordinate)
      document_.fail(element, "its length is negative, or it lies beyond any map; correct it");
    length_ += g.length;
    if (length_ > kMaxNetworkLength || std::abs(g.start) > kMaxNetworkLength) {
      document_.fail(element, fmt::format("the roads pass the limit of {:g} km; check its s and "
                                          "length, or export the network in parts",
                                          kMaxNetworkLength / 1000));
    }
    if (const Element arc = child(element, "arc")) {
      g.first_curvature = g.last_curvature = number(arc, "curvature");
    } else if (const Element spiral = child(element, "spiral")) {
      g.first_curvature = number(spiral, "curvStart");
      g.last_curvature = number(spiral, "curvEnd");
    } else if (const Element poly = child(element, "poly3")) {
      g.kind = Geometry::Kind::poly3;
      g.v = cubic_of(poly, 0);
    } else if (const Element param = child(element, "paramPoly3")) {
      g.kind = Geometry::Kind::param_poly3;
      g.u = cubic_of(param, 0, "U");
      g.v = cubic_of(param, 0, "V");
      g.last_p = last_p_of(param, g);
    } else if (!child(element, "line") && g.length >= kShortestRecord) {
      document_.fail(element, "it is empty; give it a line, arc, spiral, poly3 or paramPoly3");
    }
    return g;
  }

  ReferenceLine line_of(Element owner) {
    std::vector<Geometry> geometries;
    for (const Element element :
         children(checked(child(owner, "planView"), {"geometry"}), "geometry"))
      geometries.push_back(geometry_of(element));
    return {std::move(geometries), network_.doubts};
  }

  void read_strips(Element surface, Profile& profile) {
    const auto coefficients = [&](Element parent, std::string_view tag) {
      return cubics_of(child(parent, tag), "coefficients");
    };
    profile.strip_offset = coefficients(surface, "tOffset");
    for (const Element element : children(child(surface, "surfaceStrips"), "strip")) {
      const size_t id = document_.choice(element, "id", {"-1", "1", "-2", "2"});
      (id < 2 ? profile.inner_strips : profile.outer_strips)[id % 2] = {
          {coefficients(element, "constant"), coefficients(element, "linear"),
           coefficients(element, "quadratic"), coefficients(element, "cubic")},
          coefficients(element, "width"),
          true,
          document_.choice(element, "mode", {"independent", "relative"}, 0) == 1};
    }
  }

  Profile profile_of(Element lateral) {
    constexpr double kSteepestCrossfall = 0.7;
    Profile profile;
    for (const Element fall : children(lateral, "crossfall")) {
      const size_t named = document_.choice(fall, "side", {"right", "left", "both"}, 2);
      const Cubic angle = record_of(fall, number(fall, "s"));
      if (std::abs(angle.a) > kSteepestCrossfall)
        document_.fail(fall, "it is steeper than any road's; give it in radians");
      for (const size_t side : {kRight, kLeft}) {
        if (named != 1 - side) profile.crossfall[side].push_back(angle);
      }
    }
    std::ranges::for_each(profile.crossfall, settle<Cubic>);
    std::map<double, Cubics> shapes;
    for (const Element shape : children(lateral, "shape"))
      shapes[number(shape, "s")].push_back(record_of(shape, number(shape, "t")));
    for (auto& [s, across] : shapes) {
      settle(across);
      profile.shapes.push_back({s, std::move(across)});
    }
    settle(profile.shapes);
    read_strips(child(lateral, "crossSectionSurface"), profile);
    profile.prepare();
    return profile;
  }

  Lane::Height height_of(Element element, double section) {
    // Before 1.4 these were heightInner and heightOuter, and some exporters still write those.
    const auto edge = [&](const char* name, const char* old_name) -> std::optional<double> {
      if (has_attribute(element, name)) return number(element, name);
      if (has_attribute(element, old_name)) return number(element, old_name);
      return std::nullopt;
    };
    const std::optional<double> inner = edge("inner", "heightInner"),
                                outer = edge("outer", "heightOuter");
    if (!inner || !outer)
      doubt(element, "<height> lacks inner or outer, so both edges take the one it has, or 0");
    return {section + number_or_0(element, "sOffset"), inner.value_or(outer.value_or(0)),
            outer.value_or(inner.value_or(0))};
  }

  Lane lane_of(Element element, size_t side, double section) {
    checked(element, {"link", "width", "border", "roadMark", "material", "visibility", "speed",
                      "access", "height", "rule"});
    Lane lane;
    const double id = number(element, "id");
    if (id * sign_of_side(side) < 1 || std::abs(id) > 1e6) {
      document_.fail(element,
                     "its id does not fit its side; number the left lanes from 1 and the "
                     "right ones from -1");
    }
    lane.id = static_cast<int>(id);
    lane.type = text_of(element, "type");
    lane.is_level = document_.flag(element, "level", false);
    lane.width = cubics_of(element, "width", section);
    lane.border = cubics_of(element, "border", section);
    if (lane.width.empty() && lane.border.empty() && lower_case(lane.type) != "none")
      doubt(element, "a lane has no <width> or <border>, and is left out");
    for (const Element height : children(element, "height"))
      lane.heights.push_back(height_of(height, section));
    settle(lane.heights);
    for (const Element material : children(element, "material")) {
      Lane::Material& own = lane.materials.emplace_back(Lane::Material{
          section + number_or_0(material, "sOffset"), text_of(material, "surface"), {}});
      if (has_attribute(material, "friction")) own.friction = number(material, "friction");
    }
    settle(lane.materials);
    return lane;
  }

  void read_lanes(Element lanes, Road& road) {
    road.lane_offset = cubics_of(lanes, "laneOffset");
    for (const Element section : children(lanes, "laneSection")) {
      checked(section, {"left", "center", "right"});
      for (const size_t side : {kRight, kLeft}) {
        const Element element = child(section, side == kLeft ? "left" : "right");
        if (!element && document_.flag(section, "singleSide", false)) continue;
        LaneGroup& group = road.sides[side].emplace_back(LaneGroup{number(section, "s"), {}});
        for (const Element lane : children(checked(element, {"lane"}), "lane"))
          group.lanes.push_back(lane_of(lane, side, group.start));
        if (group.lanes.size() > kMaxLanesOnASide) {
          document_.fail(element, fmt::format("it passes the limit of {} lanes; split the road",
                                              kMaxLanesOnASide));
        }
        std::ranges::stable_sort(group.lanes, {}, [](const Lane& l) { return std::abs(l.id); });
      }
    }
    std::ranges::for_each(road.sides, settle<LaneGroup>);
  }

  std::vector<Interval> stretches_of(Element objects, std::string_view tag) {
    std::vector<Interval> stretches;
    for (const Element element : children(objects, tag)) {
      const double s = number(element, "s");
      stretches.push_back({s, s + number(element, "length")});
    }
    return stretches;
  }

  void read_road(Element element) {
    constexpr double kRounding = 0.01;
    checked(element, {"link", "type", "planView", "elevationProfile", "lateralProfile", "lanes",
                      "objects", "signals", "surface", "railroad"});
    checked(child(element, "surface"), {"CRG"});
    Road road;
    road.id = text_of(element, "id");
    road.where = document_.where(element);
    road.junction = text_of(element, "junction");
    if (road.junction == "-1") road.junction.clear();
    road.line = line_of(element);
    if (road.line.empty())
      return network_.doubts.add(road.where, "a road has no extent, and is left out");
    road.along = {road.line.start(), road.line.end()};
    const double length = document_.number(element, "length", road.along.high);
    if (std::abs(length - road.along.high) > kRounding) {
      network_.doubts.add(road.where,
                          "a road's length is not that of its geometries, and theirs is used");
    }
    const Element link = child(element, "link");
    for (const size_t end : {0, 1}) {
      const Element other = child(link, end == 0 ? "predecessor" : "successor");
      road.is_linked[end] = !other.empty();
      if (text_of(other, "elementType") == "road")
        road.linked_roads[end] = text_of(other, "elementId");
    }
    road.elevation =
        cubics_of(checked(child(element, "elevationProfile"), {"elevation"}), "elevation");
    const Element lateral =
        checked(child(element, "lateralProfile"),
                {"superelevation", "crossfall", "shape", "crossSectionSurface"});
    road.superelevation = cubics_of(lateral, "superelevation");
    if (std::ranges::all_of(road.superelevation, &Cubic::is_zero)) road.superelevation.clear();
    road.profile = profile_of(lateral);
    read_lanes(checked(child(element, "lanes"), {"laneOffset", "laneSection"}), road);
    road.crgs = read_crgs(document_, element);
    const Element objects = child(element, "objects");
    road.bridges = stretches_of(objects, "bridge");
    road.tunnels = stretches_of(objects, "tunnel");
    objects_.read(objects, road);
    road_by_id_.emplace(road.id, network_.roads.size());
    network_.roads.push_back(std::move(road));
  }

  double s_on(const Road& road, Element segment, const char* attribute) {
    const std::string text = lower_case(text_of(segment, attribute));
    const double s = text == "start" || text == "begin" ? road.along.low
                     : text == "end"                    ? road.along.high
                                                        : number(segment, attribute);
    return std::clamp(s, road.along.low, road.along.high);
  }

  /// The outer edge of a lane, or of the outermost one inside it. Lane 0 is the centre.
  Point edge_point(Element segment, const Road& road, double lane, double s) {
    const LaneGroup* group =
        holding(road.sides[lane > 0 ? kLeft : kRight], std::min(s, road.along.high - 1e-6));
    const LaneGroup none;
    const LaneGroup& own = group != nullptr ? *group : none;
    const auto inside = [&](const Lane& other) { return std::abs(other.id) <= std::abs(lane); };
    const Point p =
        road.point_at(s, road.edge_at(own, std::ranges::count_if(own.lanes, inside), s)).plan();
    if (!(length_of(p - road.line.pose_at(s).at) < 1e4))
      document_.fail(segment, "its lane lies far from the road; check the widths");
    return p;
  }

  std::vector<Point> points_of(Element segment, Junction& junction) {
    constexpr double kStep = 0.1, kOutermost = 1e6, kMostSteps = 4096;
    const auto found = road_by_id_.find(text_of(segment, "roadId"));
    if (found == road_by_id_.end()) {
      document_.fail(segment, fmt::format("there is no road {}; correct its roadId",
                                          excerpt(text_of(segment, "roadId"))));
    }
    const Road& road = network_.roads[found->second];
    if (document_.choice(segment, "type", {"lane", "joint"}) == 1) {
      const double s = s_on(road, segment, "contactPoint");
      junction.transitions.push_back({found->second, s, number_or_0(segment, "transitionLength")});
      const double first = document_.number(segment, "jointLaneStart", kOutermost),
                   last = document_.number(segment, "jointLaneEnd", -kOutermost);
      // Of two lanes on one side, the joint takes in the inner one's inner edge.
      const double left = std::max(first, last), right = std::min(first, last);
      return {edge_point(segment, road, left < 0 ? left + 1 : left, s),
              edge_point(segment, road, right > 0 ? right - 1 : right, s)};
    }
    const double from = s_on(road, segment, "sStart"), to = s_on(road, segment, "sEnd");
    const double lane = number(segment, "boundaryLane");
    const int steps = 1 + static_cast<int>(std::min(std::abs(to - from) / kStep, kMostSteps));
    std::vector<Point> points;
    for (int k = 0; k <= steps; ++k)
      points.push_back(edge_point(segment, road, lane, std::lerp(from, to, 1.0 * k / steps)));
    return points;
  }

  /// Files differ in which way a segment runs, so each is turned to meet its neighbour.
  void read_boundary(Element boundary, Junction& junction) {
    std::vector<Point>& ring = junction.boundary;
    size_t count = 0;
    for (const Element segment : children(boundary, "segment")) {
      std::vector<Point> points = points_of(segment, junction);
      const auto gap_from = [&](Point p) {
        return std::min(length_of(points.front() - p), length_of(points.back() - p));
      };
      if (++count == 2 && gap_from(ring.front()) < gap_from(ring.back()))
        std::ranges::reverse(ring);
      if (count > 1 && gap_from(ring.back()) < length_of(points.front() - ring.back()))
        std::ranges::reverse(points);
      ring.insert(ring.end(), points.begin(), points.end());
    }
  }

  ElevationGrid grid_of(Element element) {
    ElevationGrid grid{number_or_0(element, "sStart"), number(element, "gridSpacing"), {}};
    for (const Element row : children(element, "elevation")) {
      grid.rows.push_back(
          {number(row, "center"), document_.numbers(row, "left"), document_.numbers(row, "right")});
    }
    if (grid.rows.empty() || grid.spacing < 1e-3)
      document_.fail(element, "it has no rows, or no gridSpacing; correct it");
    return grid;
  }

  void read_junction(Element element) {
    Junction junction;
    junction.id = text_of(element, "id");
    junction.crgs = read_crgs(document_, element);
    read_boundary(child(element, "boundary"), junction);
    const Element grid = child(element, "elevationGrid");
    if (grid) junction.grid = grid_of(grid);

    Road spine;
    spine.line = line_of(element);
    const auto needs_line = [](const CrgRecord& crg) {
      return crg.mode != CrgRecord::Mode::global;
    };
    if (!spine.line.empty()) {
      const Pose pose = spine.line.pose_at(0);
      junction.origin = pose.at, junction.ahead = pose.ahead;
      spine.along = {spine.line.start(), spine.line.end()};
      const size_t first = network_.objects.size();
      objects_.read(element, spine);
      objects_.read(child(element, "objects"), spine);
      for (size_t k = first; k < network_.objects.size(); ++k)
        network_.objects[k].junction = junction.id;
    } else if (grid || std::ranges::any_of(junction.crgs, needs_line)) {
      document_.fail(element, "nothing places its elevation grid or its CRG; give it a <planView>");
    }
    network_.junctions.push_back(std::move(junction));
  }

  Document document_;
  Network network_;
  ObjectReader objects_;
  std::map<std::string, size_t> road_by_id_;
  double length_ = 0;
};

}  // namespace

Network read_network(const std::filesystem::path& path, std::string bytes) {
  return NetworkReader(path, std::move(bytes)).read();
}

Network read_network(const std::filesystem::path& path) {
  return read_network(path, InputFile(path).read_from(0, kMaxXmlBytes + 1));
}

}  // namespace underfoot::opendrive
