// underfoot status: how a server and its clients are doing.

#include <cmath>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/event_report.hpp"
#include "cli/output.hpp"
#include "compiler/readback/loader_state.hpp"
#include "runtime/control/client.hpp"
#include "runtime/server/server_report.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::cli {
namespace {

/// A leader speaks twice a second.
constexpr double kCutOffSeconds = 2;

struct CursorRow {
  uint32_t index;
  uf_cursor_status status;
};

struct Snapshot {
  std::string name;
  uf_info info;
  uf_health health;
  uf_soil_info soil;
  std::vector<CursorRow> cursors;
  uint32_t generation;
  /// These two need a server that answers.
  std::optional<ServerReport> report = {};
  std::optional<HazardStatus> hazards = {};

  bool is_adrift() const {
    if (!report || report->numbers.role != Role::follower) return false;
    const double silence = report->numbers.leader_silence;
    return !report->problem.empty() || silence < 0 || silence > kCutOffSeconds;
  }
};

Snapshot look_at(const uf::Terrain& terrain, const std::string& name) {
  Snapshot now{name, terrain.info(),      terrain.health(), terrain.soil_info(),
               {},   terrain.generation()};
  for (uint32_t index = 0; index < now.health.max_cursors; ++index) {
    const uf_cursor_status status = terrain.cursor_status(index);
    if (status.in_use != 0) now.cursors.push_back({index, status});
  }
  if (now.health.loader_alive == 0) return now;
  try {
    const Ask ask = server_asker(name, now.info.content_hash, {kStalledSeconds, kStalledSeconds});
    now.report = ask_for_report(ask);
    now.hazards = ask_for_hazards(ask);
    now.generation = now.hazards->totals.generation;
  } catch (const Error&) {
    // The report shows that they are missing.
  }
  return now;
}

Json run_json(const ServerReport& report) {
  const ServerReport::Numbers& numbers = report.numbers;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  constexpr std::array kRoles{"alone", "leader", "follower"};
  return Json::object(
      {{"time", numbers.time},
       {"journal", or_null(report.journal)},
       {"scenario", or_null(report.scenario)},
       {"steps", numbers.steps},
       {"steps_played", numbers.steps_played},
       {"role", kRoles.at(static_cast<size_t>(numbers.role))},
       {"followers", numbers.followers},
       {"leader", or_null(report.leader)},
       {"leader_silence_s", numbers.leader_silence < 0 ? Json() : Json(numbers.leader_silence)},
       {"problem", or_null(report.problem)}});
}

Json cursors_json(const std::vector<CursorRow>& cursors) {
  Json list = Json::array();
  for (const auto& [index, cursor] : cursors) {
    list.push(Json::object({{"index", index},
                            {"pid", cursor.pid},
                            {"x", cursor.x},
                            {"y", cursor.y},
                            {"vx", cursor.vx},
                            {"vy", cursor.vy},
                            {"queries", cursor.queries},
                            {"coarse", cursor.coarse},
                            {"outside", cursor.outside},
                            {"bad_input", cursor.bad_input},
                            {"pages_wanted", cursor.pages_wanted}}));
  }
  return list;
}

Json soil_json(const uf_soil_info& soil) {
  return Json::object({{"memory", soil.memory},
                       {"spacing", soil.spacing},
                       {"tiles", soil.tiles},
                       {"tiles_resident", soil.tiles_resident},
                       {"tiles_stored", soil.tiles_stored},
                       {"tiles_paged_out", soil.tiles_paged_out},
                       {"tiles_paged_in", soil.tiles_paged_in},
                       {"tiles_damaged", soil.tiles_damaged},
                       {"steps_lost", soil.steps_lost}});
}

Json snapshot_json(const Snapshot& now) {
  const uf_health& health = now.health;
  return Json::object({{"name", now.name},
                       {"content_hash", now.info.content_hash},
                       {"content_changed", health.content_changed != 0},
                       {"loader", loader_state(now.health)},
                       {"loader_alive", health.loader_alive != 0},
                       {"loader_pid", health.loader_pid},
                       {"loader_starts", health.loader_starts},
                       {"loader_silence_s", health.loader_silence_s},
                       {"loader_lag_s", health.loader_lag_s},
                       {"memory", health.memory},
                       {"memory_locked", health.loader_memory_locked != 0},
                       {"slots", health.slots},
                       {"slots_used", health.slots_used},
                       {"all_resident", health.all_resident != 0},
                       {"pages", now.info.endless != 0 ? Json() : Json(now.info.pages)},
                       {"pages_resident", health.pages_resident},
                       {"pages_waiting", health.pages_waiting},
                       {"pages_loaded", health.pages_loaded},
                       {"pages_evicted", health.pages_evicted},
                       {"pages_late", health.pages_late},
                       {"pages_bad", health.pages_bad},
                       {"soil", now.soil.memory != 0 ? soil_json(now.soil) : Json()},
                       {"generation", now.generation},
                       {"hazards", now.hazards ? hazards_json(*now.hazards) : Json()},
                       {"run", now.report ? run_json(*now.report) : Json()},
                       {"max_cursors", health.max_cursors},
                       {"cursors", cursors_json(now.cursors)}});
}

void print_loader(const Snapshot& now) {
  const uf_health& health = now.health;
  if (health.loader_alive == 0) {
    print_row("loader", fmt::format("DEAD: process {} has gone, last active {:.1f} s ago",
                                    health.loader_pid, health.loader_silence_s));
    print_row("", "clients go on with what is resident; start `underfoot serve` again to mend it");
  } else if (is_stalled(now.health)) {
    print_row("loader", fmt::format("STALLED: process {} has done nothing for {:.1f} s",
                                    health.loader_pid, health.loader_silence_s));
    print_row("",
              "clients go on with what is resident; it may be stopped, or waiting for its disk");
  } else {
    print_row("loader", fmt::format("running as process {}, lag {:.3f} s, {}", health.loader_pid,
                                    health.loader_lag_s, counted(health.loader_starts, "start")));
  }
}

void print_soil(const uf_soil_info& soil) {
  if (soil.memory == 0) return;
  print_row("soil", fmt::format("{} at {} m, {} of {} tiles resident, {} in the file",
                                size_text(soil.memory), soil.spacing, soil.tiles_resident,
                                soil.tiles, soil.tiles_stored));
  print_row("", fmt::format("{} paged out, {} paged in, {} damaged", soil.tiles_paged_out,
                            soil.tiles_paged_in, soil.tiles_damaged));
  if (soil.steps_lost > 0) {
    print_row("", "LOST: " + counted(soil.steps_lost, "step") +
                      " left no rut, because the pool was full; see the server's warnings");
  }
}

void print_run(const Snapshot& now) {
  print_row("events", fmt::format("generation {}: {}", now.generation,
                                  now.hazards ? hazards_text(*now.hazards)
                                              : "the server cannot say what stands"));
  if (now.hazards) print_row("", "state " + now.hazards->state_hash);
  if (!now.report) return;
  const ServerReport& report = *now.report;
  const ServerReport::Numbers& numbers = report.numbers;
  if (!report.journal.empty()) print_row("journal", report.journal);
  if (!report.scenario.empty()) {
    print_row("scenario",
              fmt::format("{} at {:.1f} s, {} of {} played", report.scenario, numbers.time,
                          numbers.steps_played, counted(numbers.steps, "step")));
  }
  if (numbers.role == Role::leader) print_row("leads", counted(numbers.followers, "follower"));
  if (numbers.role != Role::follower) return;
  print_row("follows", !report.problem.empty() ? "REFUSED: " + report.problem
                       : !now.is_adrift()      ? report.leader
                       : numbers.leader_silence < 0
                           ? "CUT OFF: nothing has come from " + report.leader
                           : fmt::format("CUT OFF: {} has been silent for {:.1f} s", report.leader,
                                         numbers.leader_silence));
}

void print_cursors(const Snapshot& now) {
  print_row("cursors", fmt::format("{} of {}", now.cursors.size(), now.health.max_cursors));
  if (now.cursors.empty()) return;
  constexpr const char* kColumns =
      "{:>6} {:>8} {:>11} {:>11} {:>6} {:>12} {:>8} {:>8} {:>9} {:>6}\n";
  print("\n");
  print(kColumns, "cursor", "process", "x", "y", "m/s", "queries", "coarse", "outside", "bad_input",
        "pages");
  const auto number = [](double value) {
    return std::isfinite(value) ? fmt::format("{:.1f}", value) : "-";
  };
  for (const auto& [index, cursor] : now.cursors) {
    print(kColumns, index, cursor.pid, number(cursor.x), number(cursor.y),
          number(std::hypot(cursor.vx, cursor.vy)), cursor.queries, cursor.coarse, cursor.outside,
          cursor.bad_input, cursor.pages_wanted);
  }
}

void print_snapshot(const Snapshot& now) {
  const uf_health& health = now.health;
  print_row("terrain", fmt::format("{}, content {}", now.name, now.info.content_hash));
  if (health.content_changed != 0) print_row("", "CHANGED: the name now serves another terrain");
  print_loader(now);
  print_row("memory", fmt::format("{}, {} of {} slots used, {}", size_text(health.memory),
                                  health.slots_used, health.slots,
                                  health.loader_memory_locked != 0 ? "locked"
                                                                   : "not locked (see ulimit -l)"));
  print_row("pages", fmt::format("{}{} resident, {} waiting", health.pages_resident,
                                 now.info.endless != 0 ? "" : fmt::format(" of {}", now.info.pages),
                                 health.pages_waiting));
  print_row("", fmt::format("{} loaded, {} evicted, {} late, {} bad", health.pages_loaded,
                            health.pages_evicted, health.pages_late, health.pages_bad));
  if (health.pages_bad > 0) {
    print_row("", "DAMAGED: bad pages are answered as coarse; run `underfoot verify` on the file");
  }
  print_soil(now.soil);
  print_run(now);
  print_cursors(now);
}

class Status : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe("Takes no cursor, and works while the loader is dead or stalled.");
    syntax.positional("NAME", name_, "As given to `underfoot serve --name`").required();
    syntax.flag("--json", json_, "Print one JSON object");
    syntax.flag("--strict", strict_,
                "Exit with 1 for a stopped loader, a bad page, or a lost rut or leader");
    syntax.example("underfoot status site");
  }

  ExitStatus run() override {
    const uf::Terrain terrain = uf::Terrain::attach(name_);
    const Snapshot now = look_at(terrain, name_);
    if (json_) {
      print_json(snapshot_json(now));
    } else {
      print_snapshot(now);
    }
    const bool healthy = now.health.loader_alive != 0 && !is_stalled(now.health) &&
                         now.health.pages_bad == 0 && now.soil.steps_lost == 0 && !now.is_adrift();
    return strict_ && !healthy ? ExitStatus::check_failed : ExitStatus::done;
  }

  std::string name_;
  bool json_ = false, strict_ = false;
};

const Registration<Status> kStatus(Topic::run, "status",
                                   "Show a server's loader, pages, soil, events and cursors");

}  // namespace
}  // namespace underfoot::cli
