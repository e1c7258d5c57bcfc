// The requests of the Run section.
#pragma once

#include "layout-tool/server/inspect/inspect_routes.hpp"

namespace underfoot::tool {

/// `program` is the `underfoot` that serves and drives.
MirrorSource add_run_routes(Routes& routes, Session& session, const std::filesystem::path& program);

}  // namespace underfoot::tool
