#include "format/database_writer.hpp"

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "format/database.hpp"
#include "format/file_layout.hpp"
#include "format/part_reader.hpp"
#include "format/terrain_codec.hpp"

namespace underfoot {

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

  template <class Values>
  void add_part(PartTag tag, const Values& values, uint32_t flags = PartEntry::kRequired) {
    const size_t bytes = std::span(values).size_bytes();
    directory.push_back({tag, flags, file.size(), bytes, checksum_of(values.data(), bytes)});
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
  state_->end_pages();
  state_->add_part(tag, bytes, 0);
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
