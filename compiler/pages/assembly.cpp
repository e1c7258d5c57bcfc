#include "compiler/pages/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace underfoot {
namespace {

class Assembler {
 public:
  Assembler(PageKey key, const Lattice& lattice, const Draft& draft, const FieldSheets& sheets,
            const FaceLists& faces)
      : lattice_(lattice),
        draft_(draft),
        sheets_(sheets),
        faces_(faces),
        page_{key, sheets.sheets},
        face_ids_(faces.faces.size(), kUnused) {}

  Page run() {
    std::vector<uint16_t> numbers(kCellsPerPage);
    Tree tree;
    for (int at = 0; at < kCellsPerPage; ++at) {
      const CutLink root = draft_.roots[at];
      const bool has_faces = !faces_.cells.empty() && !faces_.cells[at].faces.empty();
      if (root == Draft::kNoCell || (root == Draft::kNoTerrain && !has_faces)) continue;
      if (root == Draft::kNoTerrain) {
        tree = outside_under(faces_.cells[at].faces);
      } else if (at == 0 || root != draft_.roots[at - 1]) {
        tree = copy_of(root);
      }
      if (tree.is_plain && !has_faces) {
        for (const CutSurface* s = &surfaces_[tree.link & ~kPieceLink];; ++s) {
          page_.sheets[s->sheet].cells[at] = s->cell;
          if ((s->flags & CutSurface::kTop) != 0) break;
        }
        continue;
      }
      for (uint32_t left = tree.sheets; left != 0; left &= left - 1)
        page_.sheets[std::countr_zero(left)].cells[at] = cell::kCut;
      numbers[at] =
          static_cast<uint16_t>(1 + cells_.add(has_faces ? with_faces(tree.link, faces_.cells[at])
                                                         : CutCell{tree.link, 0, 0, 0}));
    }
    if (cells_.size() > 0) {
      page_.cuts = {std::move(numbers), cells_.take(),  nodes_.take(), lines_.take(),
                    surfaces_.take(),   planes_.take(), lists_.take(), std::move(stored_faces_),
                    vertices_.take()};
    }
    return std::move(page_);
  }

 private:
  static constexpr uint32_t kUnused = UINT32_MAX;

  struct Tree {
    CutLink link = 0;
    uint32_t sheets = 0;    ///< A bit for each that it reads.
    bool is_plain = false;  ///< It is one piece, whose every surface is a sheet of its own.
  };

  Tree copy_of(CutLink link) {
    if (const auto known = copies_.find(link); known != copies_.end()) return known->second;
    return copies_[link] = is_piece(link) ? copy_of_column(draft_.column(link))
                                          : copy_of_node(draft_.node(link));
  }

  Tree copy_of_node(const CutNode& node) {
    const Tree behind = copy_of(node.behind), ahead = copy_of(node.ahead);
    // Two fields that share a sheet have no edge between them.
    if (behind.link == ahead.link && node.behind != node.ahead) return ahead;
    return {nodes_.add({lines_.add(draft_.line(node)), behind.link, ahead.link}),
            behind.sheets | ahead.sheets, false};
  }

  Tree copy_of_column(std::span<const DraftSurface> column) {
    Tree tree{0, 0, true};
    std::vector<CutSurface> copy;
    for (const auto& [field, plane, error, code, flags] : column) {
      const uint8_t sheet = sheets_.sheet_of(field);
      const uint32_t bit = field != nullptr ? 1U << sheet : 0;
      tree.is_plain &=
          (bit & ~tree.sheets) != 0 && plane.z == 0 && plane.rise_x == 0 && plane.rise_y == 0;
      tree.sheets |= bit;
      copy.push_back({planes_.add(plane), error, code, sheet, static_cast<uint8_t>(flags)});
    }
    tree.link = kPieceLink | surfaces_.add(copy);
    return tree;
  }

  /// For a cell that has only walls, which stand on nothing.
  Tree outside_under(std::span<const uint32_t> faces) {
    const double foot = std::ranges::min(faces_.faces[faces.front()].corners, {}, &Vec3::z).z;
    const DraftSurface outside{nullptr, {foot, 0, 0}, 0, cell::kOutside, CutSurface::kTop};
    return copy_of_column({&outside, 1});
  }

  CutCell with_faces(CutLink root, const FaceLists::OfCell& cell) {
    list_.clear();
    for (const uint32_t id : cell.faces) {
      if (face_ids_[id] == kUnused) face_ids_[id] = store(faces_.faces[id]);
      list_.push_back(face_ids_[id]);
    }
    std::ranges::sort(list_);
    return {root, lists_.add(list_), static_cast<uint32_t>(list_.size()), cell.error};
  }

  uint32_t store(const MeshFace& face) {
    // Every page rounds a corner alike, so faces that meet in the source still do.
    const auto rounded = [](double metres) { return std::round(metres * 0x1p20) / 0x1p20 + 0.0; };
    CutFace& stored = stored_faces_.emplace_back(
        CutFace{{}, face.material, face.steep ? CutFace::kSteep : uint16_t{0}});
    for (size_t k = 0; k < 3; ++k) {
      const Vec3& corner = face.corners[k];
      stored.vertices[k] =
          vertices_.add({rounded(corner.x - lattice_.origin.x),
                         rounded(corner.y - lattice_.origin.y), rounded(corner.z)});
    }
    return static_cast<uint32_t>(stored_faces_.size() - 1);
  }

  const Lattice& lattice_;
  const Draft& draft_;
  const FieldSheets& sheets_;
  const FaceLists& faces_;
  Page page_;
  std::unordered_map<CutLink, Tree> copies_;
  std::vector<uint32_t> face_ids_, list_;
  RunTable<CutCell> cells_;
  RunTable<CutNode> nodes_;
  RunTable<CutLine> lines_;
  RunTable<CutSurface> surfaces_;
  RunTable<CutPlane> planes_;
  RunTable<uint32_t> lists_;
  RunTable<Vec3> vertices_;
  std::vector<CutFace> stored_faces_;
};

}  // namespace

Page assemble_page(PageKey key, const Lattice& lattice, const Draft& draft,
                   const FieldSheets& sheets, const FaceLists& faces) {
  return Assembler(key, lattice, draft, sheets, faces).run();
}

}  // namespace underfoot
