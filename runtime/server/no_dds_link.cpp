// Takes the place of dds_link.cpp in a build without Cyclone DDS. No link can be made.

#include "base/error.hpp"
#include "runtime/server/dds_link.hpp"

namespace underfoot {

void require_replication() {
  throw Error(
      "--lead and --follow need Cyclone DDS, and this server was built without it; leave them "
      "out, or use a build for Linux that has UNDERFOOT_REPLICATION=ON");
}

DdsLink::DdsLink(const PeerOptions& /*options*/, const os::Wakeup& /*wake*/) {
  require_replication();
}

DdsLink::Domain::~Domain() {}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
bool DdsLink::write(DdsTopic /*topic*/, Bytes /*message*/) {
  return false;
}

std::vector<Bytes> DdsLink::take(DdsTopic /*topic*/) {
  return {};
}

uint32_t DdsLink::followers() const {
  return 0;
}

bool DdsLink::has_leader() const {
  return false;
}

}  // namespace underfoot
