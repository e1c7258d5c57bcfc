// An event from a table of settings, and as the C API's struct. Inline, for the layout tool.
#pragma once

#include <cstring>

#include "base/settings/setting.hpp"
#include "base/text/strings.hpp"
#include "runtime/events/event_members.hpp"

namespace underfoot {

inline void read_member(const Setting& given, std::optional<double>& out) {
  out = given.number();
}

inline void read_member(const Setting& given, std::optional<Point>& out) {
  out = given.point();
}

inline void read_member(const Setting& given, std::optional<Box>& out) {
  const std::vector<double> box = given.numbers(4, 4, "[xmin, ymin, xmax, ymax]");
  out = Box{box[0], box[1], box[2], box[3]};
}

inline void read_member(const Setting& given, std::optional<ZRange>& out) {
  const std::vector<double> heights = given.numbers(2, 2, "[low, high]");
  out = {heights[0], heights[1]};
}

inline void read_member(const Setting& given, std::string& out) {
  const bool is_numbered = given.key == "id" && given.kind == Setting::Kind::number;
  out = is_numbered ? exact_text(given.number()) : given.text();
}

/// Takes [[x, y], [x, y], ...] or [x, y, x, y, ...].
inline void read_member(const Setting& given, std::vector<Point>& out) {
  const std::vector<Setting> items = given.items();
  const bool nested = !items.empty() && items.front().kind == Setting::Kind::list;
  if (!nested && items.size() % 2 != 0)
    given.fail("has an x with no y; give [[x, y], [x, y], ...]");
  for (size_t i = 0; i < items.size(); i += nested ? 1 : 2) {
    out.push_back(nested ? items[i].point() : Point{items[i].number(), items[i + 1].number()});
  }
}

inline EventKind read_event_kind(const Setting& table) {
  return event_kind_at(table.require("kind").choice(event_kind_names()));
}

/// Throws Error for a value of the wrong type. It ignores other keys, and leaves the remaining
/// checks to check_event_form().
inline Event read_event(const Setting& table) {
  Event event{read_event_kind(table)};
  for_each_member([&](const auto& member) {
    if (const Setting* given = table.find(member.name)) read_member(*given, event.*member.field);
  });
  return event;
}

/// Its pointers lead into `event`.
inline uf_event c_view_of(const Event& event) {
  uf_event out{};
  out.struct_size = sizeof out;
  out.kind = static_cast<int>(event.kind);
  out.given = given_members(event);
  for_each_given(event, [&]<class Value>(const auto& member, const Value& value) {
    if constexpr (std::is_same_v<Value, std::string>) {
      out.*member.c_field = value.c_str();
    } else if constexpr (std::is_same_v<Value, std::vector<Point>>) {
      out.*member.c_field = &value.front().x;
      out.line_points = value.size();
    } else {
      static_assert(sizeof value == sizeof(out.*member.c_field));
      std::memcpy(&(out.*member.c_field), &value, sizeof value);
    }
  });
  return out;
}

}  // namespace underfoot
