#include "adapters/hla/local_server.hpp"

#include <bit>

#include "base/error.hpp"

namespace underfoot::hla {

// A server that is still restoring its journal answers hazards() only when it has done so.
LocalServer::LocalServer(const std::string& name)
    : name_(name),
      terrain_(uf::Terrain::attach(name)),
      starts_(terrain_.health().loader_starts),
      content_hash_(terrain_.info().content_hash),
      last_known_(terrain_.hazards()) {
  read_up_to(last_known_.generation);
}

void LocalServer::check_alive() const {
  const uf_health health = terrain_.health();
  // A server that follows another over DDS can go back to an earlier generation.
  if (health.loader_alive == 0 || health.loader_starts != starts_ ||
      terrain_.generation() < run_.size()) {
    throw Error(Fault::loader_dead, "the server \"" + name_ + "\" has stopped or restarted");
  }
}

void LocalServer::read() {
  read_up_to(terrain_.generation());
}

void LocalServer::read_up_to(uint32_t generation) {
  while (run_.size() < generation) {
    const auto next = static_cast<uint32_t>(run_.size() + 1);
    auto found = uf::sized<uf_event>();
    double time = 0;
    uf::check(uf_event_get(terrain_.get(), next, &found, &time));
    SharedEvent event(found);
    const uint64_t request = event.digest(event.digest(next) ^ std::bit_cast<uint64_t>(time));
    append(std::move(event), request, false);
  }
  check_alive();
}

void LocalServer::append(SharedEvent event, uint64_t request, bool is_relayed) {
  run_.push_back({std::move(event), stack_, request, is_relayed});
  stack_ = stacks_.after(stack_, run_.back().event);
}

std::optional<std::string> LocalServer::apply(const SharedEvent& event, uint64_t request) {
  const uf_event view = event.c_view();
  auto after = uf::sized<uf_hazards>();
  const uf_result result = uf_event_apply(terrain_.get(), &view, &after);
  if (result == UF_ERR_TIMEOUT || result == UF_ERR_LOADER_DEAD || result == UF_ERR_NO_SERVER) {
    throw uf::Error(result);
  }
  if (result != UF_OK) return uf_last_error();
  read_up_to(after.generation - 1);
  append(event, request, true);
  last_known_ = after;
  return std::nullopt;
}

std::string LocalServer::state_hash() {
  if (last_known_.generation < run_.size()) {
    last_known_ = terrain_.hazards();
    check_alive();
  }
  return last_known_.generation == run_.size() ? last_known_.state_hash : "";
}

}  // namespace underfoot::hla
