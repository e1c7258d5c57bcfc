// What the page asks for in Edit.
#pragma once

#include "layout-tool/server/routes.hpp"
#include "layout-tool/server/session.hpp"

namespace underfoot::tool {

/// The folder, and the layout: reading, editing and saving it.
void add_layout_routes(Routes& routes, Session& session);
/// The sources as a map.
void add_map_routes(Routes& routes, Session& session);
/// The estimate, the scan and its heat map.
void add_scan_routes(Routes& routes, Session& session);
/// Compiling and verifying.
void add_build_routes(Routes& routes, Session& session);

}  // namespace underfoot::tool
