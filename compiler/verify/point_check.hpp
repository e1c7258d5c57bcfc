// Compares a database with the sources at one point.
#pragma once

#include <string>

#include "compiler/verify/source_truth.hpp"

namespace underfoot {

/// In metres.
struct Tolerances {
  double on_posts, on_planes;
};

struct PointVerdict {
  enum class Kind {
    unread,   ///< Neither has terrain, or the page is damaged.
    matched,  ///< The layers and materials are right. The heights may still be over the tolerance.
    on_edge,  ///< It is wrong, but within 1 mm of an edge.
    flagged,  ///< It differs as its status says: a crack was closed, or a limit was reached.
    wrong_layers,
  };

  Kind kind = Kind::unread;
  /// Of the layer that uses most of its tolerance.
  double error = 0, source_z = 0, database_z = 0;
  bool over_tolerance = false;
  std::string problem{};  ///< With wrong_layers.
};

/// For one thread.
class PointCheck {
 public:
  /// For the points of `box`. `terrain` and `source` must outlive it.
  PointCheck(const OpenTerrain& terrain, const Source& source, const Box& box,
             Tolerances tolerances);

  const SourceTruth& truth() const { return truth_; }

  /// `area` is how much ground the point stands for in `departures`.
  PointVerdict check(Point p, double area, Departures& departures);

  /// For two points just either side of an edge. Where both lie on the same posts, as on a draped
  /// kerb, the step between them is exact however far off the posts are. Says what is wrong, if
  /// anything.
  std::string check_step(Point a, Point b);

 private:
  /// Against the sources at `p`, which lies `away` from where the answer was read.
  PointVerdict compare(Point p, double slack, double away);
  bool has_right_material(Point p, const TrueSurface& surface, uint16_t material);
  bool matches_within(Point p, double radius);
  uint16_t cover_at(Point p) const;
  bool is_within_its_error(const TrueColumn& column) const;
  double distance_to_answer(double z) const;

  const OpenTerrain& terrain_;
  const LandCover& cover_;
  Tolerances tolerances_;
  uf::Cursor cursor_;
  SourceTruth truth_;
  Layers answer_{};
  const TrueColumn* column_ = nullptr;  ///< Of the last comparison.
};

}  // namespace underfoot
