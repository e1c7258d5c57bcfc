#include "adapters/hla/event.hpp"

#include <xxhash.h>

#include <array>
#include <cstddef>
#include <cstring>

#include "base/error.hpp"

namespace underfoot::hla {
namespace {

constexpr std::array kKindNames{"flood",   "fire", "patch", "weather", "barrier",
                                "retreat", "undo", "reset", "crater",  "berm"};

struct NumberMember {
  const char* parameter;
  uint32_t bit;
  size_t offset, count;
};

constexpr std::array<NumberMember, 14> kNumberMembers{{
    {"At", UF_GIVEN_AT, offsetof(uf_event, at), 2},
    {"Level", UF_GIVEN_LEVEL, offsetof(uf_event, level), 1},
    {"Stage", UF_GIVEN_STAGE, offsetof(uf_event, stage), 1},
    {"MinDensity", UF_GIVEN_MIN_DENSITY, offsetof(uf_event, min_density), 1},
    {"Radius", UF_GIVEN_RADIUS, offsetof(uf_event, radius), 1},
    {"Fraction", UF_GIVEN_FRACTION, offsetof(uf_event, fraction), 1},
    {"Bounds", UF_GIVEN_BOUNDS, offsetof(uf_event, bounds), 4},
    {"Friction", UF_GIVEN_FRICTION, offsetof(uf_event, friction), 1},
    {"ZRange", UF_GIVEN_Z_RANGE, offsetof(uf_event, z_range), 2},
    {"Wetness", UF_GIVEN_WETNESS, offsetof(uf_event, wetness), 1},
    {"Crest", UF_GIVEN_CREST, offsetof(uf_event, crest), 1},
    {"Depth", UF_GIVEN_DEPTH, offsetof(uf_event, depth), 1},
    {"Height", UF_GIVEN_HEIGHT, offsetof(uf_event, height), 1},
    {"Width", UF_GIVEN_WIDTH, offsetof(uf_event, width), 1},
}};

}  // namespace

SharedEvent::SharedEvent(int kind) {
  numbers_.kind = kind;
}

SharedEvent::SharedEvent(const uf_event& event)
    : numbers_(event),
      id_(event.id != nullptr ? event.id : ""),
      material_(event.material != nullptr ? event.material : ""),
      line_(event.line, event.line + 2 * event.line_points) {
  numbers_.id = numbers_.material = nullptr;
  numbers_.line = nullptr;
  if (event.given >> kNumberMembers.size() != 0 || event.kind > std::ssize(kKindNames)) {
    throw Error("the server has an event that this gateway does not know; run one release of both");
  }
}

SharedEvent::SharedEvent(const Parameters& parameters)
    : id_(decode_text(parameters, "Id")),
      material_(decode_text(parameters, "Material")),
      line_(decode_line(parameters, "Line")) {
  const uint64_t kind = decode_integer(parameters, "Kind", 4);
  if (kind < 1 || kind > kKindNames.size()) throw Error("Kind is missing or unknown");
  numbers_.kind = static_cast<int>(kind);
  for (const auto& [name, bit, offset, count] : kNumberMembers) {
    if (!parameters.contains(name)) continue;
    std::vector<double> values(count);
    decode_floats(parameters, name, values);
    std::memcpy(reinterpret_cast<char*>(&numbers_) + offset, values.data(), count * sizeof(double));
    numbers_.given |= bit;
  }
}

std::vector<const char*> SharedEvent::parameter_names() {
  std::vector<const char*> names{"Kind", "Id", "Material", "Line"};
  for (const NumberMember& member : kNumberMembers) names.push_back(member.parameter);
  return names;
}

std::string SharedEvent::kind_name() const {
  return kKindNames.at(kind() - 1);
}

Parameters SharedEvent::parameters() const {
  Parameters out{{"Kind", encode_integer(kind(), 4)}};
  if (!id_.empty()) out["Id"] = encode_text(id_);
  if (!material_.empty()) out["Material"] = encode_text(material_);
  if (!line_.empty()) out["Line"] = encode_line(line_);
  for (const auto& [name, bit, offset, count] : kNumberMembers) {
    if ((numbers_.given & bit) == 0) continue;
    std::vector<double> values(count);
    std::memcpy(values.data(), reinterpret_cast<const char*>(&numbers_) + offset,
                count * sizeof(double));
    out[name] = encode_floats(values);
  }
  return out;
}

uf_event SharedEvent::c_view() const {
  uf_event view = numbers_;
  view.struct_size = sizeof view;
  view.id = id_.c_str();
  view.material = material_.c_str();
  view.line = line_.data();
  view.line_points = line_.size() / 2;
  return view;
}

uint64_t SharedEvent::digest(uint64_t seed) const {
  std::string all = encode_integer(seed, 8);
  for (const auto& [name, bytes] : parameters()) all.append(name).append(bytes);
  return XXH3_64bits(all.data(), all.size()) | 1;
}

}  // namespace underfoot::hla
