#include "runtime/query/locate.hpp"

#include <optional>

namespace underfoot {

namespace {

/// The neighbour of `from` that holds a cell, by bisecting the list on the side that the cell
/// faces.
std::optional<uint32_t> find_neighbour(const TerrainView& view, const ZoneRecord& from, int32_t i,
                                       int32_t j) noexcept {
  const CellRect& rect = from.rect;
  const Side side = i < rect.x0 ? kLeft : i >= rect.x1 ? kRight : j < rect.y0 ? kBottom : kTop;
  const auto list = view.neighbours_of(from, side);
  const auto found = std::partition_point(list.begin(), list.end(), [&](uint32_t id) {
    const CellRect& other = view.zones[id].rect;
    return side == kTop || side == kBottom ? other.x1 <= i : other.y1 <= j;
  });
  if (found == list.end() || !view.zones[*found].rect.contains(i, j)) return std::nullopt;
  return *found;
}

}  // namespace

const RecentZone& enter_zone(Cursor& cursor, Position p) noexcept {
  const TerrainView& view = cursor.view;
  const int32_t i = cell_of(p.x), j = cell_of(p.y);
  const auto neighbour =
      find_neighbour(view, view.zones[cursor.recent_zones[cursor.zone_history & 0xFF].id], i, j);
  const uint32_t id = neighbour ? *neighbour : find_zone(view.zone_nodes.data(), i, j);

  const ZoneRecord& zone = view.zones[id];
  const auto shift = static_cast<uint32_t>(zone.level - view.header->finest_level);
  const uint32_t place = cursor.oldest_zone;
  cursor.oldest_zone = (place + 1) % kRecentZones;
  cursor.zone_history = cursor.zone_history << 8 | place;
  const uint64_t to_top = 64 - kFractionBits - shift;
  return cursor.recent_zones[place] = {
             PositionRect::of(zone.rect),
             four::Longs{to_top, to_top},
             PageKey{zone.level, 0, 0}.packed(),
             id,
             shift,
             static_cast<float>(kHeightUnit / (cursor.finest_spacing * (1 << shift)))};
}

}  // namespace underfoot
