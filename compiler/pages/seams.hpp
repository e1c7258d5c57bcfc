// The posts of a field at one level, made to agree with the coarser zones beside them.
#pragma once

#include <cmath>
#include <map>
#include <span>
#include <tuple>

#include "compiler/pages/surroundings.hpp"
#include "compiler/source/build_input.hpp"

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

/// For one thread. It remembers the posts of coarser levels, which changes nothing but its speed.
class Seams {
 public:
  Seams(BuildInput input, const TerrainDescription& plan, std::span<const ZoneNode> index)
      : input_(input), plan_(plan), index_(index) {}

  /// The heights of `posts`, in metres. A post that a coarser cell reads lies on that cell's
  /// surface, and the next few blend from there to the field's own. Each is a function of its place
  /// alone, so pages agree wherever they meet.
  Grid<double> settled_posts(const Field& field, const Surroundings& around, const Mask& posts);

  /// Keeps memory bounded. Call it between pages.
  void trim();

 private:
  /// The height that the surface of a `coarser` level gives to post (i, j) of `level`.
  double coarser_height(const Field& field, int level, int32_t i, int32_t j, int coarser);

  BuildInput input_;
  const TerrainDescription& plan_;
  std::span<const ZoneNode> index_;
  std::map<std::pair<const Field*, uint64_t>, Grid<double>> blocks_;
};

}  // namespace underfoot
