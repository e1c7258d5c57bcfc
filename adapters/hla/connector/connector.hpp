// The little that underfoot-hla needs of an RTI. A connector is a shared library that provides it.
//
// This is C++14, and passes no type of the standard library, so that a connector can be built with
// whatever settings its RTI demands. Texts are UTF-8. A call that fails throws std::runtime_error.
#pragma once

#include <cstddef>

namespace underfoot {
namespace hla {

struct ConnectorSettings {
  const char* rti;  ///< The RTI's local settings designator.
  const char* federation;
  const char* federate;  ///< Empty lets the RTI choose a name.
  const char* module;    ///< The path of the FOM module.
  const char* switches;  ///< That of the module which is added if the federation has to be created.
};

struct RawParameter {
  const char* name;
  const char* bytes;
  std::size_t size;
};

class ConnectorListener {
 public:
  virtual ~ConnectorListener() = default;
  virtual void receive(const char* interaction, const RawParameter* parameters,
                       std::size_t count) = 0;
  virtual void answer_claim(bool is_granted) = 0;
};

/// A member of a federation, which resigns when it is destroyed. Used by one thread.
class Connector {
 public:
  virtual ~Connector() = default;

  virtual const char* federate_name() const = 0;
  /// Publishes and subscribes to a class of interactions that has these parameters.
  virtual void declare(const char* interaction, const char* const* parameters,
                       std::size_t count) = 0;
  /// Every other member gets it, after all that this one sent before.
  virtual void send(const char* interaction, const RawParameter* parameters, std::size_t count) = 0;
  /// Asks for a name, which one member at most holds, until it resigns or dies. poll() brings the
  /// answer.
  virtual void claim(const char* name) = 0;
  /// Hands over what has arrived. It may wait this long for the first.
  virtual void poll(double seconds, ConnectorListener& listener) = 0;
};

}  // namespace hla
}  // namespace underfoot

/// Joins the federation, and creates it first if need be. The number is this header's version.
extern "C" __attribute__((visibility("default"))) underfoot::hla::Connector* underfoot_hla_join_1(
    const underfoot::hla::ConnectorSettings* settings);
