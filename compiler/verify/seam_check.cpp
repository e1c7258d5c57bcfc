#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/verify/in_order.hpp"
#include "compiler/verify/pieces.hpp"
#include "compiler/verify/structure.hpp"
#include "format/convex.hpp"
#include "format/surface_reader.hpp"

namespace underfoot {
namespace {

/// Release 0.1.0 drew every lower step as a slope, and recorded no edges.
constexpr double kLeastUnrecordedStep = 0.01;

size_t nearest_to(const Layers& layers, double z) {
  size_t nearest = 0;
  for (size_t k = 1; k < layers.count; ++k) {
    if (std::abs(layers[k].z - z) < std::abs(layers[nearest].z - z)) nearest = k;
  }
  return nearest;
}

/// Walks the borders of one piece.
class BorderWalk {
 public:
  BorderWalk(const OpenTerrain& terrain, bool records_edges, const Piece& piece)
      : terrain_(terrain),
        description_(terrain.description()),
        records_edges_(records_edges),
        piece_(piece),
        epsilon_(border_epsilon(description_.lattice.spacing(description_.finest_level))),
        cursor_(terrain.cursor()),
        pages_(description_, terrain.database().zone_index(), pages_of(terrain.database())) {}

  SeamCheck run() {
    const Box box = piece_.box(description_), all = description_.bounds();
    const CellRect cells = piece_.cells(description_);
    const Lattice& lattice = description_.lattice;
    for (int32_t i = cells.x0; i < cells.x1; ++i) {
      const double from = std::max(box.xmin, lattice.post(piece_.square.level, i, 0).x);
      const double to = std::min(box.xmax, lattice.post(piece_.square.level, i + 1, 0).x);
      if (box.ymin > all.ymin) cross({from, box.ymin}, {to, box.ymin}, {0, -1});
      if (box.ymax < all.ymax) cross({from, box.ymax}, {to, box.ymax}, {0, 1});
    }
    for (int32_t j = cells.y0; j < cells.y1; ++j) {
      const double from = std::max(box.ymin, lattice.post(piece_.square.level, 0, j).y);
      const double to = std::min(box.ymax, lattice.post(piece_.square.level, 0, j + 1).y);
      if (box.xmin > all.xmin) cross({box.xmin, from}, {box.xmin, to}, {-1, 0});
      if (box.xmax < all.xmax) cross({box.xmax, from}, {box.xmax, to}, {1, 0});
    }
    return found_;
  }

 private:
  struct Gap {
    double size = 0;
    Point at;
    double bend = 0;  ///< How much the slopes across the border differ.
  };

  /// Checks one side of one cell, unless the piece beyond it does: the finer, or else the one to
  /// the south or west.
  void cross(Point from, Point to, Point outward) {
    const auto along = [&](double t) {
      return Point{from.x + (to.x - from.x) * t, from.y + (to.y - from.y) * t};
    };
    const auto beyond = [&](Point p) {
      return Point{p.x + outward.x * epsilon_, p.y + outward.y * epsilon_};
    };
    const double end = std::min(0.25, 16 * epsilon_ / (to.x - from.x + to.y - from.y));
    const int own = piece_.square.level;
    std::array<Gap, kMaxSheets> gaps{};
    int coarsest = own;
    bool looked = false;
    for (const double t : {end, 0.5, 1 - end}) {
      const Point p = along(t);
      const int other = description_.zones[terrain_.zone_at(beyond(p))].level;
      if (other < own || (other == own && outward.x + outward.y < 0)) continue;
      looked = true;
      coarsest = std::max(coarsest, other);
      measure(p, outward, gaps);
    }
    if (!looked) return;
    ++found_.borders.examined;
    for (const Gap& gap : gaps) {
      if (gap.size > kSeamTolerance && is_sheer_step(gap, outward, coarsest)) {
        ++found_.sheer_steps;
        continue;
      }
      found_.largest_gap = std::max(found_.largest_gap, gap.size);
      if (gap.size <= kSeamTolerance) continue;
      found_.borders.fail(fmt::format("zone {}: a surface jumps by {:.3f} mm at ({:.3f}, {:.3f})",
                                      piece_.zone, gap.size * 1000, gap.at.x, gap.at.y));
    }
  }

  /// Pairs surfaces that are each other's nearest. One that is left over ends at the border.
  void measure(Point p, Point outward, std::array<Gap, kMaxSheets>& gaps) {
    const Point offset{outward.x * epsilon_, outward.y * epsilon_};
    inside_.read(cursor_, {p.x - offset.x, p.y - offset.y});
    outside_.read(cursor_, {p.x + offset.x, p.y + offset.y});
    if (inside_.damaged || outside_.damaged || outside_.count == 0 ||
        ((inside_[0].status | outside_[0].status) & UF_INEXACT) != 0)
      return;
    const auto rise = [&](const uf_sample& s) {
      return -(s.nx * offset.x + s.ny * offset.y) / s.nz;
    };
    for (size_t k = 0; k < inside_.count; ++k) {
      const uf_sample& other = outside_[nearest_to(outside_, inside_[k].z)];
      if (nearest_to(inside_, other.z) != k) continue;
      const double gap = std::abs(other.z - rise(other) - inside_[k].z - rise(inside_[k]));
      if (!(gap <= gaps[k].size)) {
        gaps[k] = {gap, p, std::abs(rise(other) - rise(inside_[k])) / epsilon_};
      }
    }
  }

  bool has_several_sheets(Point p) const {
    const int level = description_.zones[terrain_.zone_at(p)].level;
    const double side = description_.lattice.spacing(level + kPageShift);
    const Point origin = description_.lattice.origin;
    const PageEntry* page = terrain_.database().find_page(
        {level, static_cast<int32_t>(std::floor((p.x - origin.x) / side)),
         static_cast<int32_t>(std::floor((p.y - origin.y) / side))});
    return page != nullptr && page->sheets > 1;
  }

  /// Whether the tree of the cell at `p` has a line through it.
  bool has_edge_at(Point p) {
    pages_.at(p);
    if (!pages_.is_cut()) return false;
    const PageKey key = pages_.page_key();
    const Page& page = pages_.page(key);
    const double spacing = description_.lattice.spacing(key.level);
    const Point corner = description_.lattice.post(key.level, key.cells().x0, key.cells().y0);
    const Point at{(p.x - corner.x) / spacing, (p.y - corner.y) / spacing};
    const auto cell = [](double place) {
      return std::clamp(static_cast<int>(place), 0, kPageCells - 1);
    };
    const CutCell* cut = page.cut_cell(cell(at.x), cell(at.y));
    for (CutLink link = cut != nullptr ? cut->root : kPieceLink; !is_piece(link);) {
      const CutNode& node = page.cuts.nodes[link];
      const double distance = page.cuts.lines[node.line].distance_to(at);
      if (std::abs(distance) * spacing <= kLeastTolerance) return true;
      link = distance >= 0 ? node.ahead : node.behind;
    }
    return false;
  }

  /// A crease, such as the toe of an embankment, is drawn on a border that it runs within a
  /// millimetre of. Its two slopes then just miss each other.
  bool is_moved_crease(const Gap& gap, Point side) {
    pages_.at(side);
    return gap.size <= gap.bend * kLeastTolerance &&
           !pages_.page(pages_.page_key()).cuts.nodes.empty();
  }

  bool is_sheer_step(const Gap& gap, Point outward, int coarsest) {
    const auto side = [&](double by) {
      return Point{gap.at.x + outward.x * by, gap.at.y + outward.y * by};
    };
    if (description_.endless()) return false;
    if (records_edges_) {
      // An edge that only clips a corner of a cell is left out there, so the cells around are
      // asked.
      constexpr double kBeside = kLeastTolerance / 4;
      const Point p = gap.at;
      return has_edge_at(side(-epsilon_)) || has_edge_at(side(epsilon_)) ||
             is_moved_crease(gap, side(-epsilon_)) || is_moved_crease(gap, side(epsilon_)) ||
             std::ranges::any_of(outline_of(Box{p.x, p.y, p.x, p.y}.grown(kBeside)),
                                 [&](Point near) { return has_edge_at(near); });
    }
    // In a file that records no edges, a finer zone reaches some cells past each step. A step
    // therefore never runs along a seam between two levels whose pages have one sheet each.
    return gap.size >= kLeastUnrecordedStep &&
           (coarsest == piece_.square.level || has_several_sheets(side(epsilon_)) ||
            terrain_.database().find_page(piece_.square)->sheets > 1);
  }

  const OpenTerrain& terrain_;
  const TerrainDescription& description_;
  bool records_edges_;
  Piece piece_;
  double epsilon_;
  uf::Cursor cursor_;
  SurfaceReader pages_;
  Layers inside_{}, outside_{};
  SeamCheck found_;
};

/// An endless world is checked on the pages around its origin.
std::vector<Piece> pieces_to_walk(const TerrainDescription& terrain) {
  if (!terrain.endless()) return pieces_of(terrain);
  std::vector<Piece> pieces(16);
  for (int k = 0; k < 16; ++k) pieces[k].square = {terrain.finest_level, k % 4 - 2, k / 4 - 2};
  return pieces;
}

}  // namespace

SeamCheck check_seams(const OpenTerrain& terrain, Reporter& reporter) {
  const std::vector<Piece> pieces = pieces_to_walk(terrain.description());
  const bool records_edges = terrain.database().provenance().has_value();
  SeamCheck all;
  merge_in_order(
      pieces.size(), reporter, "checking seams",
      [&](size_t k) { return BorderWalk(terrain, records_edges, pieces[k]).run(); },
      [&](const SeamCheck& one) {
        all.borders.merge(one.borders);
        all.largest_gap = std::max(all.largest_gap, one.largest_gap);
        all.sheer_steps += one.sheer_steps;
      });
  return all;
}

}  // namespace underfoot
