#include "layout-tool/server/run/event_json.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace underfoot::tool {
namespace {

constexpr size_t kMaxLineNumbers = 1 << 16;

/// From UF_EVENT_FLOOD on.
const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names{"flood",   "fire",    "patch", "weather",
                                              "barrier", "retreat", "undo",  "reset"};
  return names;
}

struct Member {
  const char* key;
  uint32_t flag;
  std::span<double> numbers;
};

std::array<Member, 11> members_of(uf_event& event) {
  return {{{"at", UF_GIVEN_AT, event.at},
           {"level", UF_GIVEN_LEVEL, {&event.level, 1}},
           {"stage", UF_GIVEN_STAGE, {&event.stage, 1}},
           {"min_density", UF_GIVEN_MIN_DENSITY, {&event.min_density, 1}},
           {"radius", UF_GIVEN_RADIUS, {&event.radius, 1}},
           {"fraction", UF_GIVEN_FRACTION, {&event.fraction, 1}},
           {"bounds", UF_GIVEN_BOUNDS, event.bounds},
           {"friction", UF_GIVEN_FRICTION, {&event.friction, 1}},
           {"z_range", UF_GIVEN_Z_RANGE, event.z_range},
           {"wetness", UF_GIVEN_WETNESS, {&event.wetness, 1}},
           {"crest", UF_GIVEN_CREST, {&event.crest, 1}}}};
}

}  // namespace

RequestedEvent::RequestedEvent(const Setting& given) {
  event.struct_size = sizeof event;
  event.kind = UF_EVENT_FLOOD + static_cast<int>(given.require("kind").choice(kind_names()));
  for (const auto& [key, flag, numbers] : members_of(event)) {
    const Setting* setting = given.find(key);
    if (setting == nullptr) continue;
    event.given |= flag;
    if (numbers.size() == 1) {
      numbers[0] = setting->number();
    } else {
      const char* form = numbers.size() == 2 ? "[a, b]" : "[xmin, ymin, xmax, ymax]";
      std::ranges::copy(setting->numbers(numbers.size(), numbers.size(), form), numbers.begin());
    }
  }
  if (const Setting* setting = given.find("id")) event.id = (id = setting->text()).c_str();
  if (const Setting* setting = given.find("material")) {
    event.material = (material = setting->text()).c_str();
  }
  if (const Setting* setting = given.find("line")) {
    line = setting->numbers(4, kMaxLineNumbers, "[x, y, x, y, ...]");
    if (line.size() % 2 != 0) setting->fail("needs an x and a y for each point");
    event.line = line.data();
    event.line_points = line.size() / 2;
  }
}

Json describe_event(const uf_event& event) {
  Json json = Json::object({{"kind", kind_names().at(event.kind - UF_EVENT_FLOOD)}});
  uf_event copy = event;
  for (const auto& [key, flag, numbers] : members_of(copy)) {
    if ((event.given & flag) == 0) continue;
    json.set(key, numbers.size() == 1 ? Json(numbers[0]) : Json::array_of(numbers));
  }
  if (event.id != nullptr && *event.id != 0) json.set("id", event.id);
  if (event.material != nullptr && *event.material != 0) json.set("material", event.material);
  if (event.line_points > 0) {
    json.set("line", Json::array_of(std::span(event.line, 2 * event.line_points)));
  }
  return json;
}

}  // namespace underfoot::tool
