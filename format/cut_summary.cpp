#include "format/cut_summary.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "format/bytes.hpp"
#include "format/pieces.hpp"
#include "format/plane_fit.hpp"
#include "format/summary.hpp"

namespace underfoot {
namespace {

/// Surfaces whose heights come this near, in metres, are one layer.
constexpr double kLayerGap = 0.3;
/// The edge of a layer is followed down to squares of 2^this cells.
constexpr int kEdgeShift = 2;

/// One surface of one piece. A cell that is not cut is one piece.
struct Stretch {
  double low = INFINITY, high = -INFINITY;
  uint32_t piece = 0, first_point = 0, end_point = 0;
  uint16_t cell = 0;
  uint8_t i = 0, j = 0;
};

struct Square {
  int i = 0, j = 0, shift = kPageShift;
  std::vector<uint32_t> stretches;  ///< By their lowest height.
  std::vector<SummaryPlane> planes;
  size_t first_quarter = 0;  ///< 0 unless it has been divided.
};

class CutSummariser {
 public:
  CutSummariser(const Page& page, SurfaceKind surface, double spacing)
      : page_(page),
        surface_(surface),
        wanted_error_(std::min(kSummaryDeckError, spacing * kPageCells / 200)) {}

  std::vector<uint32_t> run() {
    for (int j = 0; j < kPageCells; ++j) {
      for (int i = 0; i < kPageCells; ++i) add_cell(i, j);
    }
    last_layer_of_piece_.resize(pieces_);
    Square root;
    root.stretches.resize(stretches_.size());
    for (uint32_t k = 0; k < stretches_.size(); ++k) root.stretches[k] = k;
    std::ranges::stable_sort(root.stretches, {}, [&](uint32_t k) { return stretches_[k].low; });
    add_square(std::move(root));
    // With one layer there may be 1 + 4 + 16 squares, which is as fine as a plain summary.
    const size_t most_squares = most_layers_ == 1 ? 21 : 64 * most_layers_ * most_layers_;
    while (!worst_.empty() && squares_.size() + 4 <= most_squares) {
      const size_t square = worst_.top().second;
      worst_.pop();
      divide(square);
    }
    std::vector<uint32_t> words{kCutSummaryMark, 0, 0};
    write(0, kCutSummaryRoot, words);
    words[1] = static_cast<uint32_t>(words.size());
    return words;
  }

 private:
  void add_cell(int i, int j) {
    const auto begin_stretch = [&](uint16_t code) {
      const auto first = static_cast<uint32_t>(points_.size());
      stretches_.push_back(
          {INFINITY, -INFINITY, pieces_, first, first, code, uint8_t(i), uint8_t(j)});
    };
    const auto add_point = [&](const Vec3& point) {
      Stretch& own = stretches_.back();
      own.low = std::min(own.low, point.z), own.high = std::max(own.high, point.z);
      ++own.end_point;
      points_.push_back(point);
    };
    size_t before = stretches_.size();
    const auto end_piece = [&] {
      most_layers_ = std::max(most_layers_, stretches_.size() - before);
      before = stretches_.size();
      ++pieces_;
    };
    if (const CutCell* cut = page_.cut_cell(i, j)) {
      const auto add_piece = [&](const Outline& piece, std::span<const CutSurface> column) {
        for (const CutSurface& surface : column) {
          begin_stretch(surface.cell);
          for_each_hull_point(page_, surface_, surface, i, j, piece, add_point);
        }
        end_piece();
      };
      return for_each_piece(page_.cuts, cut->root, outline_of(box_of_cell(i, j)), add_piece);
    }
    const int apron = apron_of(surface_);
    for (const Sheet& sheet : page_.sheets) {
      if (!sheet.has(i, j)) continue;
      begin_stretch(sheet.cell(i, j));
      for (int y = j - apron; y <= j + 1 + apron; ++y) {
        for (int x = i - apron; x <= i + 1 + apron; ++x) {
          add_point({1.0 * x, 1.0 * y, sheet.post(x, y) * kHeightUnit});
        }
      }
    }
    end_piece();
  }

  /// Places that have no terrain go with the lowest layer, whose height they follow.
  std::vector<std::vector<uint32_t>> layers_of(const Square& square) const {
    std::vector<std::vector<uint32_t>> layers(1);
    double top = NAN;
    for (const uint32_t k : square.stretches) {
      const Stretch& stretch = stretches_[k];
      if ((stretch.cell & cell::kOutside) != 0) {
        layers.front().push_back(k);
        continue;
      }
      if (stretch.low > top + kLayerGap && layers.size() < kMaxSheets) layers.emplace_back();
      layers.back().push_back(k);
      top = std::fmax(top, stretch.high);
    }
    return layers;
  }

  size_t count_pieces(std::span<const uint32_t> stretches) {
    ++layer_serial_;
    size_t count = 0;
    for (const uint32_t k : stretches) {
      uint32_t& last = last_layer_of_piece_[stretches_[k].piece];
      count += std::exchange(last, layer_serial_) != layer_serial_ ? 1 : 0;
    }
    return count;
  }

  uint16_t typical_cell(std::span<const uint32_t> layer) const {
    CellTally tally;
    for (const uint32_t k : layer) tally.add(stretches_[k].cell, 1);
    return tally.typical();
  }

  SummaryPlane fit(const Square& square, std::span<const uint32_t> layer) const {
    const double side = 1 << square.shift;
    const auto for_each_point = [&](auto&& visit) {
      for (const uint32_t k : layer) {
        for (uint32_t p = stretches_[k].first_point; p < stretches_[k].end_point; ++p) {
          const Vec3& point = points_[p];
          visit((point.x - square.i) / side - 0.5, (point.y - square.j) / side - 0.5,
                point.z / kHeightUnit);
        }
      }
    };
    PlaneFit sums;
    for_each_point([&](double x, double y, double z) { sums.add(x, y, z); });
    const FittedPlane best = sums.plane().value_or(FittedPlane{});
    const auto whole = [](double units) {
      return static_cast<int32_t>(std::clamp<double>(std::round(units), -INT32_MAX, INT32_MAX));
    };
    SummaryPlane plane{whole(best.z), whole(best.dzdx), whole(best.dzdy), 0, typical_cell(layer)};
    double worst = 0, low = INFINITY, high = -INFINITY;
    for_each_point([&](double x, double y, double z) {
      worst = std::max(worst, std::abs(z - (plane.z + plane.rise_x * x + plane.rise_y * y)));
      low = std::min(low, z), high = std::max(high, z);
    });
    // The exact answer is interpolated in floats, from the corner of a cell that a steep plane may
    // be far above.
    const double arithmetic = kArithmetic / kHeightUnit + std::max(0.0, high - low) / (1 << 10);
    plane.error = static_cast<uint32_t>(std::min<double>(worst + arithmetic, UINT32_MAX));
    return plane;
  }

  void add_square(Square square) {
    const size_t pieces = count_pieces(square.stretches);
    const bool layered = pieces < square.stretches.size();
    double need = 0;
    for (const std::vector<uint32_t>& layer : layers_of(square)) {
      SummaryPlane plane = fit(square, layer);
      const double error = plane.error * kHeightUnit;
      // The square with the greatest need is divided first. A large error among several layers
      // counts 2 or more, the edge of a layer 1 to 2, and any other error less than 1.
      if (error > wanted_error_) need = std::max(need, 1 - wanted_error_ / error);
      if (layered && error > kSummaryDeckError) need = std::max(need, 2 + error);
      if (count_pieces(layer) < pieces) {
        plane.cell |= SummaryPlane::kPartial;
        if (square.shift > kEdgeShift) need = std::max(need, 1 + 0.1 * square.shift);
      }
      square.planes.push_back(plane);
    }
    if (need > 0 && square.shift > 0) worst_.emplace(need, squares_.size());
    squares_.push_back(std::move(square));
  }

  void divide(size_t parent) {
    const std::vector<uint32_t> stretches = std::move(squares_[parent].stretches);
    const int i = squares_[parent].i, j = squares_[parent].j, shift = squares_[parent].shift - 1;
    squares_[parent].first_quarter = squares_.size();
    std::array<Square, 4> quarters;
    for (const uint32_t k : stretches) {
      quarters[2 * (stretches_[k].j >> shift & 1) + (stretches_[k].i >> shift & 1)]
          .stretches.push_back(k);
    }
    for (int q = 0; q < 4; ++q) {
      Square& quarter = quarters[q];
      quarter.i = i + (q % 2 << shift), quarter.j = j + (q / 2 << shift), quarter.shift = shift;
      add_square(std::move(quarter));
    }
  }

  void write(size_t index, size_t link, std::vector<uint32_t>& words) const {
    const Square& square = squares_[index];
    const size_t offset = words.size();
    if (square.first_quarter != 0) {
      words[link] = SummaryLink::to(offset, 0).word;
      words.resize(offset + 4);
      for (size_t q = 0; q < 4; ++q) write(square.first_quarter + q, offset + q, words);
      return;
    }
    words[link] = SummaryLink::to(offset, square.planes.size()).word;
    for (const SummaryPlane& plane : square.planes) {
      const auto own = std::bit_cast<std::array<uint32_t, kSummaryPlaneWords>>(plane);
      words.insert(words.end(), own.begin(), own.end());
    }
  }

  static constexpr double kArithmetic = 1e-4;

  const Page& page_;
  SurfaceKind surface_;
  double wanted_error_;
  std::vector<Vec3> points_;
  std::vector<Stretch> stretches_;
  uint32_t pieces_ = 0, layer_serial_ = 0;
  std::vector<uint32_t> last_layer_of_piece_;
  size_t most_layers_ = 1;
  std::vector<Square> squares_;
  std::priority_queue<std::pair<double, size_t>> worst_;
};

/// Squares lie one after another, depth first. Returns where the next begins.
size_t check_square(std::span<const uint32_t> summary, SummaryLink link, size_t start, int shift,
                    size_t materials) {
  const size_t words = link.planes() == 0 ? 4 : link.planes() * kSummaryPlaneWords;
  require(link.offset() == start && start + words <= summary.size() &&
              link.planes() <= kMaxSheets && (link.planes() > 0 || shift > 0),
          "a summary's square is out of range");
  const SummarySquare square{&summary[start], link.planes(), shift};
  for (uint32_t plane = 0; plane < square.planes; ++plane) {
    require((square[plane].cell & cell::kMaterialMask) < materials,
            "it names a material that does not exist");
  }
  size_t end = start + words;
  for (size_t q = 0; link.planes() == 0 && q < 4; ++q) {
    end = check_square(summary, {summary[start + q]}, end, shift - 1, materials);
  }
  return end;
}

}  // namespace

std::vector<uint32_t> summarise_cut_page(const Page& page, SurfaceKind surface, double spacing) {
  return CutSummariser(page, surface, spacing).run();
}

std::span<const uint32_t> take_cut_summary(std::span<const uint32_t>& words, size_t materials) {
  require(words.size() > kCutSummaryRoot && words[1] > kCutSummaryRoot && words[1] <= words.size(),
          "it ends early");
  const std::span<const uint32_t> summary = words.first(words[1]);
  require(check_square(summary, {summary[kCutSummaryRoot]}, kCutSummaryRoot + 1, kPageShift,
                       materials) == summary.size(),
          "it has bytes left over");
  words = words.subspan(summary.size());
  return summary;
}

}  // namespace underfoot
