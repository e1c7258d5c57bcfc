#include "compiler/derive/decks.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "compiler/derive/deck_square.hpp"
#include "compiler/source/surface.hpp"
#include "format/pieces.hpp"

namespace underfoot {
namespace {

using Keys = std::set<DeckSquareKey>;

/// An approach can be narrower than a leaf, so detailed terrain is followed this many squares from
/// where a deck meets the ground.
constexpr int kApproachSquares = 10;
/// Beyond that the network runs on for two leaves, to reach one that is walkable; at most this far.
constexpr int kMostMarginSquares = 4;
constexpr size_t kMostSquares = kMaxDeckNodes / (kDeckSquareNodes * kDeckSquareNodes);

class NetworkBuilder {
 public:
  NetworkBuilder(const TerrainDescription& terrain, const LeafGrid& grid,
                 const SurfaceReader::PageSource& read_page, Reporter& reporter)
      : terrain_(terrain),
        grid_(grid),
        read_page_(read_page),
        reporter_(reporter),
        zone_index_(build_zone_index(terrain.zones)),
        bounds_(squares_over(terrain.bounds())) {}

  DeckNetwork build(std::span<const PageKey> layered) {
    const Keys structures = squares_with_structures(layered);
    survey(structures);
    Keys front = those_with(structures, &DeckSquare::has_joint), approaches = front;
    for (int step = 0; step < kApproachSquares; ++step) {
      Keys next = around(front, 1);
      std::erase_if(next, [&](DeckSquareKey key) { return approaches.contains(key); });
      survey(next);
      front = those_with(next, &DeckSquare::is_detailed);
      approaches.insert(front.begin(), front.end());
    }
    const double margin = std::ceil(2 * terrain_.lattice.spacing(grid_.level) / kDeckSquareSide);
    survey(around(approaches, static_cast<int>(std::min<double>(margin, kMostMarginSquares))));
    if (!too_large_) return merged();
    reporter_.warn(fmt::format(
        "decks, tunnels and the ground around them cover more than {:.1f} km2, so routes will keep "
        "to the outdoor ground; leave out roofs and trees with `exclude`",
        kMaxDeckNodes * kDeckSpacing * kDeckSpacing / 1e6));
    return {};
  }

 private:
  CellRect squares_over(const Box& box) const {
    const Point origin = terrain_.lattice.origin;
    const auto square = [](double metres) {
      constexpr double kFurthest = INT32_MAX / kDeckSquareNodes - 2;
      return int32_t(std::clamp(std::floor(metres / kDeckSquareSide), -kFurthest, kFurthest));
    };
    return {square(box.xmin - origin.x), square(box.ymin - origin.y),
            square(box.xmax - origin.x) + 1, square(box.ymax - origin.y) + 1};
  }

  /// Stops at the end of the row in which `keys` passes kMostSquares.
  void add_squares(const CellRect& wanted, Keys& keys) const {
    const CellRect squares = wanted.clipped(bounds_);
    for (int32_t j = squares.y0; j < squares.y1 && keys.size() <= kMostSquares; ++j) {
      for (int32_t i = squares.x0; i < squares.x1; ++i) keys.insert({i, j});
    }
  }

  Keys squares_with_structures(std::span<const PageKey> layered) const {
    Keys all;
    std::mutex mutex;
    tbb::parallel_for(size_t{0}, layered.size(), [&](size_t index) {
      Page page;
      read_page_(layered[index], page);
      Keys keys;
      for (int j = 0; j < kPageCells; ++j) add_row(page, j, keys);
      const std::lock_guard lock(mutex);
      if (all.size() <= kMostSquares) all.merge(keys);
    });
    return all;
  }

  static bool has_structure(const Page& page, int i, int j) {
    const auto is_structure = [](uint16_t code) { return (code & kOffGround) != 0; };
    bool found = std::ranges::any_of(
        page.sheets, [&](const Sheet& sheet) { return is_structure(sheet.cell(i, j)); });
    if (const CutCell* cut = page.cut_cell(i, j)) {
      for_each_piece(page.cuts, cut->root, outline_of(box_of_cell(i, j)),
                     [&](const Outline&, std::span<const CutSurface> column) {
                       found |= std::ranges::any_of(column, is_structure, &CutSurface::cell);
                     });
    }
    return found;
  }

  void add_row(const Page& page, int j, Keys& keys) const {
    const CellRect cells = page.key.cells();
    for (int i = 0; i < kPageCells; ++i) {
      const int first = i;
      while (i < kPageCells && has_structure(page, i, j)) ++i;
      if (i == first) continue;
      const CellRect run{cells.x0 + first, cells.y0 + j, cells.x0 + i, cells.y0 + j + 1};
      add_squares(squares_over(terrain_.lattice.box(page.key.level, run).grown(kDeckSpacing)),
                  keys);
    }
  }

  Keys around(const Keys& keys, int reach) const {
    Keys all;
    for (const auto [i, j] : keys) {
      add_squares({i - reach, j - reach, i + reach + 1, j + reach + 1}, all);
    }
    return all;
  }

  Keys those_with(Keys keys, bool DeckSquare::*property) const {
    std::erase_if(keys,
                  [&](DeckSquareKey key) { return too_large_ || !(squares_.at(key).*property); });
    return keys;
  }

  void survey(const Keys& keys) {
    std::vector<std::pair<DeckSquareKey, DeckSquare*>> fresh;
    for (const DeckSquareKey key : keys) {
      if (!squares_.contains(key)) fresh.emplace_back(key, &squares_[key]);
    }
    too_large_ |= squares_.size() > kMostSquares;
    if (too_large_ || fresh.empty()) return;
    tbb::parallel_for(tbb::blocked_range<size_t>(0, fresh.size()), [&](const auto& range) {
      SurfaceReader surfaces(terrain_, zone_index_, read_page_);
      for (size_t k = range.begin(); k < range.end(); ++k) {
        *fresh[k].second = survey_deck_square(fresh[k].first, terrain_.lattice, grid_, surfaces);
      }
    });
    for (const auto& [key, square] : fresh) nodes_ += square->part.nodes.size();
    too_large_ = nodes_ > kMaxDeckNodes;
  }

  DeckNetwork merged() {
    DeckNetwork all;
    std::vector<uint32_t>& closed = all.closed_leaves;
    all.nodes.reserve(nodes_);
    for (auto& [key, square] : squares_) {
      const DeckNetwork part = std::move(square.part);
      all.nodes.insert(all.nodes.end(), part.nodes.begin(), part.nodes.end());
      closed.insert(closed.end(), part.closed_leaves.begin(), part.closed_leaves.end());
    }
    std::ranges::sort(all.nodes, {}, &DeckNode::order);
    std::ranges::sort(closed);
    closed.erase(std::unique(closed.begin(), closed.end()), closed.end());
    return all;
  }

  const TerrainDescription& terrain_;
  const LeafGrid& grid_;
  const SurfaceReader::PageSource& read_page_;
  Reporter& reporter_;
  std::vector<ZoneNode> zone_index_;
  CellRect bounds_;  ///< In squares.
  std::map<DeckSquareKey, DeckSquare> squares_;
  size_t nodes_ = 0;
  bool too_large_ = false;
};

}  // namespace

DeckNetwork build_deck_network(const TerrainDescription& terrain, const LeafGrid& grid,
                               std::span<const PageKey> layered,
                               const SurfaceReader::PageSource& read_page, Reporter& reporter) {
  if (layered.empty()) return {};
  return NetworkBuilder(terrain, grid, read_page, reporter).build(layered);
}

}  // namespace underfoot
