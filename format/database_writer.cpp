#include "format/database_writer.hpp"

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "format/cut_codec.hpp"
#include "format/database.hpp"
#include "format/file_layout.hpp"
#include "format/page_codec.hpp"
#include "format/part_reader.hpp"
#include "format/pieces.hpp"
#include "format/summary.hpp"
#include "format/terrain_codec.hpp"

namespace underfoot {

namespace {

void widen_to_terrain(const Sheet& sheet, EncodedPage& page) {
  for (int j = 0; j < kPageCells; ++j) {
    for (int i = 0; i < kPageCells; ++i) {
      const int first = i;
      while (i < kPageCells &&
             (sheet.cell(i, j) & (cell::kAbsent | cell::kOutside | cell::kCut)) == 0)
        ++i;
      for (int post = first; i > first && post <= i; ++post) {
        const int32_t south = sheet.post(post, j), north = sheet.post(post, j + 1);
        page.lowest = std::min(page.lowest, std::min(south, north));
        page.highest = std::max(page.highest, std::max(south, north));
      }
    }
  }
}

void widen_to_cuts(const Page& page, SurfaceKind kind, EncodedPage& encoded) {
  double low = INFINITY, high = -INFINITY;
  const auto widen = [&](double z) { low = std::min(low, z), high = std::max(high, z); };
  for (const Vec3& vertex : page.cuts.vertices) widen(vertex.z);
  for (int at = 0; at < kCellsPerPage; ++at) {
    const int i = at % kPageCells, j = at / kPageCells;
    const CutCell* cut = page.cut_cell(i, j);
    if (cut == nullptr) continue;
    const auto add_piece = [&](const Outline& piece, std::span<const CutSurface> column) {
      for (const CutSurface& surface : column) {
        if ((surface.cell & cell::kOutside) != 0 || (surface.flags & CutSurface::kOnFace) != 0)
          continue;
        for (const Point p : piece) widen(height_of(page, kind, surface, i, j, p));
      }
    };
    for_each_piece(page.cuts, cut->root, outline_of(box_of_cell(i, j)), add_piece);
  }
  if (low > high) return;
  encoded.lowest =
      std::min(encoded.lowest, to_height_units(std::clamp(low, -kMaxHeight, kMaxHeight)));
  encoded.highest =
      std::max(encoded.highest, to_height_units(std::clamp(high, -kMaxHeight, kMaxHeight)));
}

}  // namespace

EncodedPage encode_page(const Page& page, const TerrainDescription& terrain) {
  const SurfaceKind surface = terrain.surface;
  if (page.sheets.empty() || page.sheets.size() > kMaxSheets) {
    throw Error(Fault::internal,
                describe(page.key) + " has " + std::to_string(page.sheets.size()) + " sheets");
  }
  EncodedPage encoded;
  encoded.key = page.key;
  encoded.sheets = page.sheets.size();
  for (const Sheet& sheet : page.sheets) widen_to_terrain(sheet, encoded);
  encoded.bytes = compress_sheets(page.sheets, surface);
  encoded.summary = summarise(page, surface, terrain.lattice.spacing(page.key.level));
  if (page.cuts.empty()) return encoded;
  widen_to_cuts(page, surface, encoded);
  const std::vector<uint8_t> cuts = compress_cuts(page.cuts);
  encoded.bytes.insert(encoded.bytes.end(), cuts.begin(), cuts.end());
  encoded.cuts = {static_cast<uint32_t>(cuts.size()), static_cast<uint32_t>(page.cuts.bytes())};
  return encoded;
}

struct DatabaseWriter::State {
  ReplacingFile file;
  TerrainDescription terrain;
  std::vector<PageKey> expected;
  std::vector<PageEntry> index;
  std::vector<CutEntry> cuts;
  std::vector<uint32_t> summaries;
  std::vector<PartEntry> directory;
  StoredHeights heights;

  State(const std::filesystem::path& path, TerrainDescription&& description)
      : file(path), terrain(std::move(description)), expected(terrain.page_keys()) {}

  void end_pages() {
    if (!directory.empty()) return;
    if (index.size() != expected.size()) {
      throw Error(Fault::internal, describe(expected[index.size()]) + " was never built");
    }
    directory.push_back({kPagesPart, PartEntry::kRequired, sizeof(FileHeader),
                         file.size() - sizeof(FileHeader), 0});
  }

  template <class Value>
  void add_part(PartTag tag, const std::vector<Value>& values) {
    const size_t bytes = values.size() * sizeof(Value);
    directory.push_back(
        {tag, PartEntry::kRequired, file.size(), bytes, checksum_of(values.data(), bytes)});
    file.append(values.data(), bytes);
  }
};

DatabaseWriter::DatabaseWriter(const std::filesystem::path& path, TerrainDescription terrain)
    : state_(std::make_unique<State>(path, std::move(terrain))) {
  const FileHeader unfinished{};
  state_->file.append(&unfinished, sizeof unfinished);
  state_->index.reserve(state_->expected.size());
}

DatabaseWriter::~DatabaseWriter() = default;

void DatabaseWriter::add(const EncodedPage& page) {
  State& s = *state_;
  if (s.index.size() == s.expected.size() || !(page.key == s.expected[s.index.size()])) {
    throw Error(Fault::internal, describe(page.key) + " was built out of turn");
  }
  const uint64_t key = page.key.packed();
  s.index.push_back({key, s.file.size(), checksum_of(page.bytes.data(), page.bytes.size(), key),
                     static_cast<uint32_t>(page.bytes.size()), page.sheets});
  s.cuts.push_back(page.cuts);
  s.file.append(page.bytes.data(), page.bytes.size());
  s.summaries.insert(s.summaries.end(), page.summary.begin(), page.summary.end());
  s.heights = {std::min(s.heights.lowest, page.lowest), std::max(s.heights.highest, page.highest)};
}

void DatabaseWriter::read_page(PageKey key, Page& out) const {
  const State& s = *state_;
  const auto entry = std::ranges::lower_bound(s.index, key.packed(), {}, &PageEntry::key);
  if (entry == s.index.end() || entry->key != key.packed()) {
    throw Error(Fault::internal, describe(key) + " was never built");
  }
  std::vector<uint8_t> bytes(entry->bytes);
  read_exactly(s.file.descriptor(), entry->offset, bytes.data(), bytes.size());
  out.key = key;
  decode_page(bytes, entry->sheets, s.cuts[entry - s.index.begin()], s.terrain, out);
}

void DatabaseWriter::add_optional_part(PartTag tag, std::span<const uint8_t> bytes) {
  State& s = *state_;
  s.end_pages();
  s.directory.push_back(
      {tag, 0, s.file.size(), bytes.size(), checksum_of(bytes.data(), bytes.size())});
  s.file.append(bytes.data(), bytes.size());
}

WrittenDatabase DatabaseWriter::commit() {
  State& s = *state_;
  s.end_pages();
  s.add_part(kSpacePart, encode_space(s.terrain, s.heights));
  s.add_part(kZonesPart, encode_zones(s.terrain.zones));
  s.add_part(kMaterialsPart, encode_materials(s.terrain.materials));
  const std::vector<uint8_t> soil_layers = encode_soil_layers(s.terrain.materials);
  if (!soil_layers.empty()) s.add_part(kSoilPart, soil_layers);
  s.add_part(kIndexPart, s.index);
  if (std::ranges::any_of(s.cuts, [](CutEntry cuts) { return cuts.bytes > 0; }))
    s.add_part(kCutIndexPart, s.cuts);
  s.add_part(kSummariesPart, s.summaries);
  if (s.terrain.endless()) s.add_part(kRecipePart, s.terrain.recipe);

  const size_t directory_bytes = s.directory.size() * sizeof(PartEntry);
  FileHeader header{kMagic,
                    kFormatVersion,
                    static_cast<uint32_t>(s.directory.size()),
                    s.file.size(),
                    s.file.size() + directory_bytes,
                    content_hash_of(s.directory.data(), directory_bytes),
                    0,
                    0};
  header.checksum = checksum_of(&header, offsetof(FileHeader, checksum));
  s.file.append(s.directory.data(), directory_bytes);
  s.file.write_at(0, &header, sizeof header);
  s.file.commit();
  return {hex_text(header.content_hash), header.file_bytes, s.index.size()};
}

}  // namespace underfoot
