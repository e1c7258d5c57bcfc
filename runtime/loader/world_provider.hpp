// The pages of an endless world, generated as they are wanted.
#pragma once

#include <memory>

#include "runtime/loader/page_provider.hpp"

namespace underfoot {

/// Throws Error if the database's recipe is damaged or of an unknown version.
std::unique_ptr<PageProvider> world_provider(const Database& database);

}  // namespace underfoot
