#include "format/cut_codec.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "format/bytes.hpp"
#include "format/packing.hpp"

namespace underfoot {
namespace {

/// Records are stored as differences between words of this type, which is that of their members.
template <class Record>
using WordOf = std::conditional_t<alignof(Record) == 8, uint64_t,
                                  std::conditional_t<alignof(Record) == 4, uint32_t, uint16_t>>;

template <class Record>
using WordsOf = std::array<WordOf<Record>, sizeof(Record) / sizeof(WordOf<Record>)>;

/// A plane of bytes shorter than this is not worth an entropy table of its own.
constexpr size_t kLeastBlock = 256;

/// Each word is stored less the same word of the record before. Then come all the records' first
/// bytes, all their second bytes, and so on.
template <class Record>
void append_records(const std::vector<Record>& records, Plain& plain) {
  const size_t count = records.size(), start = plain.bytes.size();
  uint8_t* out = plain.grow(count * sizeof(Record));
  WordsOf<Record> before{};
  for (size_t k = 0; k < count; ++k) {
    const auto words = std::bit_cast<WordsOf<Record>>(records[k]);
    for (size_t w = 0; w < words.size(); ++w) before[w] = words[w] - before[w];
    const auto bytes = std::bit_cast<std::array<uint8_t, sizeof(Record)>>(before);
    for (size_t b = 0; b < bytes.size(); ++b) out[b * count + k] = bytes[b];
    before = words;
  }
  for (size_t b = 1; count >= kLeastBlock && b <= sizeof(Record); ++b) {
    plain.block_ends.push_back(start + b * count);
  }
}

template <class Record>
void read_records(ByteReader& in, size_t count, std::vector<Record>& records) {
  const std::span<const uint8_t> planes = in.get_bytes(count * sizeof(Record));
  records.resize(count);
  WordsOf<Record> words{};
  for (size_t k = 0; k < count; ++k) {
    std::array<uint8_t, sizeof(Record)> bytes;
    for (size_t b = 0; b < bytes.size(); ++b) bytes[b] = planes[b * count + k];
    const auto differences = std::bit_cast<WordsOf<Record>>(bytes);
    for (size_t w = 0; w < words.size(); ++w) words[w] += differences[w];
    records[k] = std::bit_cast<Record>(words);
  }
}

/// False for a NaN too.
bool are_moderate(std::initializer_list<double> values) {
  return std::ranges::all_of(values, [](double value) { return std::abs(value) <= 1e12; });
}

void check_numbers(const Cuts& cuts) {
  bool sound = true;
  for (const CutLine& line : cuts.lines) {
    sound &= are_moderate({line.c}) && std::abs(line.a * line.a + line.b * line.b - 1) < 1e-3;
  }
  for (const CutPlane& p : cuts.planes) sound &= are_moderate({p.z, p.rise_x, p.rise_y});
  for (const Vec3& v : cuts.vertices) sound &= are_moderate({v.x, v.y, v.z});
  require(sound, "a line, plane or vertex is out of range");
}

void check_columns(const Page& page, size_t materials) {
  int run = 0;
  for (const CutSurface& surface : page.cuts.surfaces) {
    require(surface.plane < page.cuts.planes.size() && surface.error >= 0 &&
                (surface.sheet == CutSurface::kNoSheet || surface.sheet < page.sheets.size()) &&
                (surface.cell & (cell::kAbsent | cell::kCut)) == 0 &&
                (surface.cell & cell::kMaterialMask) < materials && ++run <= kMaxSheets,
            "a surface of a cut cell is out of range");
    if ((surface.flags & CutSurface::kTop) != 0) run = 0;
  }
  require(run == 0, "a column has no end");
}

void check_trees(const Cuts& cuts) {
  struct Size {
    uint32_t depth, pieces;
  };
  std::vector<Size> sizes;
  const auto size_of = [&](CutLink link) {
    require((link & ~kPieceLink) < (is_piece(link) ? cuts.surfaces.size() : sizes.size()),
            "a cut cell's tree is out of order");
    return is_piece(link) ? Size{0, 1} : sizes[link];
  };
  for (const CutNode& node : cuts.nodes) {
    const Size behind = size_of(node.behind), ahead = size_of(node.ahead);
    sizes.push_back({1 + std::max(behind.depth, ahead.depth),
                     ahead.pieces + (node.behind == node.ahead ? 0 : behind.pieces)});
    require(node.line < cuts.lines.size() && sizes.back().depth <= kMaxCutDepth &&
                sizes.back().pieces <= kMaxCellPieces,
            "a cut cell's tree is out of range");
  }
  for (const CutCell& cell : cuts.cells) size_of(cell.root);
}

void check_faces(const Cuts& cuts, size_t materials) {
  bool sound = true;
  for (const CutCell& cell : cuts.cells) {
    sound &= cell.faces <= kMaxCellFaces && cell.face_error >= 0 &&
             uint64_t{cell.first_face} + cell.faces <= cuts.face_lists.size();
  }
  for (const uint32_t face : cuts.face_lists) sound &= face < cuts.faces.size();
  for (const CutFace& face : cuts.faces) {
    sound &= face.material < materials && std::ranges::max(face.vertices) < cuts.vertices.size();
  }
  require(sound, "a face is out of range");
}

}  // namespace

std::vector<uint8_t> compress_cuts(const Cuts& cuts) {
  Plain plain;
  Cuts::for_each_array(cuts, [&](const auto& array) {
    const auto count = static_cast<uint32_t>(array.size());
    std::memcpy(plain.grow(sizeof count), &count, sizeof count);
    append_records(array, plain);
  });
  return pack(plain);
}

void decompress_cuts(std::span<const uint8_t> bytes, size_t cut_bytes, size_t materials,
                     Page& page) {
  Cuts& cuts = page.cuts;
  ByteReader in(unpack(bytes, cut_bytes + Cuts::kArrays * sizeof(uint32_t)));
  Cuts::for_each_array(cuts, [&](auto& array) { read_records(in, in.get<uint32_t>(), array); });
  in.expect_end();
  require(cuts.bytes() == cut_bytes && cuts.cell_numbers.size() == kCellsPerPage &&
              std::ranges::max(cuts.cell_numbers) <= cuts.cells.size(),
          "its cut cells are out of range");
  check_numbers(cuts);
  check_columns(page, materials);
  check_trees(cuts);
  check_faces(cuts, materials);
}

}  // namespace underfoot
