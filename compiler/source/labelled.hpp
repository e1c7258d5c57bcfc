// Adds what a layout says about a source, apart from its shape.
#pragma once

#include "compiler/source/source.hpp"

namespace underfoot {

/// `source` with this name() and joint, and with `spacing` as the requested spacing of its details.
SourcePtr named(SourcePtr source, std::string name, std::optional<double> spacing = {},
                Joint joint = {});

/// `source` with this land_cover().
SourcePtr covered(SourcePtr source, std::shared_ptr<const LandCover> cover);

}  // namespace underfoot
