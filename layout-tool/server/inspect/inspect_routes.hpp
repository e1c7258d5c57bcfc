// The requests of the Inspect section, and of the generator.
#pragma once

#include <functional>
#include <memory>

#include "layout-tool/server/routes.hpp"
#include "layout-tool/server/session.hpp"

namespace underfoot {
class OpenTerrain;
}

namespace underfoot::tool {

/// Gives a terrain that has the events of the run, or null.
using MirrorSource = std::function<std::shared_ptr<const OpenTerrain>()>;

/// Answers come from `mirror` while that is the compiled terrain, so they show water and burns.
void add_inspect_routes(Routes& routes, Session& session, const MirrorSource& mirror);

void add_generator_routes(Routes& routes, Session& session);

}  // namespace underfoot::tool
