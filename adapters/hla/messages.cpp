#include "adapters/hla/messages.hpp"

#include "base/error.hpp"

namespace underfoot::hla {
namespace {

/// Calls visit(name, member) for each member of a message. An event has many parameters, and so no
/// name.
template <class Kind, class Visit>
void for_each_parameter(Kind& message, Visit visit) {
  if constexpr (requires { message.term; }) visit("Term", message.term);
  if constexpr (requires { message.request; }) visit("RequestId", message.request);
  if constexpr (requires { message.takes_back; }) visit("TakesBack", message.takes_back);
  if constexpr (requires { message.sequence; }) visit("Sequence", message.sequence);
  if constexpr (requires { message.from; }) visit("From", message.from);
  if constexpr (requires { message.federate; }) visit("Federate", message.federate);
  if constexpr (requires { message.reason; }) visit("Reason", message.reason);
  if constexpr (requires { message.content_hash; }) visit("ContentHash", message.content_hash);
  if constexpr (requires { message.state_hash; }) visit("StateHash", message.state_hash);
  if constexpr (requires { message.event; }) visit(nullptr, message.event);
}

struct ParameterNamer {
  std::vector<const char*>& names;

  void operator()(const char* name, const auto&) const { names.push_back(name); }
  void operator()(const char*, const SharedEvent&) const {
    for (const char* name : SharedEvent::parameter_names()) names.push_back(name);
  }
};

struct ParameterWriter {
  Parameters& out;

  void operator()(const char* name, uint64_t value) const { out[name] = encode_integer(value, 8); }
  void operator()(const char* name, const std::string& text) const {
    out[name] = encode_text(text);
  }
  void operator()(const char*, const SharedEvent& event) const { out.merge(event.parameters()); }
};

struct ParameterReader {
  const Parameters& in;

  void operator()(const char* name, uint64_t& value) const { value = decode_integer(in, name, 8); }
  void operator()(const char* name, std::string& text) const { text = decode_text(in, name); }
  void operator()(const char*, SharedEvent& event) const { event = SharedEvent(in); }
};

template <class Kind>
InteractionClass class_of(const char* name) {
  InteractionClass described{name, {}};
  const Kind example{};
  for_each_parameter(example, ParameterNamer{described.parameters});
  return described;
}

template <size_t Index = 0>
Message decode_from(const std::string& interaction, const Parameters& parameters) {
  if constexpr (Index == std::variant_size_v<Message>) {
    throw Error("its class is unknown");
  } else {
    if (interaction != interaction_classes()[Index].name) {
      return decode_from<Index + 1>(interaction, parameters);
    }
    std::variant_alternative_t<Index, Message> message;
    for_each_parameter(message, ParameterReader{parameters});
    return message;
  }
}

}  // namespace

const std::vector<InteractionClass>& interaction_classes() {
  static const std::vector<InteractionClass> classes{
      class_of<EventRequest>("HLAinteractionRoot.Underfoot.Event.Request"),
      class_of<OrderedEvent>("HLAinteractionRoot.Underfoot.Event.Ordered"),
      class_of<Refusal>("HLAinteractionRoot.Underfoot.Refusal"),
      class_of<HistoryRequest>("HLAinteractionRoot.Underfoot.HistoryRequest"),
      class_of<LeaderStatus>("HLAinteractionRoot.Underfoot.Status"),
      class_of<Mismatch>("HLAinteractionRoot.Underfoot.Mismatch")};
  return classes;
}

Parameters encode(const Message& message) {
  Parameters out;
  std::visit([&](const auto& kind) { for_each_parameter(kind, ParameterWriter{out}); }, message);
  return out;
}

Message decode(const std::string& interaction, const Parameters& parameters) {
  return decode_from(interaction, parameters);
}

}  // namespace underfoot::hla
