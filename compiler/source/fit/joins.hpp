// Joins: the places where a fitted source meets one that was fitted before it.
#pragma once

#include <vector>

#include "compiler/source/fit/fitting.hpp"

namespace underfoot::fit {

/// A point of the later source's rim, with the earlier source's height and gradient there.
struct Join {
  Vec3 at;
  Point gradient;
  double step;    ///< How far the rim lies above that.
  bool overlaps;  ///< The earlier source goes on under or over the later one.
};

/// Whether one of the parts of `earlier` that were fitted comes near `box`.
bool has_fitted_near(const Source& earlier, const Box& box);

/// At most a quarter of a metre apart, wherever the ground beside `rim` is a fitted source.
std::vector<Join> find_joins(const Rim& rim, const Source& earlier);

}  // namespace underfoot::fit
