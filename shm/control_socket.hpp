// The socket beside a server's segments, which has their owner and permissions. Neither end blocks.
#pragma once

#include "base/os/file.hpp"
#include "shm/segment_file.hpp"

namespace underfoot {

/// For the process that holds the name. Lets in whoever may write the cursor segment. Throws Error.
Descriptor listen_for_requests(const SegmentNames& names);
/// Closed while too many others are waiting. Throws Error if nobody listens, or access is denied.
Descriptor connect_to_server(const SegmentNames& names);

}  // namespace underfoot
