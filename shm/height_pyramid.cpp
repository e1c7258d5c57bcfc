#include "shm/height_pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace underfoot {

namespace {

constexpr int kSmallCells = 4, kSmallAcross = kPageCells / kSmallCells;
constexpr int32_t kNoTop = INT32_MIN;

int32_t with_margin(int64_t height) {
  return static_cast<int32_t>(
      std::min<int64_t>(height + HeightPyramid::kMargin, HeightPyramid::kUnbounded));
}

/// Both kinds of surface are weighted means of their posts, so none rises above this post.
int32_t highest_post(const Sheet& sheet, int apron, int i, int j) {
  int32_t highest = kNoTop;
  for (int y = j - apron; y <= j + 1 + apron; ++y) {
    for (int x = i - apron; x <= i + 1 + apron; ++x) highest = std::max(highest, sheet.post(x, y));
  }
  return highest;
}

int32_t top_of_plain_cell(const Sheet& sheet, int apron, int i, int j) {
  if (!sheet.has(i, j)) return kNoTop;
  if ((sheet.cell(i, j) & cell::kOutside) != 0) return HeightPyramid::kUnbounded;
  return with_margin(highest_post(sheet, apron, i, j));
}

/// Takes one row of small squares. Most rows have terrain in every cell, and go by whole rows of
/// posts.
void raise_row(const Sheet& sheet, int apron, int row, int32_t* tops) {
  const int first = row * kSmallCells;
  const uint16_t* cells = &sheet.cells[size_t{kPageCells} * first];
  uint16_t flags = 0;
  for (int at = 0; at < kSmallCells * kPageCells; ++at) flags |= cells[at];
  if ((flags & (cell::kAbsent | cell::kOutside)) != 0) {
    for (int j = first; j < first + kSmallCells; ++j) {
      for (int i = 0; i < kPageCells; ++i) {
        int32_t& top = tops[i / kSmallCells];
        top = std::max(top, top_of_plain_cell(sheet, apron, i, j));
      }
    }
    return;
  }
  std::array<int32_t, kPageStride> columns;
  columns.fill(kNoTop);
  for (int j = first - apron; j <= first + kSmallCells + apron; ++j) {
    // Compilers vectorise a loop whose count is a multiple of the vector's width.
    const int32_t* posts = &sheet.posts[Sheet::post_index(-1, j)];
    for (int i = 0; i < kPageCells; ++i) columns[i] = std::max(columns[i], posts[i]);
    for (int i = kPageCells; i < kPageStride; ++i) columns[i] = std::max(columns[i], posts[i]);
  }
  for (int square = 0; square < kSmallAcross; ++square) {
    int32_t highest = kNoTop;
    for (int i = -apron; i <= kSmallCells + apron; ++i)
      highest = std::max(highest, columns[1 + square * kSmallCells + i]);
    tops[square] = std::max(tops[square], with_margin(highest));
  }
}

/// Over the whole of cell (i, j).
double highest_of(const CutPlane& plane, int i, int j) {
  return plane.height_at({plane.rise_x > 0 ? i + 1.0 : i, plane.rise_y > 0 ? j + 1.0 : j});
}

/// Measures the cut cells of one page.
class CutCellSurvey {
 public:
  struct Findings {
    double highest = -kMaxHeight;  ///< In metres.
    uint32_t parts = 0;
    bool is_flagged = false, has_only_faces = true;
  };

  CutCellSurvey(const Page& page, int apron, const Lattice& lattice) : page_(page), apron_(apron) {
    const double spacing = lattice.spacing(page.key.level);
    const CellRect cells = page.key.cells();
    const Vec3 corner{cells.x0 * spacing, cells.y0 * spacing, 0};
    faces_.reserve(page.cuts.faces.size());
    for (const CutFace& face : page.cuts.faces) {
      const auto vertex = [&](int k) { return page.cuts.vertices[face.vertices[k]] - corner; };
      faces_.push_back(ceiling_of(vertex(0), vertex(1), vertex(2), spacing));
    }
  }

  Findings of(const CutCell& cut, int i, int j) const {
    Findings found{.parts = cut.faces, .is_flagged = cut.face_error != 0};
    for (const uint32_t id : page_.cuts.faces_of(cut)) {
      const Ceiling& face = faces_[id];
      found.highest = std::max(found.highest, std::min(face.highest, highest_of(face.plane, i, j)));
    }
    add_pieces(cut.root, i, j, found);
    return found;
  }

 private:
  /// A face lies under both of these.
  struct Ceiling {
    CutPlane plane;
    double highest;
  };

  static Ceiling ceiling_of(const Vec3& a, const Vec3& b, const Vec3& c, double spacing) {
    // A ray also meets a face a micrometre beyond the cell. Up to this slope the margin covers
    // that.
    constexpr double kSteepest = 100;
    const double highest = std::max({a.z, b.z, c.z});
    const Vec3 normal = cross(b - a, c - a);
    if (std::abs(normal.x) + std::abs(normal.y) >= kSteepest * std::abs(normal.z))
      return {{highest, 0, 0}, highest};
    const double east = -normal.x / normal.z, north = -normal.y / normal.z;
    // Resting the plane on the corners keeps it above a sliver, whose normal is mostly rounding.
    const auto foot = [&](const Vec3& v) { return v.z - east * v.x - north * v.y; };
    return {{std::max({foot(a), foot(b), foot(c)}), east * spacing, north * spacing}, highest};
  }

  void add_pieces(CutLink link, int i, int j, Findings& found) const {
    const Cuts& cuts = page_.cuts;
    for (; !is_piece(link); link = cuts.nodes[link].ahead) {
      const CutNode& node = cuts.nodes[link];
      if (node.behind != node.ahead) add_pieces(node.behind, i, j, found);
    }
    ++found.parts;
    for (const CutSurface& surface : cuts.column(link)) {
      const bool has_sheet = surface.sheet != CutSurface::kNoSheet;
      const double posts =
          has_sheet ? highest_post(page_.sheets[surface.sheet], apron_, i, j) * kHeightUnit : 0;
      found.highest = std::max(found.highest, highest_of(cuts.planes[surface.plane], i, j) + posts);
      found.is_flagged |= (surface.cell & cell::kOutside) != 0 || surface.error != 0;
      found.has_only_faces &= (surface.flags & CutSurface::kOnFace) != 0 && !has_sheet;
    }
  }

  const Page& page_;
  int apron_;
  std::vector<Ceiling> faces_;
};

void measure_cut_page(const Page& page, int apron, const Lattice& lattice, PageTops& out) {
  const CutCellSurvey survey(page, apron, lattice);
  std::vector<int32_t> tops(kCellsPerPage, kNoTop);
  const auto square_of = [&](int at) -> int32_t& {
    return out.pyramid
        .of_4[at / kPageCells / kSmallCells * kSmallAcross + at % kPageCells / kSmallCells];
  };
  for (int at = 0; at < kCellsPerPage; ++at) {
    const int i = at % kPageCells, j = at / kPageCells;
    out.cells[at] = 0;
    if (const CutCell* cut = page.cut_cell(i, j)) {
      const CutCellSurvey::Findings found = survey.of(*cut, i, j);
      tops[at] = found.is_flagged ? HeightPyramid::kUnbounded
                                  : with_margin(static_cast<int64_t>(
                                        std::min(found.highest, 2 * kMaxHeight) / kHeightUnit));
      if (found.has_only_faces && !found.is_flagged) out.cells[at] = cell_top::kOnlyFaces;
      out.pyramid.most_parts = std::max(out.pyramid.most_parts, found.parts);
    } else {
      for (const Sheet& sheet : page.sheets)
        tops[at] = std::max(tops[at], top_of_plain_cell(sheet, apron, i, j));
    }
    square_of(at) = std::max(square_of(at), tops[at]);
  }
  for (int at = 0; at < kCellsPerPage; ++at) {
    const int64_t drop = (int64_t{square_of(at)} - tops[at]) / cell_top::kDropUnit;
    out.cells[at] |= std::min<int64_t>(drop, INT16_MAX) << 1;
  }
}

}  // namespace

void measure_tops(const Page& page, SurfaceKind surface, const Lattice& lattice, PageTops& out) {
  HeightPyramid& pyramid = out.pyramid;
  pyramid.of_4.fill(kNoTop);
  pyramid.of_16.fill(kNoTop);
  pyramid.most_parts = 0;
  if (page.cuts.empty()) {
    for (const Sheet& sheet : page.sheets) {
      for (int row = 0; row < kSmallAcross; ++row)
        raise_row(sheet, apron_of(surface), row, &pyramid.of_4[size_t{kSmallAcross} * row]);
    }
  } else {
    measure_cut_page(page, apron_of(surface), lattice, out);
  }
  for (int at = 0; at < kSmallAcross * kSmallAcross; ++at) {
    int32_t& large = pyramid.of_16[at / kSmallAcross / 4 * 4 + at % kSmallAcross / 4];
    large = std::max(large, pyramid.of_4[at]);
  }
  pyramid.page = std::ranges::max(pyramid.of_16);
}

}  // namespace underfoot
