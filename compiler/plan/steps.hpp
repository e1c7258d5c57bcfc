// True steps: places where a source is discontinuous, so that no spacing holds a tolerance.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/json/json.hpp"
#include "compiler/source/source.hpp"

namespace underfoot {

/// A surface that reaches less far than this into a cell, or stops so far short, does not count:
/// an edge that runs along the lattice needs no refining.
inline constexpr double kSliver = 0.004;

enum class StepKind {
  jump,   ///< A surface changes height at once, as at a kerb.
  edge,   ///< One of several surfaces ends, as a deck does.
  rim,    ///< The terrain ends.
  rough,  ///< No step: continuous ground that is over the tolerance at the finest spacing allowed.
};

/// "kerb", "deck edge", "rim" or "rough".
std::string_view name_of(StepKind kind);

struct Step {
  StepKind kind = StepKind::jump;
  Point at;
  double height = 0;  ///< Of a jump or an edge; the error of rough ground; 0 at a rim.
};

/// The step between two columns that have different numbers of surfaces.
Step edge_between(std::span<const Surface> a, std::span<const Surface> b, Point at);

/// The posts that the surface at `p` is made from at `level` lie in this box.
Box support_of(const Lattice& lattice, SurfaceKind surface, int level, Point p);

/// Looks for a step near a point. One for each thread.
class StepFinder {
 public:
  /// A jump counts from `least_height` up. `source` must outlive the finder.
  StepFinder(const Source& source, double least_height)
      : source_(source), least_height_(least_height) {}

  /// A step that parts `from` from some of `around`. A steep slope or a crease is not one.
  std::optional<Step> find(Point from, const Box& around);
  /// The same, and slower: it also looks at the source's landmarks, for a step too narrow to hit.
  std::optional<Step> find_narrow(Point from, const Box& around);
  /// The columns that the last search saw over `around`.
  const Columns& seen() const { return seen_; }

 private:
  void lay_grid(Point from, const Box& around);
  std::optional<Step> search();
  std::optional<Step> close_in(Point a, Point b);

  const Source& source_;
  double least_height_;
  std::vector<Point> points_;
  std::vector<std::pair<double, size_t>> suspects_;
  Columns seen_, along_;
};

/// Neighbouring places of one kind, as one.
struct StepCluster {
  Step highest;
  Box bounds;
  double area = 0;  ///< Of the cells or samples that it affects.
};

/// As `scan` and `verify` report them.
Json steps_json(std::span<const StepCluster> steps);

/// Gathers steps in squares, so that memory follows their length and not the number of samples.
/// The result does not depend on the order of add() and merge(), but for the last bits of `area`.
class StepMap {
 public:
  /// Places closer than `gap` join one cluster.
  explicit StepMap(double gap) : gap_(gap) {}

  void add(const Step& step, double area);
  void merge(const StepMap& other);
  /// By kind, and then the largest first.
  std::vector<StepCluster> clusters() const;

 private:
  using Square = std::tuple<StepKind, int64_t, int64_t>;
  void add(const Square& square, const StepCluster& cluster);

  double gap_;
  std::map<Square, StepCluster> squares_;
};

}  // namespace underfoot
