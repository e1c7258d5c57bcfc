#include "runtime/events/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/settings/setting.hpp"
#include "base/text/strings.hpp"
#include "runtime/events/event_conversions.hpp"

namespace underfoot {
namespace {

constexpr double kLatestTime = 1e9;
/// By default a series has one step a second, up to this many steps.
constexpr double kMostDefaultSteps = 200;

/// One [[event]].
struct Entry {
  const Setting* table;
  size_t place;  ///< In the file, from 1.
  double time;
  Event event;
};

std::vector<std::string> keys_of(EventKind kind) {
  std::vector<std::string> keys = row_of(kind).members;
  keys.insert(keys.begin(), {"time", "kind"});
  const bool has_a_start = kind == EventKind::flood || kind == EventKind::weather;
  if (has_a_start || kind == EventKind::fire) keys.insert(keys.end(), {"duration", "step"});
  if (has_a_start) keys.emplace_back("from");
  return keys;
}

Event event_of(const Setting& table) {
  if (table.find("kind") == nullptr) {
    // A misspelt `kind` is the likelier mistake, and has the better message.
    std::vector<std::string> any;
    for (size_t kind = 0; kind < event_kinds().size(); ++kind) {
      for (const std::string& key : keys_of(event_kind_at(kind))) {
        if (std::find(any.begin(), any.end(), key) == any.end()) any.push_back(key);
      }
    }
    table.allow_only(any);
  }
  table.allow_only(keys_of(read_event_kind(table)));
  return read_event(table);
}

void check_form(const Event& event, const Setting& setting) {
  try {
    check_event_form(event);
  } catch (const Error& error) {
    throw Error(error.fault(), setting.where + ": " + error.what());
  }
}

/// Turns entries, given in the order of their times, into plain events.
class Expansion {
 public:
  void add(Entry entry) {
    const Setting& table = *entry.table;
    if (const Setting* duration = table.find("duration")) {
      add_series(entry, *duration);
    } else if (table.find("step") != nullptr || table.find("from") != nullptr) {
      table.fail("has a step or a from, but no duration; add duration = SECONDS");
    } else {
      push(entry, entry.event, entry.time, true);
    }
    remember(entry.event);
  }

  std::vector<Cue> finish() {
    std::stable_sort(cues_.begin(), cues_.end(),
                     [](const Cue& a, const Cue& b) { return a.timed.time < b.timed.time; });
    for (size_t i = 0; i < cues_.size(); ++i) cues_[i].timed.step = static_cast<uint32_t>(i + 1);
    return std::move(cues_);
  }

 private:
  void add_series(Entry& entry, const Setting& duration) {
    const double seconds = duration.positive();
    duration.number_in(0, kLatestTime);
    const Setting* step = entry.table->find("step");
    // Without the epsilon, rounding would make 1.1 / 0.1 twelve steps.
    const double steps = step != nullptr
                             ? std::max(1.0, std::ceil(seconds / step->positive() - 1e-9))
                             : std::min(std::ceil(seconds), kMostDefaultSteps);
    Event& last = entry.event;
    if (last.kind == EventKind::fire && !last.radius && !last.fraction) last.fraction = 1;
    const Event first = first_of(entry);
    if (last.kind == EventKind::flood && last.id.empty()) {
      last.id = "event-" + std::to_string(entry.place);
    }
    for (size_t k = 0; static_cast<double>(k) < steps; ++k) {
      const double share = static_cast<double>(k) / steps;
      Event between = last;
      for_each_member<std::optional<double>>([&](const auto& member) {
        const std::optional<double> from = first.*member.field, to = last.*member.field;
        if (from && to) between.*member.field = *from + (*to - *from) * share;
      });
      check_form(between, *entry.table);
      push(entry, between, entry.time + seconds * share, false);
    }
    push(entry, last, entry.time + seconds, true);
  }

  /// The event that a series starts from.
  Event first_of(const Entry& entry) const {
    Event first = entry.event;
    const Setting* from = entry.table->find("from");
    if (first.kind == EventKind::fire) {
      if (first.radius) first.radius = 0;
      if (first.fraction) first.fraction = 0;
    } else if (first.kind == EventKind::weather) {
      first.wetness = from != nullptr ? from->number_in(0, 1) : wetness_;
    } else {
      const auto height = first.stage ? &Event::stage : &Event::level;
      const auto earlier = floods_.find(first.id);
      if (from != nullptr) {
        first.*height = from->number();
      } else if (earlier != floods_.end() && earlier->second.*height) {
        first.*height = earlier->second.*height;
      } else if (first.stage) {
        first.stage = 0;
      } else {
        entry.table->fail("has a duration, but no level to start from; add from = HEIGHT");
      }
    }
    return first;
  }

  void remember(const Event& event) {
    if (event.kind == EventKind::flood && !event.id.empty()) floods_[event.id] = event;
    if (event.kind == EventKind::retreat) floods_.erase(event.id);
    if (event.kind == EventKind::retreat && event.id.empty()) floods_.clear();
    if (event.wetness) wetness_ = *event.wetness;
    if (event.kind == EventKind::reset) {
      floods_.clear();
      wetness_ = 0;
    }
  }

  void push(const Entry& entry, const Event& event, double time, bool ends_series) {
    if (cues_.size() == kMaxScenarioEvents) {
      throw Error(Fault::limit, entry.table->where + ": the scenario has more than " +
                                    std::to_string(kMaxScenarioEvents) +
                                    " events, counting each step; take longer steps");
    }
    cues_.push_back({{event, time}, entry.table->where, ends_series});
  }

  std::vector<Cue> cues_;
  std::map<std::string, Event> floods_;
  double wetness_ = 0;
};

}  // namespace

std::vector<Cue> parse_scenario(std::string_view bytes, const std::string& name) {
  if (bytes.size() > kMaxScenarioBytes) {
    throw Error(Fault::limit, name + ": is larger than a scenario's limit of " +
                                  size_text(kMaxScenarioBytes) +
                                  "; check that it is the right file");
  }
  const Setting file =
      parse_toml(scenario_decoder != nullptr ? scenario_decoder(bytes, name) : bytes, name);
  if (const Setting* version = file.find("version");
      version != nullptr && version->integer_in(1, INT32_MAX) > kScenarioVersion) {
    throw Error(Fault::version, version->where + ": this release reads scenarios of version " +
                                    std::to_string(kScenarioVersion) + "; use a newer one");
  }
  file.allow_only({"version", "event"});
  const Setting* events = file.find("event");
  if (events == nullptr) throw Error(name + ": has no events; start each with a line [[event]]");

  const std::vector<Setting> tables = events->items();
  std::vector<Entry> entries;
  for (const Setting& table : tables) {
    Event event = event_of(table);
    check_form(event, table);
    const Setting* time = table.find("time");
    entries.push_back({&table, entries.size() + 1,
                       time != nullptr ? time->number_in(0, kLatestTime) : 0, std::move(event)});
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.time < b.time; });
  Expansion expansion;
  for (Entry& entry : entries) expansion.add(std::move(entry));
  return expansion.finish();
}

}  // namespace underfoot
