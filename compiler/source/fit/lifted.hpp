// Lays a road on a profile.
#pragma once

#include "compiler/source/fit/profile.hpp"

namespace underfoot::fit {

/// `road` with the profile added to its heights. The result's one part is `road` itself.
SourcePtr lifted(SourcePtr road, std::shared_ptr<const Profile> profile);

}  // namespace underfoot::fit
