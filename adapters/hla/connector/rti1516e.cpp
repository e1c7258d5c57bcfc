// The connector for any RTI with the C++ interface of IEEE 1516.1-2010.

#include <RTI/NullFederateAmbassador.h>
#include <RTI/RTI1516.h>

#include <codecvt>
#include <locale>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "connector.hpp"

namespace underfoot {
namespace hla {
namespace {

namespace rti = rti1516e;

using Utf8 = std::wstring_convert<std::codecvt_utf8<wchar_t>>;

std::wstring wide(const char* text) {
  return Utf8().from_bytes(text);
}

std::string narrow(const std::wstring& text) {
  return Utf8("?").to_bytes(text);
}

/// The RTI's exceptions do not derive from the standard ones, and some have no text.
template <class Call>
void attempt(const std::string& aim, Call call) {
  try {
    call();
  } catch (const rti::Exception& error) {
    throw std::runtime_error("the RTI could not " + aim + ": " + narrow(error.what()));
  }
}

class RtiConnector final : public Connector, private rti::NullFederateAmbassador {
 public:
  ~RtiConnector() noexcept override {
    if (!ambassador_) return;
    // Each step fails if the connection is lost, and the second also if other members remain.
    regardless([this] { ambassador_->resignFederationExecution(rti::NO_ACTION); });
    regardless([this] {
      if (!name_.empty()) ambassador_->destroyFederationExecution(federation_);
    });
    regardless([this] { ambassador_->disconnect(); });
  }

  void open(const ConnectorSettings& settings) {
    federation_ = wide(settings.federation);
    attempt(std::string("connect with the settings \"") + settings.rti + "\"", [&] {
      ambassador_.reset(rti::RTIambassadorFactory().createRTIambassador().release());
      ambassador_->connect(*this, rti::HLA_EVOKED, wide(settings.rti));
    });
    attempt(std::string("join the federation \"") + settings.federation + "\"", [&] {
      const rti::FederateHandle handle = create_and_join(settings);
      // OpenRTI does not yet know the name that it has chosen, so the handle stands for it.
      name_ = *settings.federate != '\0' ? settings.federate : narrow(handle.toString());
    });
  }

  const char* federate_name() const override { return name_.c_str(); }

  void declare(const char* interaction, const char* const* parameters, size_t count) override {
    attempt(std::string("declare ") + interaction, [&] {
      InteractionClass& known = classes_[interaction];
      known.handle = ambassador_->getInteractionClassHandle(wide(interaction));
      for (size_t i = 0; i < count; ++i) {
        known.parameters[parameters[i]] =
            ambassador_->getParameterHandle(known.handle, wide(parameters[i]));
      }
      ambassador_->publishInteractionClass(known.handle);
      ambassador_->subscribeInteractionClass(known.handle);
    });
  }

  void send(const char* interaction, const RawParameter* parameters, size_t count) override {
    const InteractionClass& known = classes_.at(interaction);
    rti::ParameterHandleValueMap values;
    for (size_t i = 0; i < count; ++i) {
      values[known.parameters.at(parameters[i].name)].setData(parameters[i].bytes,
                                                              parameters[i].size);
    }
    attempt("send", [&] { ambassador_->sendInteraction(known.handle, values, {}); });
  }

  void claim(const char* name) override {
    attempt("reserve a name", [&] { ambassador_->reserveObjectInstanceName(wide(name)); });
  }

  void poll(double seconds, ConnectorListener& listener) override {
    listener_ = &listener;
    attempt("deliver", [&] {
      ambassador_->evokeMultipleCallbacks(seconds, 0.1);
      // The gateway has nothing to prepare, and must not hold the other federates up.
      for (; !announced_.empty(); announced_.pop_back()) {
        ambassador_->synchronizationPointAchieved(announced_.back());
      }
    });
    if (!loss_.empty()) throw std::runtime_error(loss_);
  }

 private:
  struct InteractionClass {
    rti::InteractionClassHandle handle;
    std::map<std::string, rti::ParameterHandle> parameters;
  };

  template <class Call>
  static void regardless(Call call) {
    try {
      call();
    } catch (const rti::Exception&) {
    }
  }

  rti::FederateHandle create_and_join(const ConnectorSettings& settings) {
    const std::wstring type = L"Underfoot", name = wide(settings.federate);
    const std::vector<std::wstring> modules{wide(settings.module)};
    // The last member may destroy the federation between the two steps, so they are repeated.
    for (int tries = 1;; ++tries) {
      try {
        ambassador_->createFederationExecution(
            federation_, std::vector<std::wstring>{modules[0], wide(settings.switches)});
      } catch (const rti::FederationExecutionAlreadyExists&) {
      }
      try {
        return name.empty()
                   ? ambassador_->joinFederationExecution(type, federation_, modules)
                   : ambassador_->joinFederationExecution(name, type, federation_, modules);
      } catch (const rti::FederateNameAlreadyInUse&) {
        throw std::runtime_error(std::string("the federation has a federate named \"") +
                                 settings.federate + "\" already; give another --federate");
      } catch (const rti::FederationExecutionDoesNotExist&) {
        if (tries == 3) throw;
      }
    }
  }

  void receiveInteraction(rti::InteractionClassHandle handle,
                          const rti::ParameterHandleValueMap& values,
                          const rti::VariableLengthData&, rti::OrderType, rti::TransportationType,
                          rti::SupplementalReceiveInfo) noexcept override {
    for (const auto& known : classes_) {
      if (known.second.handle != handle) continue;
      std::vector<RawParameter> given;
      for (const auto& parameter : known.second.parameters) {
        const auto value = values.find(parameter.second);
        if (value == values.end()) continue;
        given.push_back({parameter.first.c_str(), static_cast<const char*>(value->second.data()),
                         value->second.size()});
      }
      listener_->receive(known.first.c_str(), given.data(), given.size());
    }
  }

  // Another federate may put a time stamp on its request. The gateway takes no part in time
  // management, so it gets those at once too.
  void receiveInteraction(rti::InteractionClassHandle handle,
                          const rti::ParameterHandleValueMap& values,
                          const rti::VariableLengthData& tag, rti::OrderType order,
                          rti::TransportationType transport, const rti::LogicalTime&,
                          rti::OrderType, rti::SupplementalReceiveInfo info) noexcept override {
    receiveInteraction(handle, values, tag, order, transport, info);
  }

  void receiveInteraction(rti::InteractionClassHandle handle,
                          const rti::ParameterHandleValueMap& values,
                          const rti::VariableLengthData& tag, rti::OrderType order,
                          rti::TransportationType transport, const rti::LogicalTime&,
                          rti::OrderType, rti::MessageRetractionHandle,
                          rti::SupplementalReceiveInfo info) noexcept override {
    receiveInteraction(handle, values, tag, order, transport, info);
  }

  void objectInstanceNameReservationSucceeded(const std::wstring&) noexcept override {
    listener_->answer_claim(true);
  }

  void objectInstanceNameReservationFailed(const std::wstring&) noexcept override {
    listener_->answer_claim(false);
  }

  void announceSynchronizationPoint(const std::wstring& label,
                                    const rti::VariableLengthData&) noexcept override {
    announced_.push_back(label);
  }

  void connectionLost(const std::wstring& fault) noexcept override {
    loss_ = "the connection to the RTI is lost: " + narrow(fault);
  }

  std::unique_ptr<rti::RTIambassador> ambassador_;
  std::wstring federation_;
  std::string name_, loss_;
  std::map<std::string, InteractionClass> classes_;
  std::vector<std::wstring> announced_;
  ConnectorListener* listener_ = nullptr;
};

}  // namespace
}  // namespace hla
}  // namespace underfoot

underfoot::hla::Connector* underfoot_hla_join_1(const underfoot::hla::ConnectorSettings* settings) {
  auto connector = std::make_unique<underfoot::hla::RtiConnector>();
  connector->open(*settings);
  return connector.release();
}
