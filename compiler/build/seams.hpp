// Makes the posts of a level agree with the coarser zones beside them.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/build/patch.hpp"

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

/// For one thread. It remembers coarser patches, which changes nothing but its speed.
class Seams {
 public:
  Seams(const Scene& scene, const TerrainDescription& plan, std::span<const ZoneNode> index)
      : scene_(scene), plan_(plan), index_(index) {}

  /// make_patch(), with every node at its final height.
  Patch settled_patch(const Surroundings& around, const Mask& wanted);

  /// The height of a node of `level` whose tie is not free: the coarser surface's at a seam, and
  /// more and more its own further in. Nothing if its surface does not continue in that zone.
  std::optional<double> blend(int level, const Node& node, Tie tie);

  /// Keeps memory bounded. Call it between pages.
  void trim();

 private:
  /// A facet of a coarser cell, and the height that it gives the post in hand.
  struct Candidate {
    const Patch* patch;
    const Site* site;
    uint32_t facet;
    double z;
  };

  const Patch& block_at(int level, int32_t i, int32_t j);
  std::vector<Candidate> candidates(int level, const Node& node, int coarser);
  bool continues_in(const Node& node, const Candidate& candidate, int coarser) const;

  const Scene& scene_;
  const TerrainDescription& plan_;
  std::span<const ZoneNode> index_;
  std::unordered_map<uint64_t, Patch> blocks_;
};

}  // namespace underfoot
