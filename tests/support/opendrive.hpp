// Writes OpenDRIVE files, and follows their lanes with no code of the compiler's.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>
#include <numbers>
#include <pugixml.hpp>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "base/geometry.hpp"

namespace underfoot::testing::xodr {

/// Numbers keep all their digits.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.precision(17);
  (out << ... << parts);
  return out.str();
}

/// `start` is the attribute that says where it begins, such as "s='0'".
inline std::string cubic(const std::string& tag, const std::string& start, double a, double b = 0,
                         double c = 0, double d = 0) {
  return text("<", tag, " ", start, " a='", a, "' b='", b, "' c='", c, "' d='", d, "'/>");
}

inline std::string lane(int id, double width, const std::string& type = "driving",
                        const std::string& inside = "", const std::string& attributes = "") {
  return text("<lane id='", id, "' type='", type, "' ", attributes, ">",
              cubic("width", "sOffset='0'", width), inside, "</lane>");
}

inline std::string section(const std::string& left, const std::string& right, double s = 0) {
  return text("<laneSection s='", s, "'><left>", left,
              "</left><center><lane id='0'/></center><right>", right, "</right></laneSection>");
}

inline std::string geometry(double s, Point at, double heading, double length,
                            const std::string& curve = "<line/>") {
  return text("<geometry s='", s, "' x='", at.x, "' y='", at.y, "' hdg='", heading, "' length='",
              length, "'>", curve, "</geometry>");
}

inline std::string arc(double curvature) {
  return text("<arc curvature='", curvature, "'/>");
}

/// By default it is flat, 8 m wide, and runs east from the origin.
struct Road {
  std::string id = "1", junction = "-1";
  double length = 40;
  std::string plan{}, elevation{}, lateral{};
  std::string lanes = section(lane(1, 4), lane(-1, 4));
  std::string more{};

  std::string xml() const {
    return text("<road id='", id, "' junction='", junction, "' length='", length, "'>\n<planView>",
                plan.empty() ? geometry(0, {}, 0, length) : plan, "</planView>\n<elevationProfile>",
                elevation, "</elevationProfile>\n<lateralProfile>", lateral,
                "</lateralProfile>\n<lanes>", lanes, "</lanes>\n", more, "</road>\n");
  }
};

inline std::string file(const std::string& body, const std::string& header = "") {
  return "<OpenDRIVE>\n<header revMajor='1' revMinor='8'>" + header + "</header>\n" + body +
         "</OpenDRIVE>\n";
}

/// Streets with sidewalks between `side` x `side` crossings. Each road follows `ground` along its
/// reference line and is level across, so on a slope those of a crossing disagree.
struct Streets {
  static constexpr double kPitch = 120, kHalfCrossing = 12, kLane = 3.5, kKerb = 0.15;

  int side = 2;
  std::function<double(Point)> ground;

  /// In metres, of all its roads.
  double length() const {
    return 2 * side * (side + 1) * (kPitch - 2 * kHalfCrossing) +
           side * side * kHalfCrossing * (4 + 2 * std::numbers::pi);
  }

  std::string xml() const {
    constexpr double kQuarter = std::numbers::pi / 2;
    const std::string kerb = text("<height sOffset='0' inner='", kKerb, "' outer='", kKerb, "'/>");
    const std::string right = lane(-1, kLane) + lane(-2, 2, "sidewalk", kerb);
    std::string body;
    int roads = 0;
    const auto add = [&](Point from, double heading, double length, double curvature,
                         const std::string& junction, const std::string& lanes) {
      const auto z = [&](double s) {
        const double turn = curvature * s / 2,
                     chord = turn == 0 ? s : 2 * std::sin(turn) / curvature;
        return ground(
            {from.x + chord * std::cos(heading + turn), from.y + chord * std::sin(heading + turn)});
      };
      const auto slope = [&](double s) { return (z(s + 1e-3) - z(s - 1e-3)) / 2e-3; };
      Road road{text(++roads), junction, length,
                geometry(0, from, heading, length, arc(curvature))};
      const double step = length / 4;
      for (int k = 0; k < 4; ++k) {
        const double s = k * step, rise = (z(s + step) - z(s)) / step;
        road.elevation += cubic("elevation", text("s='", s, "'"), z(s), slope(s),
                                (3 * rise - 2 * slope(s) - slope(s + step)) / step,
                                (slope(s) + slope(s + step) - 2 * rise) / step / step);
      }
      road.lanes = lanes;
      body += road.xml();
    };
    for (int k = 0; k < (side + 1) * (side + 1); ++k) {
      const int i = k % (side + 1), j = k / (side + 1);
      for (int way = 0; way < 4; ++way) {
        const double heading = kTurn + way * kQuarter;
        const auto back = [&](double by) {
          const Point centre = crossing(i, j);
          return Point{centre.x - by * std::cos(heading), centre.y - by * std::sin(heading)};
        };
        if (way < 2 && (way == 0 ? j : i) < side) {
          add(back(kPitch - kHalfCrossing), heading, kPitch - 2 * kHalfCrossing, 0, "-1",
              section(lane(1, kLane) + lane(2, 2, "sidewalk", kerb), right));
        }
        if (i == side || j == side) continue;
        add(back(kHalfCrossing), heading, kHalfCrossing * kQuarter, -1 / kHalfCrossing, text(k),
            section("", right));
        if (way < 2) {
          add(back(kHalfCrossing), heading, 2 * kHalfCrossing, 0, text(k),
              section(lane(1, kLane), lane(-1, kLane)));
        }
      }
    }
    return file(body);
  }

  static Point crossing(double i, double j) {
    return {kPitch * (i * std::cos(kTurn) - j * std::sin(kTurn)),
            kPitch * (i * std::sin(kTurn) + j * std::cos(kTurn))};
  }

 private:
  static constexpr double kTurn = 0.3;
};

/// The middle of one driving lane, through one lane section.
struct LanePath {
  std::string road;
  bool in_junction = false;
  std::vector<Vec3> points;
};

/// Knows lines, arcs, spirals, paramPoly3, elevation, superelevation, lane offsets and widths.
class LaneFollower {
 public:
  /// Points are `step` of s apart. A lane counts where it is at least `narrowest` wide.
  static std::vector<LanePath> paths_in(const std::filesystem::path& path, double step,
                                        double narrowest = 0.5) {
    pugi::xml_document document;
    document.load_file(path.c_str());
    std::vector<LanePath> paths;
    for (const pugi::xml_node road : document.child("OpenDRIVE").children("road")) {
      const LaneFollower follower(road);
      for (const pugi::xml_node own : road.child("lanes").children("laneSection"))
        follower.add_paths(own, step, narrowest, paths);
    }
    return paths;
  }

 private:
  struct Records {
    std::vector<std::array<double, 5>> all;

    Records(pugi::xml_node parent, const char* tag, double from = 0) {
      for (const pugi::xml_node r : parent.children(tag)) {
        all.push_back({from + number(r, "s") + number(r, "sOffset"), number(r, "a"), number(r, "b"),
                       number(r, "c"), number(r, "d")});
      }
    }
    /// The value and the slope.
    Point at(double s) const {
      Point found;
      for (const auto& [start, a, b, c, d] : all) {
        const double x = s - start;
        if (x >= 0) found = {a + b * x + c * x * x + d * x * x * x, b + 2 * c * x + 3 * d * x * x};
      }
      return found;
    }
  };
  struct Mark {
    double s, x, y, heading;
  };

  static double number(pugi::xml_node node, const std::string& name) {
    return node.attribute(name.c_str()).as_double();
  }

  explicit LaneFollower(pugi::xml_node road)
      : road_(road),
        elevation_(road.child("elevationProfile"), "elevation"),
        roll_(road.child("lateralProfile"), "superelevation"),
        offset_(road.child("lanes"), "laneOffset") {
    for (const pugi::xml_node g : road.child("planView").children("geometry")) add_marks(g);
  }

  /// In small straight steps.
  void add_marks(pugi::xml_node g) {
    const pugi::xml_node curve = g.first_child();
    const double length = number(g, "length"), heading = number(g, "hdg");
    const bool is_cubic = curve.name() == std::string("paramPoly3");
    const double last =
        is_cubic && curve.attribute("pRange").value() != std::string("arcLength") ? 1 : length;
    const double bend = number(curve, "curvature") + number(curve, "curvStart"),
                 change = (number(curve, "curvEnd") - number(curve, "curvStart")) / length;
    const auto terms = [&](const std::string& axis) {
      return Vec3{number(curve, "b" + axis), 2 * number(curve, "c" + axis),
                  3 * number(curve, "d" + axis)};
    };
    const Vec3 u = terms("U"), v = terms("V");
    const auto velocity = [&](double p) {
      const double turn = p * (bend + change * p / 2);
      return is_cubic ? Point{dot(u, {1, p, p * p}), dot(v, {1, p, p * p})}
                      : Point{std::cos(turn), std::sin(turn)};
    };
    const int steps = 1 + static_cast<int>(length / 0.05);
    const size_t first = marks_.size();
    Point at{number(curve, "aU"), number(curve, "aV")};
    double travelled = 0;
    for (int k = 0; k <= steps; ++k) {
      const Point now = velocity(last * k / steps), on = velocity(last * (k + 0.5) / steps);
      marks_.push_back({travelled,
                        number(g, "x") + at.x * std::cos(heading) - at.y * std::sin(heading),
                        number(g, "y") + at.x * std::sin(heading) + at.y * std::cos(heading),
                        heading + std::atan2(now.y, now.x)});
      at = {at.x + on.x * last / steps, at.y + on.y * last / steps};
      travelled += std::hypot(on.x, on.y) * last / steps;
    }
    const double scale = length / marks_.back().s;
    for (size_t k = first; k < marks_.size(); ++k)
      marks_[k].s = number(g, "s") + marks_[k].s * scale;
  }

  Vec3 point_at(double s, double t) const {
    const auto next =
        std::ranges::upper_bound(marks_.begin() + 1, marks_.end() - 1, s, {}, &Mark::s);
    const Mark &a = next[-1], &b = *next;
    const double share = (s - a.s) / std::max(b.s - a.s, 1e-12);
    const double heading =
        a.heading + std::remainder(b.heading - a.heading, 2 * std::numbers::pi) * share;
    const double pitch = std::atan(elevation_.at(s).y), roll = roll_.at(s).x;
    const double left = t * std::cos(roll), up = t * std::sin(roll), back = up * std::sin(pitch);
    return {std::lerp(a.x, b.x, share) - left * std::sin(heading) - back * std::cos(heading),
            std::lerp(a.y, b.y, share) + left * std::cos(heading) - back * std::sin(heading),
            elevation_.at(s).x + up * std::cos(pitch)};
  }

  void add_paths(pugi::xml_node own, double step, double narrowest,
                 std::vector<LanePath>& out) const {
    const pugi::xml_node next = own.next_sibling("laneSection");
    const double from = number(own, "s"), to = next ? number(next, "s") : number(road_, "length");
    const LanePath blank{road_.attribute("id").value(), number(road_, "junction") != -1, {}};
    for (const int sign : {-1, 1}) {
      std::vector<Records> widths;
      for (int id = sign;; id += sign) {
        const pugi::xml_node found = own.child(sign > 0 ? "left" : "right")
                                         .find_child_by_attribute("id", std::to_string(id).c_str());
        if (!found) break;
        widths.emplace_back(found, "width", from);
        if (found.attribute("type").value() != std::string("driving")) continue;
        bool is_open = false;
        for (int k = 0; from + (k + 0.5) * step < to; ++k) {
          const double s = from + (k + 0.5) * step, width = widths.back().at(s).x;
          double t = offset_.at(s).x - sign * width / 2;
          for (const Records& inner : widths) t += sign * std::max(inner.at(s).x, 0.0);
          if (!std::exchange(is_open, width >= narrowest) && is_open) out.push_back(blank);
          if (is_open) out.back().points.push_back(point_at(s, t));
        }
      }
    }
  }

  pugi::xml_node road_;
  Records elevation_, roll_, offset_;
  std::vector<Mark> marks_;
};

}  // namespace underfoot::testing::xodr
