// The column that the sources call for at a point, worked out from each source on its own. The
// rules of docs/guides/meshes.md are written out here a second time, so that a fault in the
// compiler's cannot hide.
#pragma once

#include <optional>
#include <vector>

#include "compiler/readback/open_terrain.hpp"
#include "compiler/verify/departures.hpp"
#include "compiler/verify/triangle_set.hpp"
#include "compiler/verify/true_slopes.hpp"

namespace underfoot {

struct TrueSurface {
  double z, slope;
  uint16_t material;  ///< kNoMaterial leaves it to the land cover.
  /// A bit for each raster or road that has a part in it, or kSmoothRegion. A plane has none.
  uint64_t posts;
  bool is_ground = false;  ///< It is the outdoor ground: no deck, and in no tunnel.
  bool is_fitted = false;  ///< It is of a source that was fitted, which later grading leaves alone.
  /// Of a cloud, whose ground and decks each have their own posts. Null for other sources.
  const Field* tin = nullptr;

  static constexpr uint64_t kSmoothRegion = UINT64_MAX;
};

struct TrueColumn {
  std::vector<TrueSurface> surfaces;                     ///< Lowest first.
  std::vector<std::pair<Departure, double>> left_out{};  ///< Each with its height.
};

/// For one thread.
class SourceTruth {
 public:
  /// Answers for the points of `box`. `source` must outlive it.
  SourceTruth(const Source& source, const Box& box);

  /// A steep face over a floor may be a surface or not, so it is one if `answer` has it. `slack` is
  /// added to every distance in the rules. The result is good until the next call.
  const TrueColumn& column_at(Point p, const Layers& answer, double slack = 0);

  /// For two points just either side of an edge. Where that is the rim of a fitted source, slopes
  /// must begin there if the rules call for them, and only then. Says what is wrong, if anything.
  std::string check_rim(Point a, Point b);

  /// The sources here that are no meshes.
  std::vector<const Source*> grids() const;

  /// Every edge of every triangle, and the borders of the other sources and of the land cover.
  std::vector<BreakLine> edges() const;
  std::vector<Point> middles_of_triangles() const;
  bool has_triangle_edge_within(Point p, double distance) const;

  /// Whether a source gives each of its cells a material, which a coarser cell cannot follow.
  bool has_cell_materials_at(Point p);

 private:
  struct Part {
    const Source* source;
    Joint joint;
    std::optional<TriangleSet> triangles;
    std::optional<TrueSlopes> fills{}, cuts{};  ///< Set if it is fitted.
  };

  /// Sets `own_`.
  void read(const Part& part, Point p, const Layers& answer, double slack);
  /// The lowest of `own_` that is no furniture, or null.
  const TrueSurface* road_at(const Part& part, Point p);
  void regrade(const Part& part, Point p, const Layers& answer, double slack);
  /// How far down the cuttings of `part`, and of those before it, may take ground in this range.
  Interval cut_down(const Part& part, Point p, Interval heights) const;
  void read_mesh(const Part& part, Point p, const Layers& answer, double slack);
  void read_grid(const Part& part, Point p);
  void lay_over(const Joint& joint, double slack);

  const Source& source_;
  Box box_;
  std::vector<Part> parts_;
  TrueColumn column_;
  std::vector<TrueSurface> own_;  ///< Of the part in hand.
  std::vector<TriangleSet::Crossing> crossings_;
  Columns sampled_;
};

}  // namespace underfoot
