// An event, as the command line, scenarios, journals and the C API all describe it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot {

/// The values are those of UF_EVENT_*.
enum class EventKind {
  flood = 1,
  fire,
  patch,
  weather,
  barrier,
  retreat,
  undo,
  reset,
  crater,
  berm
};

inline bool is_earthwork(EventKind kind) {
  return kind == EventKind::crater || kind == EventKind::berm;
}

/// Forest and shrub burn at this density; grass and pavement do not.
inline constexpr double kDefaultMinDensity = 0.2;
/// Of a barrier or a berm.
inline constexpr size_t kMaxLinePoints = 4096;
/// In metres: from the centre of a crater, or the line of a berm, to its edge.
inline constexpr double kLeastEarthworkReach = 0.05, kMostEarthworkReach = 500;
/// Of a flood's id and of a material's name.
inline constexpr size_t kMaxEventNameBytes = 63;

/// The lower height first.
using ZRange = std::array<double, 2>;

/// The members mean what uf_event's do. Each has a row in event_members.hpp.
struct Event {
  EventKind kind = EventKind::reset;
  std::string id = {};
  std::optional<Point> at = {};
  std::optional<double> level = {}, stage = {};
  std::optional<double> min_density = {}, radius = {}, fraction = {};
  std::optional<Box> bounds = {};
  std::optional<ZRange> z_range = {};
  std::optional<double> friction = {};
  std::string material = {};
  std::optional<double> wetness = {};
  std::optional<double> crest = {};
  std::vector<Point> line = {};
  std::optional<double> depth = {}, height = {}, width = {};
};

/// Throws Error unless the event has the members of its kind and no others, each finite and in its
/// range. It needs no terrain.
void check_event_form(const Event& event);

}  // namespace underfoot
