#include "adapters/hla/federation.hpp"

#include <dlfcn.h>

#include <random>
#include <utility>

#include "base/error.hpp"

namespace underfoot::hla {
namespace {

/// The longest that an event of this host's server waits to be noticed.
constexpr double kPollSeconds = 0.005;

}  // namespace

JoinFunction load_connector(const std::string& path) {
  void* library = ::dlopen(path.c_str(), RTLD_NOW);
  void* join = library != nullptr ? ::dlsym(library, "underfoot_hla_join_1") : nullptr;
  if (join == nullptr) throw Error(Fault::io, ::dlerror());
  return reinterpret_cast<JoinFunction>(join);
}

Federation::Federation(JoinFunction join, const ConnectorSettings& settings)
    : connector_(join(&settings)) {
  for (const auto& [name, parameters] : interaction_classes()) {
    connector_->declare(name, parameters.data(), parameters.size());
  }
}

void Federation::send(const Message& message) {
  const Parameters parameters = encode(message);
  std::vector<RawParameter> raw;
  for (const auto& [name, bytes] : parameters) {
    raw.push_back({name.c_str(), bytes.data(), bytes.size()});
  }
  connector_->send(interaction_classes()[message.index()].name, raw.data(), raw.size());
}

std::vector<Message> Federation::receive() {
  connector_->poll(kPollSeconds, *this);
  return std::exchange(arrived_, {});
}

void Federation::claim_the_lead() {
  if (!has_the_lead_ && !std::exchange(is_claiming_, true)) connector_->claim("Underfoot.Leader");
}

void Federation::receive(const char* interaction, const RawParameter* parameters, size_t count) {
  Parameters given;
  for (const auto& [name, bytes, size] : std::span(parameters, count)) {
    given[name].assign(bytes, bytes + size);
  }
  try {
    arrived_.push_back(decode(interaction, given));
  } catch (const Error& error) {
    malformed_.count(std::string("dropped a malformed ") + interaction + ": " + error.what());
  }
}

void Federation::answer_claim(bool is_granted) {
  is_claiming_ = false;
  has_the_lead_ = is_granted;
}

uint64_t random_id() {
  std::random_device entropy;
  return uint64_t{entropy()} << 32 | entropy() | 1;
}

}  // namespace underfoot::hla
