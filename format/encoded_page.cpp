#include "format/encoded_page.hpp"

#include "base/error.hpp"
#include "format/cut_codec.hpp"
#include "format/page_codec.hpp"
#include "format/pieces.hpp"
#include "format/summary.hpp"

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

}  // namespace underfoot
