// underfoot event: changes a served terrain, or lists the changes so far.

#include <set>

#include "base/settings/setting.hpp"
#include "base/text/suggestion.hpp"
#include "cli/command.hpp"
#include "cli/event_report.hpp"
#include "cli/output.hpp"
#include "runtime/control/client.hpp"
#include "runtime/events/event_members.hpp"

namespace underfoot::cli {
namespace {

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  for (const Setting& item : text_setting("", "the list", text).items()) {
    parse_value(item.content, numbers);
  }
  return numbers;
}

template <class Value>
void parse_member(const std::string& text, Value& out) {
  parse_value(text, out);
}

void parse_member(const std::string& text, std::optional<ZRange>& out) {
  const std::vector<double> numbers = numbers_in(text);
  if (numbers.size() != 2) throw Error(fmt::format("'{}' is not LOW,HIGH", text));
  out = {numbers[0], numbers[1]};
}

void parse_member(const std::string& text, std::vector<Point>& out) {
  const std::vector<double> numbers = numbers_in(text);
  if (numbers.size() % 2 != 0) throw Error("the last x has no y; write X,Y,X,Y,...");
  for (size_t i = 0; i < numbers.size(); i += 2) out.push_back({numbers[i], numbers[i + 1]});
}

/// Such an event is valid, but its height was most likely meant above the ground.
void warn_if_under_the_terrain(const Event& event, double lowest) {
  const auto warn = [&](const char* what, double height, const char* outcome) {
    if (!(height < lowest)) return;
    print_message("warning", fmt::format("{} is an absolute height, and {} is under the whole "
                                         "terrain, which begins at {:.2f}: {}",
                                         what, height, lowest, outcome));
  };
  if (event.level) warn("--level", *event.level, "nothing floods; --stage counts from the rivers");
  if (event.crest) warn("--crest", *event.crest, "the barrier holds no water");
  if (event.z_range) warn("each end of --z-range", (*event.z_range)[1], "nothing is patched");
}

class EventCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Returns once every vehicle's next query sees it. A refused event changes nothing.\n\n"
        "  flood    (--level Z | --stage H) [--at X,Y] [--id ID]\n"
        "  fire     --at X,Y [--min-density D] [--radius M] [--fraction F]\n"
        "  patch    (--bounds BOX | --at X,Y --radius M) (--friction F | --material NAME)\n"
        "  weather  --wetness W\n"
        "  barrier  --line X,Y,X,Y,... --crest Z\n"
        "  crater   --at X,Y --radius M --depth M\n"
        "  berm     --line X,Y,X,Y,... --height M --width M\n"
        "  retreat  [--id ID]   drains one flood, or all\n"
        "  undo                 takes back the last event that still stands\n"
        "  reset                takes back all of them\n"
        "  list                 prints the events so far");
    syntax.positional("NAME", name_, "As given to `underfoot serve --name`").required();
    syntax.positional("KIND", kind_, "One of the above").required();
    std::set<std::string> declared;
    for (const EventKindRow& kind : event_kinds()) {
      for (const std::string& name : kind.members) {
        if (declared.insert(name).second) declare_member(syntax, name);
      }
    }
    syntax.flag("--json", json_, "Print one JSON object");
    syntax.example("underfoot event site flood --stage 2.5 --id storm");
    syntax.example("underfoot event site patch --at 120,-40 --radius 6 --material ice");
  }

  void declare_member(Syntax& syntax, const std::string& name) {
    for_each_member([&](const auto& member) {
      if (name != member.name) return;
      syntax.action(
          flag_for(name), member.placeholder, member.help,
          [&value = event_.*member.field](const std::string& text) { parse_member(text, value); });
    });
  }

  ExitStatus run() override {
    try {
      return carry_out();
    } catch (const Error& error) {
      // Most commands take a file where this one takes a name.
      const bool is_served = error.fault() != Fault::no_server && name_.find('/') == name_.npos;
      if (is_served || !name_.ends_with(".ufdb")) throw;
      throw Error(name_ + ": is a file, and an event goes to a server; `underfoot serve` it and " +
                  "give that --name, or give a scenario to another command's --events");
    }
  }

  ExitStatus carry_out() {
    std::vector<std::string> kinds = event_kind_names();
    kinds.emplace_back("list");
    const size_t place = std::find(kinds.begin(), kinds.end(), kind_) - kinds.begin();
    if (place == kinds.size()) {
      throw Error(fmt::format("unknown event '{}'; {} (see `underfoot event --help`)", kind_,
                              suggestion(kind_, kinds)));
    }
    if (kind_ == "list") {
      if (!is_same_event(event_, Event{})) throw Error("list takes no option but --json");
      list(server_asker(name_));
      return ExitStatus::done;
    }
    event_.kind = event_kind_at(place);
    const HazardStatus after = ask_to_apply(server_asker(name_), event_);
    warn_if_under_the_terrain(event_, after.lowest);
    if (json_) {
      print_json(hazards_json(after));
    } else {
      print("generation {}: {}\n", after.totals.generation, hazards_text(after));
    }
    return ExitStatus::done;
  }

  void list(const Ask& ask) const {
    const uint32_t last = ask_for_hazards(ask).totals.generation;
    Json events = Json::array();
    if (!json_) print("{:>10} {:>10}  {}\n", "generation", "time", "event");
    for (uint32_t listed = 0; listed < last;) {
      for (const TimedEvent& timed : ask_for_events(ask, listed + 1, last - listed)) {
        ++listed;
        if (json_) {
          events.push(event_json(listed, timed));
        } else {
          print("{:>10} {:>10.3f}  {}\n", listed, timed.time, printable(event_text(timed.event)));
        }
      }
    }
    if (json_) print_json(Json::object({{"events", events}}));
  }

  std::string name_, kind_;
  Event event_;
  bool json_ = false;
};

const Registration<EventCommand> kEvent(Topic::run, "event",
                                        "Flood, burn, wet or dig a served terrain, or undo that");

}  // namespace
}  // namespace underfoot::cli
