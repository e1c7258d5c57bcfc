#include "compiler/readback/stored_faces.hpp"

#include <unordered_set>

#include "format/pieces.hpp"

namespace underfoot {

void for_each_cut_page(const Database& database, const Box& box, int finest,
                       const std::function<void(const Page&)>& visit) {
  Page page;
  for (const PageEntry& entry : database.pages()) {
    const PageKey key = PageKey::unpack(entry.key);
    if (database.cuts_of(entry).bytes == 0 || key.level < finest ||
        !database.terrain().lattice.box(key.level, key.cells()).touches(box))
      continue;
    database.read_page(entry, page);
    visit(page);
  }
}

void for_each_stored_face(
    const Database& database, const Box& box, int finest,
    const std::function<void(const std::vector<Vec3>&, const CutFace&)>& visit) {
  // Every page that a face passes over has a copy of it.
  std::unordered_set<uint64_t> seen;
  for_each_cut_page(database, box, finest, [&](const Page& page) {
    for (const CutFace& face : page.cuts.faces) {
      const std::vector<Vec3> whole = corners_of(page.cuts, face, database.terrain().lattice);
      if (!seen.insert(checksum_of(whole.data(), std::span(whole).size_bytes())).second) continue;
      // Corners were rounded when they were stored, so one on the rim may lie just past it.
      const std::vector<Vec3> part = part_over(whole, box.grown(kRimMetres));
      if (!part.empty()) visit(part, face);
    }
  });
}

}  // namespace underfoot
