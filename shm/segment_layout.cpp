#include "shm/segment_layout.hpp"

namespace underfoot {

namespace {

template <class Value>
std::span<Value> region(TerrainHeader* header, RegionName name) {
  const Region& place = header->plan.regions[name];
  return {reinterpret_cast<Value*>(reinterpret_cast<std::byte*>(header) + place.offset),
          place.bytes / sizeof(Value)};
}

OverlayBuffer overlay_in(TerrainHeader* header, RegionName name) {
  return OverlayBuffer::at(region<OverlayHead>(header, name).data(), header->leaves);
}

}  // namespace

TerrainView::TerrainView(void* segment)
    : header(static_cast<TerrainHeader*>(segment)),
      zones(region<ZoneRecord>(header, kZoneRegion)),
      neighbours(region<uint32_t>(header, kNeighbourRegion)),
      zone_nodes(region<ZoneNode>(header, kZoneNodeRegion)),
      summary_keys(region<uint64_t>(header, kSummaryKeyRegion)),
      summary_starts(region<uint32_t>(header, kSummaryStartRegion)),
      summary_words(region<uint32_t>(header, kSummaryWordRegion)),
      materials(region<MaterialRecord>(header, kMaterialRegion)),
      friction(region<float>(header, kFrictionRegion)),
      text(region<char>(header, kTextRegion)),
      recipe(region<uint8_t>(header, kRecipeRegion)),
      river_heights(region<uint32_t>(header, kRiverHeightRegion)),
      overlays{overlay_in(header, kEvenOverlayRegion), overlay_in(header, kOddOverlayRegion)},
      earthworks(region<EarthworkTable>(header, kEarthworkRegion)),
      reports(region<CursorReport>(header, kCursorReportRegion)),
      rut_reports(region<CursorReport>(header, kRutReportRegion)),
      slots{region<Shared<uint32_t>>(header, kSlotEntryRegion).data(),
            region<SlotHead>(header, kSlotHeadRegion).data(),
            region<SlotSheet>(header, kSlotSheetRegion).data(), header->plan.slots,
            64 - header->plan.table_bits} {}

}  // namespace underfoot
