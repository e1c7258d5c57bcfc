#include "shm/terrain_image.hpp"

#include <algorithm>
#include <bit>

#include "format/cut_summary.hpp"
#include "format/hazard_parts.hpp"

namespace underfoot {

namespace {

void write_zones(const Database& database, const TerrainView& view) {
  uint32_t next = 0;
  ZoneRecord* record = view.zones.data();
  for (const Zone& zone : database.terrain().zones) {
    record->rect = zone.rect;
    record->level = zone.level;
    for (const Side side : {kTop, kBottom, kLeft, kRight}) {
      record->lists[side] = next;
      for (const uint32_t id : zone.neighbours[side]) view.neighbours[next++] = id;
    }
    (record++)->lists.back() = next;
  }
  std::copy(database.zone_index().begin(), database.zone_index().end(), view.zone_nodes.begin());
}

uint32_t* write_summary(const SheetSummary& summary, int thinning, uint32_t* out) {
  SummaryHead head = summary.head;
  const int side = (1 << head.detail) + 1;
  head.detail -= thinning;
  *out++ = std::bit_cast<uint32_t>(head);
  *out++ = summary.errors[thinning];
  for (int j = 0; j < side; j += 1 << thinning) {
    for (int i = 0; i < side; i += 1 << thinning) *out++ = summary.posts[j * side + i];
  }
  return std::copy(summary.mask.begin(), summary.mask.end(), out);
}

void write_summaries(const Database& database, int thinning, const TerrainView& view) {
  auto rest = database.summaries();
  uint32_t* out = view.summary_words.data();
  for (size_t page = 0; page < database.pages().size(); ++page) {
    view.summary_keys[page] = database.pages()[page].key;
    view.summary_starts[page] = static_cast<uint32_t>(out - view.summary_words.data());
    if (is_cut_summary(rest.data())) {
      out = std::ranges::copy(take_page_summary(rest), out).out;
      continue;
    }
    for (auto records = take_page_summary(rest); !records.empty();) {
      const SheetSummary summary = take_sheet_summary(records);
      out = write_summary(summary, thinning_of(summary.head, thinning), out);
    }
  }
}

void write_text_and_materials(const TerrainDescription& terrain, const TerrainView& view) {
  uint32_t end = 0;
  const auto add_text = [&](const std::string& text) {
    std::copy(text.begin(), text.end(), &view.text[end]);
    return std::exchange(end, end + text.size() + 1);
  };
  add_text(terrain.crs);
  for (size_t id = 0; id < terrain.materials.size(); ++id) {
    const Material& m = terrain.materials[id];
    view.materials[id] = {add_text(m.name),     m.friction,   m.friction_wet,
                          m.rolling_resistance, m.vegetation, m.soil};
    view.friction[id] = m.friction;
    view.friction[kMaxMaterials + id] = m.friction_wet;
    view.friction[size_t{2} * kMaxMaterials + id] = m.vegetation;
  }
}

}  // namespace

TerrainView write_terrain_image(const Database& database, const SegmentPlan& plan, void* segment) {
  const TerrainDescription& terrain = database.terrain();
  auto* header = new (segment) TerrainHeader{};
  header->identity.version = kSegmentVersion;
  database.content_hash().copy(header->content_hash.data(), header->content_hash.size() - 1);
  header->plan = plan;
  header->lattice = terrain.lattice;
  header->extent = terrain.extent();
  header->finest_level = terrain.finest_level;
  header->surface = terrain.surface;
  header->frame_origin = terrain.frame_origin;
  header->lowest = database.lowest();
  header->highest = database.highest();
  header->tolerance =
      terrain.endless() ? 0 : database.provenance().value_or(Provenance{NAN, {}}).tolerance;
  header->has_cuts = database.has_cuts() ? 1 : 0;
  header->pages = database.pages().size();
  header->posts = terrain.endless() ? 0 : terrain.count_posts();
  if (plan.mebibytes_for_floods == 0) header->leaves = read_hazard_head(database).grid;

  const TerrainView view(segment);
  write_zones(database, view);
  write_summaries(database, static_cast<int>(plan.summary_thinning), view);
  write_text_and_materials(terrain, view);
  std::copy(terrain.recipe.begin(), terrain.recipe.end(), view.recipe.begin());
  return view;
}

}  // namespace underfoot
