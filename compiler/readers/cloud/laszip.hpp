// LAZ, through the LASzip library, which is loaded when it is first needed.
#pragma once

#include "base/os/shared_library.hpp"
#include "compiler/readers/cloud/las_file.hpp"

namespace underfoot::cloud {

/// The one that UNDERFOOT_LASZIP names, else the one that came with this program, else the
/// system's. It is not open if there is none.
const os::SharedLibrary& laszip_library();

/// As read_las_points(). Without the library, the Error says how to get it.
void decompress_points(const LasHeader& header, const LasSink& sink);

}  // namespace underfoot::cloud
