#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "runtime/events/event_members.hpp"

namespace underfoot {
namespace {

class FormCheck {
 public:
  explicit FormCheck(const Event& event) : event_(event) {}

  void run() const {
    for_each_given(event_, [&](const auto& member, const auto&) { check_belongs(member.name); });
    check_needs();
    for_each_given(event_, [&](const auto& member, const auto& value) {
      check(member.name, member.limits, value);
    });
  }

 private:
  void require(bool holds, const std::string& message, Fault fault = Fault::argument) const {
    if (!holds) throw Error(fault, row_of(event_.kind).name + ": " + message);
  }

  void check_belongs(const std::string& name) const {
    const std::vector<std::string>& allowed = row_of(event_.kind).members;
    if (std::ranges::count(allowed, name) > 0) return;
    std::string known;
    for (const std::string& member : allowed)
      known.append(known.empty() ? "" : ", ").append(member);
    require(false, name + " does not belong to this event, which takes " +
                       (known.empty() ? "nothing" : known) + "; leave it out");
  }

  /// The members that each kind must have, and those that exclude each other.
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
      require(e.radius != 0.0, "radius is 0; give one above 0");
    } else if (e.kind == EventKind::weather) {
      require(e.wetness.has_value(), "give wetness, from 0 to 1");
    } else if (e.kind == EventKind::barrier) {
      require(e.line.size() >= 2, "give a line of two points or more");
      require(e.crest.has_value(), "give crest, the height of its top");
    } else if (e.kind == EventKind::crater) {
      require(e.at.has_value(), "give at, its centre");
      require(e.radius.has_value(), "give radius, from its centre to its edge");
      require(e.depth.has_value(), "give depth, that of its centre below the ground");
      check("radius", {kLeastEarthworkReach, kMostEarthworkReach}, e.radius.value_or(0));
    } else if (e.kind == EventKind::berm) {
      require(e.line.size() >= 2, "give a line of two points or more");
      require(e.height.has_value(), "give height, that of its top above the ground");
      require(e.width.has_value(), "give width, from foot to foot");
    }
  }

  void check(const std::string& name, MemberLimits limits, double value) const {
    if (value >= limits.least && value <= limits.most) return;
    const std::string wanted = std::isfinite(value) ? "one from " + exact_text(limits.least) +
                                                          " to " + exact_text(limits.most)
                                                    : "a finite number";
    require(false, name + " cannot be " + exact_text(value) + "; give " + wanted);
  }

  void check(const std::string& name, MemberLimits limits, Point point) const {
    for (const double value : {point.x, point.y}) check(name, limits, value);
  }

  void check(const std::string& name, MemberLimits limits, const Box& box) const {
    for (const double value : {box.xmin, box.ymin, box.xmax, box.ymax}) check(name, limits, value);
    require(box.width() > 0 && box.height() > 0,
            name + " hold no area; give them as xmin, ymin, xmax, ymax");
  }

  void check(const std::string& name, MemberLimits limits, const ZRange& range) const {
    for (const double value : range) check(name, limits, value);
    require(range[0] <= range[1], name + " is upside down; give the lower first");
  }

  void check(const std::string& name, MemberLimits limits, const std::vector<Point>& line) const {
    require(line.size() <= kMaxLinePoints,
            "its " + name + " has " + std::to_string(line.size()) + " points, and the most is " +
                std::to_string(kMaxLinePoints) + "; simplify or split it",
            Fault::limit);
    for (const Point point : line) check(name, limits, point);
  }

  void check(const std::string& name, MemberLimits, const std::string& text) const {
    require(text.size() <= kMaxEventNameBytes, name + " is too long; give one of at most " +
                                                   std::to_string(kMaxEventNameBytes) + " bytes");
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    // The conversion drops whatever is not valid.
    const bool is_utf8 = boost::locale::conv::utf_to_utf<char>(text) == text;
    require(std::ranges::none_of(text, is_control) && is_utf8,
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
