// How much earth is moved, and the height at which none is left over.
#pragma once

#include <functional>

#include "compiler/source/fit/grading.hpp"

namespace underfoot::fit {

/// In cubic metres. The ground is taken up or down to the road's own surface.
struct Volumes {
  double cut = 0, fill = 0;
};

/// Within about 0.1 %, and the same on any number of threads.
Volumes measure_volumes(const Grading& grading);

/// Calls `visit(points, area of each)` with about `count` points that are spread evenly over the
/// boxes, in batches, from one thread.
void spread_points(const std::vector<Box>& boxes, double count,
                   const std::function<void(std::span<const Point>, double)>& visit);

/// The height, to a millimetre, by which to raise `road` so that as much is cut as filled.
/// `volumes_at` measures them for a rise. None if the road has no ground under it.
std::optional<double> balancing_rise(const Source& earlier, const Source& road,
                                     const std::function<Volumes(double)>& volumes_at);

}  // namespace underfoot::fit
