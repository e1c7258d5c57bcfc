// The ground filter, applied to a cloud one square at a time.
#pragma once

#include "compiler/readers/cloud/point_store.hpp"

namespace underfoot::cloud {

/// The side of those squares, in steps. They tile the plane from its origin.
int64_t filter_side(Steps steps, double pitch);

/// The points of `store` that the filter takes for ground, with its water and decks. `squares` are
/// those that have points. Each is filtered with its surroundings when it is first needed.
std::shared_ptr<const PointStore> filtered_store(std::shared_ptr<const PointStore> store,
                                                 Steps steps, const std::vector<SpotBox>& squares,
                                                 const std::string& name);

}  // namespace underfoot::cloud
