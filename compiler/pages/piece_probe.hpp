// Asks the source about one convex area of a page that no break line crosses.
#pragma once

#include <optional>

#include "compiler/pages/draft.hpp"
#include "compiler/pages/held_heights.hpp"
#include "compiler/source/build_input.hpp"
#include "format/convex.hpp"

namespace underfoot {

/// In metres. A line that passes no further than this inside an area does not divide it.
inline constexpr double kLeastCut = 5e-5;

/// Whether some of the outline lies further than `least` to each side of the line.
bool divides(const CutLine& line, const Outline& outline, double least);

/// Places are in cells of the page. For one thread.
class PieceProbe {
 public:
  PieceProbe(BuildInput input, const PageFrame& frame, HeldHeights& stored)
      : input_(input), frame_(frame) {
    around_.as_stored = other_around_.as_stored = [&stored](const Surface& surface, Point p) {
      return stored.of(surface, p);
    };
  }

  /// Samples the middle of the area, which the calls below then speak of.
  void look_at(const Outline& outline);

  std::span<const Surface> column() const { return columns_[0]; }
  Point middle() const { return middle_; }

  /// Whether the column surely holds throughout, without a closer look.
  bool is_uniform() const;

  /// A line across the area at which the column may change, as where a ramp gains the clearance
  /// over the ground. None if it holds throughout.
  std::optional<CutLine> threshold_line();

  /// Whether the surfaces at two places differ in shape, and neither place lacks terrain.
  bool is_edge_between(Point a, Point b);

 private:
  /// None unless it divides the outline. `at` is where the threshold was measured.
  std::optional<CutLine> line_of(const Threshold& threshold, Point at) const;
  std::optional<CutLine> curved_line_towards(Point far);
  std::span<const Threshold> thresholds_at(Point p);

  BuildInput input_;
  const PageFrame& frame_;
  Outline outline_;
  Point middle_;
  Columns columns_, other_columns_;
  Neighbourhood around_{}, other_around_{};
};

}  // namespace underfoot
