// Lays a source into the ground, which is cut and filled to meet it.
#pragma once

#include <memory>

#include "compiler/source/fit/grading.hpp"
#include "compiler/source/fit/profile.hpp"

namespace underfoot::fit {

/// The earlier sources of `grading`, regraded, with `road` added as one more part. `road` is the
/// one that `grading` was made for, or that with its furniture. `lift` is null unless it is lifted.
SourcePtr combine_fitted(std::shared_ptr<const Grading> grading, SourcePtr road,
                         std::shared_ptr<const Profile> lift);

}  // namespace underfoot::fit
