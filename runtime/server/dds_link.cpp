#include "runtime/server/dds_link.hpp"

#include <dds/dds.h>
#include <dds/ddsrt/log.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "base/os/peers.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"

/// Generated from message.idl. A sample is one dds_sequence_t.
extern "C" const dds_topic_descriptor_t underfoot_Message_desc;

namespace underfoot {
namespace {

constexpr size_t kMaxConfigBytes = 1 << 20;

/// Cyclone says why it failed only in its log, which would otherwise go to standard error.
struct Complaint {
  std::mutex mutex;
  std::string first;
} complaint;

void keep_complaint(void* /*argument*/, const dds_log_data_t* entry) {
  const std::lock_guard lock(complaint.mutex);
  if (complaint.first.empty() && (entry->priority & (DDS_LC_FATAL | DDS_LC_ERROR)) != 0) {
    complaint.first = trimmed({entry->message, entry->size});
  }
}

dds_entity_t checked(dds_entity_t entity, const PeerOptions& options) {
  if (entity >= 0) return entity;
  const std::lock_guard lock(complaint.mutex);
  throw Error(Fault::io,
              "Cyclone DDS cannot start: " +
                  (complaint.first.empty() ? dds_strretcode(entity) : complaint.first) +
                  "; check that no other leader on this host has --port " +
                  std::to_string(options.port) +
                  (options.dds_config.empty() ? "" : ", and check " + options.dds_config.string()));
}

std::string element(const std::string& name, const std::string& content) {
  return "<" + name + ">" + content + "</" + name + ">";
}

/// The leader has one fixed port and calls nobody. A follower calls that port from any of its own.
std::string configuration(const PeerOptions& options, const os::Peers& peers) {
  const std::string port = std::to_string(options.port);
  const std::string general =
      element("Interfaces", "<NetworkInterface address=\"" + peers.own_address() + "\"/>") +
      element("Transport", "udp") + element("AllowMulticast", "false");
  const std::string role =
      options.leader.empty()
          ? element("ParticipantIndex", "0") +
                element("Ports", element("Base", port) + element("MulticastDataOffset", "0") +
                                     element("UnicastMetaOffset", "0") +
                                     element("UnicastDataOffset", "0"))
          : element("ParticipantIndex", "none") +
                element("Peers", "<Peer address=\"" + peers.first_address() + ":" + port + "\"/>");
  const std::string discovery = role + element("Tag", "underfoot-" + port) +
                                element("SPDPInterval", "250ms") + element("LeaseDuration", "4s");
  // With the default high-water marks, a follower that has stalled would make the leader wait.
  const std::string marks = element("WhcHigh", "1 GiB") + element("WhcHighInit", "1 GiB") +
                            element("WhcAdaptive", "false");
  // Cyclone stops several receiving threads by sending them packets from this host, which the
  // socket filter may drop. So it gets only one.
  const std::string internal =
      element("Watermarks", marks) + element("MultipleReceiveThreads", "false");
  std::string own =
      element("General", general) + element("Discovery", discovery) + element("Internal", internal);
  if (options.dds_config.empty()) return own;
  return std::string(trimmed(read_text_file(options.dds_config, kMaxConfigBytes))) + "," + own;
}

using Qos = std::unique_ptr<dds_qos_t, void (*)(dds_qos_t*)>;

Qos qos_of(DdsTopic topic) {
  Qos qos(dds_create_qos(), dds_delete_qos);
  const auto history = topic == DdsTopic::events ? DDS_HISTORY_KEEP_ALL : DDS_HISTORY_KEEP_LAST;
  dds_qset_reliability(qos.get(), DDS_RELIABILITY_RELIABLE, 0);
  dds_qset_durability(qos.get(), DDS_DURABILITY_TRANSIENT_LOCAL);
  dds_qset_history(qos.get(), history, 1);
  dds_qset_durability_service(qos.get(), 0, history, 1, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED,
                              DDS_LENGTH_UNLIMITED);
  return qos;
}

void raise_wakeup(dds_entity_t /*reader*/, void* wake) {
  static_cast<const os::Wakeup*>(wake)->raise();
}

}  // namespace

void require_replication() {}

DdsLink::Domain::~Domain() {
  if (handle > 0) dds_delete(handle);
}

DdsLink::DdsLink(const PeerOptions& options, const os::Wakeup& wake) {
  const bool leads = options.leader.empty();
  const os::Peers peers(leads ? options.followers : std::vector{options.leader}, options.port);
  dds_set_log_sink(keep_complaint, nullptr);
  const std::vector<int> inherited = os::udp_sockets();
  domain_.handle = checked(dds_create_domain(0, configuration(options, peers).c_str()), options);
  // Cyclone listens on every interface, and has no setting for whom it hears.
  for (const int socket : os::udp_sockets()) {
    if (std::count(inherited.begin(), inherited.end(), socket) == 0) peers.admit_only_these(socket);
  }

  const dds_entity_t participant = checked(dds_create_participant(0, nullptr, nullptr), options);
  const std::unique_ptr<dds_listener_t, void (*)(dds_listener_t*)> listener(
      dds_create_listener(const_cast<os::Wakeup*>(&wake)), dds_delete_listener);
  dds_lset_data_available(listener.get(), raise_wakeup);
  for (const DdsTopic which : {DdsTopic::events, DdsTopic::state}) {
    const Qos qos = qos_of(which);
    const char* name = which == DdsTopic::events ? "underfoot_events" : "underfoot_state";
    const dds_entity_t topic = checked(
        dds_create_topic(participant, &underfoot_Message_desc, name, qos.get(), nullptr), options);
    ends_[static_cast<size_t>(which)] =
        checked(leads ? dds_create_writer(participant, topic, qos.get(), nullptr)
                      : dds_create_reader(participant, topic, qos.get(), listener.get()),
                options);
  }
}

bool DdsLink::write(DdsTopic topic, Bytes message) {
  const auto length = static_cast<uint32_t>(message.size());
  const dds_sequence_t sample{length, length, message.data(), false};
  return dds_write(ends_[static_cast<size_t>(topic)], &sample) == DDS_RETCODE_OK;
}

std::vector<Bytes> DdsLink::take(DdsTopic topic) {
  const dds_entity_t reader = ends_[static_cast<size_t>(topic)];
  std::vector<Bytes> messages;
  dds_sample_info_t info;
  for (void* loan = nullptr; dds_take(reader, &loan, &info, 1, 1) == 1; loan = nullptr) {
    const auto& sample = *static_cast<const dds_sequence_t*>(loan);
    if (info.valid_data) messages.emplace_back(sample._buffer, sample._buffer + sample._length);
    dds_return_loan(reader, &loan, 1);
  }
  return messages;
}

uint32_t DdsLink::followers() const {
  dds_publication_matched_status_t status{};
  dds_get_publication_matched_status(ends_.front(), &status);
  return status.current_count;
}

bool DdsLink::has_leader() const {
  dds_subscription_matched_status_t status{};
  dds_get_subscription_matched_status(ends_.front(), &status);
  return status.current_count > 0;
}

}  // namespace underfoot
