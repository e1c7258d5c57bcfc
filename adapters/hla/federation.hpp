// This gateway's membership of a federation, in terms of messages.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "adapters/gateway/program.hpp"
#include "adapters/hla/connector/connector.hpp"
#include "adapters/hla/messages.hpp"

namespace underfoot::hla {

using JoinFunction = decltype(&underfoot_hla_join_1);

/// The library stays loaded. Throws Error.
JoinFunction load_connector(const std::string& path);

/// Every call throws std::runtime_error if the RTI fails.
class Federation final : private ConnectorListener {
 public:
  Federation(JoinFunction join, const ConnectorSettings& settings);

  std::string federate_name() const { return connector_->federate_name(); }
  void send(const Message& message);
  /// What has arrived, after waiting a little. A malformed interaction is dropped with a warning.
  std::vector<Message> receive();

  /// Asks to lead, unless the last request is still open. Only one member is ever granted that.
  void claim_the_lead();
  bool has_the_lead() const { return has_the_lead_; }

 private:
  void receive(const char* interaction, const RawParameter* parameters, size_t count) override;
  void answer_claim(bool is_granted) override;

  std::unique_ptr<Connector> connector_;
  std::vector<Message> arrived_;
  bool is_claiming_ = false, has_the_lead_ = false;
  gateway::FaultCounter malformed_;
};

/// For a term or a request. It is never 0.
uint64_t random_id();

}  // namespace underfoot::hla
