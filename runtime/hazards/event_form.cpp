#include <algorithm>
#include <cmath>
#include <string_view>

#include "base/error.hpp"
#include "base/text/text_file.hpp"
#include "runtime/events/event_members.hpp"

namespace underfoot {
namespace {

constexpr double kFarthest = 1e12;
constexpr double kMostFriction = 5;

class FormCheck {
 public:
  explicit FormCheck(const Event& event) : event_(event) {}

  void run() const {
    check_members();
    check_needs();
    check_values();
  }

 private:
  void require(bool holds, const std::string& message) const {
    if (!holds) throw Error(name_of(event_.kind) + ": " + message);
  }

  void check_members() const {
    const Event& e = event_;
    const std::pair<std::string_view, bool> members[] = {{"id", !e.id.empty()},
                                                         {"at", e.at.has_value()},
                                                         {"level", e.level.has_value()},
                                                         {"stage", e.stage.has_value()},
                                                         {"min_density", e.min_density.has_value()},
                                                         {"radius", e.radius.has_value()},
                                                         {"fraction", e.fraction.has_value()},
                                                         {"bounds", e.bounds.has_value()},
                                                         {"z_range", e.z_range.has_value()},
                                                         {"friction", e.friction.has_value()},
                                                         {"material", !e.material.empty()},
                                                         {"wetness", e.wetness.has_value()},
                                                         {"crest", e.crest.has_value()},
                                                         {"line", !e.line.empty()}};
    const std::vector<std::string> allowed = members_of(e.kind);
    for (const auto& [name, given] : members) {
      if (!given || std::ranges::count(allowed, name) > 0) continue;
      std::string known;
      for (const std::string& member : allowed) {
        known.append(known.empty() ? "" : ", ").append(member);
      }
      require(false, std::string(name) + " does not belong to this event, which takes " +
                         (known.empty() ? "nothing" : known) + "; leave it out");
    }
  }

  void check_needs() const {
    const Event& e = event_;
    if (e.kind == EventKind::flood) {
      require(e.level || e.stage,
              "give level, the water's height, or stage, its height above the rivers");
      require(!e.level || !e.stage, "it has both level and stage; give one of them");
    } else if (e.kind == EventKind::fire) {
      require(e.at.has_value(), "give at, the point where it starts");
    } else if (e.kind == EventKind::patch) {
      require(!e.bounds || !(e.at || e.radius),
              "it is either a rectangle or a disc; give bounds alone, or at and radius");
      require(e.bounds || (e.at && e.radius),
              "give bounds for a rectangle, or at and radius for a disc");
      require(e.friction || !e.material.empty(), "give friction or material");
      require(!e.friction || e.material.empty(),
              "it has both friction and material; give one of them");
    } else if (e.kind == EventKind::weather) {
      require(e.wetness.has_value(), "give wetness, from 0 to 1");
    } else if (e.kind == EventKind::barrier) {
      require(e.line.size() >= 2, "give a line of two points or more");
      require(e.crest.has_value(), "give crest, the height of its top");
    }
  }

  void check_values() const {
    const Event& e = event_;
    check_name("id", e.id);
    check_name("material", e.material);
    check_number("level", e.level, -kMaxHeight, kMaxHeight);
    check_number("stage", e.stage, 0, kMaxHeight);
    check_number("crest", e.crest, -kMaxHeight, kMaxHeight);
    check_number("min_density", e.min_density, 0, 1);
    check_number("fraction", e.fraction, 0, 1);
    check_number("wetness", e.wetness, 0, 1);
    check_number("friction", e.friction, 0, kMostFriction);
    check_number("radius", e.radius, 0, kFarthest);
    require(e.kind != EventKind::patch || e.radius != 0.0, "radius is 0; give one above 0");
    if (e.at) check_point("at", *e.at);
    if (e.bounds) {
      check_point("bounds", {e.bounds->xmin, e.bounds->ymin});
      check_point("bounds", {e.bounds->xmax, e.bounds->ymax});
      require(e.bounds->width() > 0 && e.bounds->height() > 0,
              "bounds hold no area; give them as xmin, ymin, xmax, ymax");
    }
    if (e.z_range) {
      for (const double z : *e.z_range) check_number("z_range", z, -kFarthest, kFarthest);
      require((*e.z_range)[0] <= (*e.z_range)[1], "z_range is upside down; give the lower first");
    }
    if (e.line.size() > kMaxBarrierPoints) {
      throw Error(Fault::limit, "barrier: its line has " + std::to_string(e.line.size()) +
                                    " points, and the most is " +
                                    std::to_string(kMaxBarrierPoints) + "; simplify or split it");
    }
    for (const Point point : e.line) check_point("line", point);
  }

  void check_number(const char* name, std::optional<double> value, double least,
                    double most) const {
    if (!value || (*value >= least && *value <= most)) return;
    const std::string wanted = std::isfinite(*value)
                                   ? "one from " + exact_text(least) + " to " + exact_text(most)
                                   : "a finite number";
    require(false, std::string(name) + " cannot be " + exact_text(*value) + "; give " + wanted);
  }

  void check_point(const char* name, Point point) const {
    for (const double value : {point.x, point.y}) check_number(name, value, -kFarthest, kFarthest);
  }

  void check_name(const std::string& name, const std::string& text) const {
    if (text.empty()) return;
    require(text.size() <= kMaxEventNameBytes, name + " is too long; give one of at most " +
                                                   std::to_string(kMaxEventNameBytes) + " bytes");
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    require(
        std::ranges::none_of(text, is_control) && trimmed(decode_text(text, name)) == trimmed(text),
        name + " is not one line of UTF-8 text; use letters and digits");
  }

  const Event& event_;
};

}  // namespace

void check_event_form(const Event& event) {
  if (const int kind = static_cast<int>(event.kind); !is_event_kind(kind)) {
    throw Error("there is no kind of event " + std::to_string(kind) + "; use one of UF_EVENT_*");
  }
  FormCheck(event).run();
}

}  // namespace underfoot
