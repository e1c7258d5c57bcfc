// From an OpenDRIVE file's header to the database's coordinates.
#pragma once

#include "compiler/readers/opendrive/network.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot::opendrive {

/// The CRS of the file's coordinates once its offset is added, or none if they are local. It
/// becomes the database's if that has none. Throws Error.
Crs crs_of(const Network& network, const SourceSpec& spec, Opening& opening);

}  // namespace underfoot::opendrive
