#include "layout-tool/server/run/event_mirror.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <set>
#include <span>

#include "base/error.hpp"
#include "layout-tool/server/run/river_stage.hpp"
#include "runtime/events/event_members.hpp"

namespace underfoot::tool {
namespace {

/// As the page lists it. The keys and their values are those of uf_event.
Json describe_event(const uf_event& event) {
  Json json = Json::object({{"kind", row_of(static_cast<EventKind>(event.kind)).name}});
  for_each_member([&]<class Value, class CValue>(const EventMember<Value, CValue>& member) {
    const CValue& value = event.*member.c_field;
    if constexpr (std::is_same_v<CValue, const double*>) {
      if (value) json.set(member.name, Json::array_of(std::span(value, 2 * event.line_points)));
    } else if constexpr (std::is_same_v<CValue, const char*>) {
      if (value) json.set(member.name, value);
    } else if constexpr (std::is_array_v<CValue>) {
      if ((event.given & member.bit) != 0) json.set(member.name, Json::array_of(value));
    } else {
      if ((event.given & member.bit) != 0) json.set(member.name, value);
    }
  });
  return json;
}

}  // namespace

void EventMirror::catch_up(const std::optional<std::filesystem::path>& file) {
  const std::lock_guard lock(catching_up_);
  // A server that has restarted may have other events under the same generations.
  const uint32_t starts = served_.health().loader_starts;
  const uf_hazards totals = served_.hazards();
  if (starts != loader_starts_ || totals.generation < events_.size() || (file && !terrain())) {
    start_over(file);
    loader_starts_ = starts;
  }
  while (events_.size() < totals.generation) fetch(static_cast<uint32_t>(events_.size() + 1));
  totals_ = totals;

  const auto copy = terrain();
  if (copy && std::strcmp(copy->handle().hazards().state_hash, totals.state_hash) != 0) {
    start_over({});
    throw Error(
        "the server's water and burns differ from those worked out here, so none are "
        "drawn; serve with this release of underfoot");
  }
}

Json EventMirror::describe() const {
  const std::lock_guard lock(catching_up_);
  const std::vector<Event> floods = floods_now();
  const size_t others = std::ranges::count_if(floods, std::not_fn(is_river_stage));
  const uint64_t generation = served_.generation();
  return Json::object({{"events", listed()},
                       {"standing", uint64_t{active_.size()}},
                       {"unseen", generation - std::min<uint64_t>(generation, events_.size())},
                       {"mirrored", terrain() != nullptr},
                       {"stage", river_stage(floods)},
                       {"floods", totals_.floods},
                       {"has_other_floods", others > 0},
                       {"flooded_area", totals_.flooded_area},
                       {"burned_area", totals_.burned_area},
                       {"wetness", totals_.wetness},
                       {"has_rivers", totals_.has_rivers != 0}});
}

std::vector<Event> EventMirror::floods() const {
  const std::lock_guard lock(catching_up_);
  return floods_now();
}

std::vector<Event> EventMirror::floods_now() const {
  std::vector<const Event*> active;
  active.reserve(active_.size());
  for (const size_t k : active_) active.push_back(&events_[k].event);
  return standing_floods(active);
}

std::shared_ptr<const OpenTerrain> EventMirror::terrain() const {
  const std::lock_guard lock(copy_mutex_);
  return copy_;
}

Json EventMirror::listed() const {
  constexpr size_t kLatest = 200;
  std::set<size_t> wanted;
  for (size_t k = events_.size(); k > 0 && wanted.size() < kLatest; --k) wanted.insert(k - 1);
  // A scenario raises a flood in hundreds of steps, of which only the last matters.
  std::set<std::string> floods;
  for (auto k = active_.rbegin(); k != active_.rend(); ++k) {
    const Event& event = events_[*k].event;
    if (event.kind == EventKind::weather || event.kind == EventKind::fire) continue;
    if (event.kind != EventKind::flood || floods.insert(event.id).second) wanted.insert(*k);
  }
  Json list = Json::array();
  for (const size_t k : wanted) {
    Json event = events_[k].described;
    event.set("stands", std::ranges::binary_search(active_, k));
    list.push(std::move(event));
  }
  return list;
}

void EventMirror::start_over(const std::optional<std::filesystem::path>& file) {
  auto copy = file ? std::make_shared<const OpenTerrain>(*file) : nullptr;
  if (copy && copy->database().content_hash() != served_.info().content_hash) copy = nullptr;
  events_.clear();
  active_.clear();
  const std::lock_guard lock(copy_mutex_);
  copy_ = std::move(copy);
}

void EventMirror::fetch(uint32_t generation) {
  auto event = uf::sized<uf_event>();
  double time = 0;
  uf::check(uf_event_get(served_.get(), generation, &event, &time));
  Json described = describe_event(event);
  described.set("time", time);
  if (const auto copy = terrain()) copy->handle().apply(event);

  if (event.kind == UF_EVENT_RESET) {
    active_.clear();
  } else if (event.kind != UF_EVENT_UNDO) {
    active_.push_back(events_.size());
  } else if (!active_.empty()) {
    active_.pop_back();
  }
  Event brief{static_cast<EventKind>(event.kind)};
  if (event.id != nullptr) brief.id = event.id;
  if ((event.given & UF_GIVEN_AT) != 0) brief.at = Point{event.at[0], event.at[1]};
  if ((event.given & UF_GIVEN_STAGE) != 0) brief.stage = event.stage;
  events_.push_back({std::move(brief), std::move(described)});
}

}  // namespace underfoot::tool
