// Makes the posts of a level agree with the coarser zones beside them.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/pages/node_graph.hpp"

namespace underfoot {

/// Rounds heights away from seams, so that they compress.
class Rounding {
 public:
  explicit Rounding(double spacing)
      : shift_(rounding_shift(spacing)), per_metre_(std::ldexp(1 / kHeightUnit, -shift_)) {}

  /// `metres` must lie within kMaxHeight of zero.
  int32_t units(double metres) const {
    const double raised = metres * per_metre_ + 0.5;
    const auto whole = static_cast<int32_t>(raised);
    return (whole - (whole > raised ? 1 : 0)) * (1 << shift_);
  }

 private:
  int shift_;
  double per_metre_;
};

/// For one thread. It remembers coarser graphs, which changes nothing but its speed.
class Seams {
 public:
  Seams(BuildInput input, const TerrainDescription& plan, std::span<const ZoneNode> index)
      : input_(input), plan_(plan), index_(index) {}

  /// make_node_graph(), with every node at its final height.
  NodeGraph settled_graph(const Surroundings& around, const Mask& wanted);

  /// The final height of a node whose tie is not free. Nothing if a step in a coarser zone needs it
  /// to have several. `levels` are the coarser_levels() of the cells that read it.
  std::optional<double> tied_height(int level, const Node& node, Tie tie,
                                    const Grid<int8_t>& levels);

  /// Keeps memory bounded. Call it between pages.
  void trim();

 private:
  /// A facet of a coarser cell, and the height that it gives the post in hand.
  struct Candidate {
    const NodeGraph* graph;
    const SampledColumn* sampled;
    uint32_t facet;
    double z;

    SurfacePoint spot() const { return {sampled->at, graph->cells.surfaces[facet]}; }
  };

  /// A cell of a coarser zone that reads the node in hand, and each of its facets.
  struct Neighbour {
    int level;
    int32_t i, j;
    std::vector<Candidate> facets;
  };

  const NodeGraph& block_at(int level, int32_t i, int32_t j);
  void add_candidates(int level, const Node& node, int coarser, int32_t i, int32_t j,
                      std::vector<Candidate>& found);
  std::optional<double> continuation(const Node& node, std::vector<Candidate> found,
                                     int coarser) const;
  bool continues_in(const Node& node, const Candidate& candidate, int coarser) const;

  std::vector<Neighbour> neighbours(int level, const Node& node, const Grid<int8_t>& levels);
  /// The heights that the neighbours need of a node, nearest to its own first. There are several
  /// where a step of theirs ends at the seam, or two of their surfaces lie close.
  std::vector<double> needed_heights(const Node& node, std::span<const Neighbour> around) const;
  /// Gives the facets that read such a node a copy each, at the height of their own surface in the
  /// neighbours. So the step opens where the source has it, even if this level would bridge it.
  void split(NodeGraph& graph, uint32_t node, int level, const Grid<int8_t>& levels);
  /// The height of a node near a seam that no coarser cell reads. It blends from the coarser zone's
  /// height at the seam to the node's own further in.
  std::optional<double> feathered(int level, const Node& node, Tie tie);

  BuildInput input_;
  const TerrainDescription& plan_;
  std::span<const ZoneNode> index_;
  std::unordered_map<uint64_t, NodeGraph> blocks_;
};

}  // namespace underfoot
