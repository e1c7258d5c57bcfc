// The verge: a narrow strip around a measured road, over which its roughness fades out.
#pragma once

#include "compiler/source/fit/fitting.hpp"

namespace underfoot::fit {

/// Slopes are flat facets, which cannot follow a rim that has a new height every centimetre. So a
/// grid with a rough rim gets a level verge, whose own rim is smooth and gentler than the slopes.
/// Where it meets the road it has the road's posts, so there is no step however those are placed.
/// It keeps off the sources that were fitted in `earlier`. Any other source is returned as it is.
SourcePtr with_verge(SourcePtr road, const SourcePtr& earlier, const GradeRules& rules);

}  // namespace underfoot::fit
