#include "compiler/shards/records.hpp"

#include <bit>

#include "compiler/readers/byte_lists.hpp"
#include "format/packing.hpp"
#include "format/page_codec.hpp"
#include "format/summary.hpp"
#include "format/terrain_codec.hpp"

namespace underfoot {
namespace {

void put_flag(bool flag, ByteWriter& out) {
  out.put<uint8_t>(flag ? 1 : 0);
}

bool get_flag(ByteReader& in) {
  return in.get<uint8_t>() != 0;
}

void put_optional(const std::optional<double>& value, ByteWriter& out) {
  put_flag(value.has_value(), out);
  if (value) out.put(*value);
}

std::optional<double> get_optional(ByteReader& in) {
  if (!get_flag(in)) return std::nullopt;
  return in.get<double>();
}

std::optional<double> get_positive(ByteReader& in) {
  const std::optional<double> value = get_optional(in);
  require(!value || *value > 0, "a value is out of range");
  return value;
}

void put_messages(const std::vector<Message>& messages, ByteWriter& out) {
  out.put(static_cast<uint32_t>(messages.size()));
  for (const Message& message : messages) {
    put_flag(message.is_warning, out);
    out.put_text(message.text);
  }
}

std::vector<Message> get_messages(ByteReader& in) {
  std::vector<Message> messages(in.get_count(1 + sizeof(uint32_t)));
  for (Message& message : messages) message = {get_flag(in), in.get_text()};
  return messages;
}

void put_terrain(const TerrainDescription& terrain, ByteWriter& out) {
  put_sized(encode_space(terrain, {}), out);
  put_sized(encode_zones(terrain.zones), out);
  put_sized(encode_materials(terrain.materials), out);
  put_sized(encode_soil_layers(terrain.materials), out);
}

TerrainDescription get_terrain(ByteReader& in) {
  TerrainDescription terrain;
  decode_space(get_sized(in), terrain);
  terrain.zones = decode_zones(get_sized(in), terrain.finest_level);
  build_zone_index(terrain.zones);  // It refuses zones that do not tile their rectangle.
  terrain.materials = decode_materials(get_sized(in));
  decode_soil_layers(get_sized(in), terrain.materials);
  return terrain;
}

void put_hazards(const HazardPlan& hazards, ByteWriter& out) {
  out.put(hazards.grid.level);
  out.put(hazards.rivers);
  put_optional(hazards.catchment_km2, out);
  put_list(hazards.mapped, out);
}

HazardPlan get_hazards(ByteReader& in, const TerrainDescription& terrain) {
  HazardPlan hazards;
  LeafGrid& grid = hazards.grid;
  grid.level = in.get<int32_t>();
  require(grid.level >= terrain.finest_level && grid.level <= terrain.finest_level + kMaxLevelSpan,
          "the level of the leaves is out of range");
  grid.cells = terrain.extent().coarsened(grid.level - terrain.finest_level);
  require(uint64_t{grid.tile_columns()} * grid.tile_rows() <= kMaxLeafTiles,
          "it has too many leaves");
  hazards.rivers = in.get<HazardPlan::Rivers>();
  require(hazards.rivers <= HazardPlan::Rivers::mapped, "its kind of rivers is unknown");
  hazards.catchment_km2 = get_positive(in);
  hazards.mapped = get_list<uint32_t>(in);
  for (const uint32_t place : hazards.mapped)
    require(place < grid.cells.area(), "a river lies outside the terrain");
  return hazards;
}

void put_decisions(const CompilePlan& plan, ByteWriter& out) {
  put_terrain(plan.terrain, out);
  put_optional(plan.tolerance, out);
  put_flag(plan.hazards.has_value(), out);
  if (plan.hazards) put_hazards(*plan.hazards, out);
}

}  // namespace

std::vector<uint8_t> encode_head(const ShardHead& head) {
  ByteWriter out;
  const Job& job = head.job;
  out.put(head.shard);
  out.put_text(job.version);
  out.put(job.settings);
  out.put_text(job.first_lines);
  out.put(static_cast<uint32_t>(job.files.size()));
  for (const Job::File& file : job.files) {
    out.put_text(file.name);
    out.put(file.content);
  }
  out.put(job.outcome);
  put_messages(head.messages, out);
  return out.take();
}

ShardHead decode_head(std::span<const uint8_t> bytes) {
  ByteReader in(bytes);
  ShardHead head;
  Job& job = head.job;
  head.shard = in.get<Shard>();
  require(head.shard.index < head.shard.count && head.shard.count <= kMaxShards,
          "its number is out of range");
  job.version = in.get_text();
  job.settings = in.get<ContentHash>();
  job.first_lines = in.get_text();
  job.files.resize(in.get_count(sizeof(uint32_t) + sizeof(ContentHash)));
  for (Job::File& file : job.files) file = {in.get_text(), in.get<ContentHash>()};
  require(std::ranges::is_sorted(job.files), "its files are out of order");
  job.outcome = in.get<ContentHash>();
  head.messages = get_messages(in);
  in.expect_end();
  return head;
}

std::vector<uint8_t> encode_plan(const StoredPlan& stored) {
  ByteWriter out;
  const CompilePlan& plan = stored.plan;
  put_decisions(plan, out);
  out.put_text(plan.name);
  out.put_text(plan.recorded_layout);
  out.put(static_cast<uint32_t>(plan.fitted.size()));
  for (const FittedSource& source : plan.fitted) {
    out.put_text(source.name);
    out.put(source.cut);
    out.put(source.fill);
    put_optional(source.z, out);
  }
  put_flag(stored.has_cover, out);
  put_messages(stored.messages, out);
  return out.take();
}

StoredPlan decode_plan(std::span<const uint8_t> bytes) {
  ByteReader in(bytes);
  StoredPlan stored;
  CompilePlan& plan = stored.plan;
  plan.terrain = get_terrain(in);
  plan.tolerance = get_positive(in);
  if (get_flag(in)) plan.hazards = get_hazards(in, plan.terrain);
  plan.name = in.get_text();
  plan.recorded_layout = in.get_text();
  plan.fitted.resize(in.get_count(2 * sizeof(double)));
  for (FittedSource& source : plan.fitted)
    source = {in.get_text(), in.get<double>(), in.get<double>(), get_optional(in)};
  stored.has_cover = get_flag(in);
  stored.messages = get_messages(in);
  in.expect_end();
  return stored;
}

ContentHash hash_of_plan(const CompilePlan& plan) {
  ByteWriter out;
  put_decisions(plan, out);
  const std::vector<uint8_t> bytes = out.take();
  return content_hash_of(bytes.data(), bytes.size());
}

std::vector<uint8_t> encode_built_page(const BuiltPage& page) {
  static_assert(sizeof(Misfit) == 10 * sizeof(double), "it is stored as it lies in memory");
  ByteWriter out;
  const EncodedPage& stored = page.stored;
  out.put(stored.sheets);
  out.put(stored.lowest);
  out.put(stored.highest);
  out.put(stored.cuts);
  put_list(stored.bytes, out);
  put_list(stored.summary, out);
  out.put(page.misfit);
  put_flag(page.may_be_layered, out);
  put_list(page.annex, out);
  return out.take();
}

BuiltPage decode_built_page(PageKey key, std::span<const uint8_t> bytes) {
  ByteReader in(bytes);
  BuiltPage page{{key, in.get<uint32_t>(), in.get<int32_t>(), in.get<int32_t>(), in.get<CutEntry>(),
                  get_list<uint8_t>(in), get_list<uint32_t>(in)},
                 in.get<Misfit>(),
                 get_flag(in),
                 get_list<uint8_t>(in)};
  in.expect_end();
  const EncodedPage& stored = page.stored;
  require(stored.sheets >= 1 && stored.sheets <= kMaxSheets, "a page's sheets are out of range");
  require(stored.cuts.bytes <= kMaxCutBytes && stored.cuts.stored_bytes <= 2 * stored.cuts.bytes &&
              stored.cuts.stored_bytes <= stored.bytes.size() &&
              stored.bytes.size() - stored.cuts.stored_bytes <= kMaxPageBytes,
          "a page's size is out of range");
  std::span<const uint32_t> summary = stored.summary;
  take_page_summary(summary);
  require(summary.empty(), "a page's summary has bytes left over");
  return page;
}

std::vector<uint8_t> encode_cover(const CoverSampler& sampler, PageKey page, int shift) {
  CoverSamples cover;
  sampler(page, shift, page.cells().coarsened(shift), cover);
  std::vector<uint32_t> codes(cover.materials.begin(), cover.materials.end());
  for (const float density : cover.densities) codes.push_back(std::bit_cast<uint32_t>(density));
  return pack_codes(codes);
}

void decode_cover(std::span<const uint8_t> bytes, PageKey page, int shift, const CellRect& groups,
                  CoverSamples& out) {
  const CellRect all = page.cells().coarsened(shift);
  const auto count = static_cast<size_t>(all.area());
  const std::vector<uint32_t> codes = unpack_codes(bytes, 2 * count);
  out.materials.clear();
  out.densities.clear();
  for_each_in(groups, [&](int32_t i, int32_t j) {
    const size_t place = static_cast<size_t>(j - all.y0) * (all.x1 - all.x0) + (i - all.x0);
    out.materials.push_back(static_cast<uint16_t>(codes[place]));
    out.densities.push_back(std::bit_cast<float>(codes[count + place]));
  });
}

}  // namespace underfoot
