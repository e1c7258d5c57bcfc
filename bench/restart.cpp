// How long a killed server takes to come back under an attached vehicle, with a journal of one
// event and with long ones.
//
//   bench_restart [--events=N] [--rounds=N] [--database=FILE]
//
// Without a database it generates 16 square kilometres. One that is given needs rivers and forest.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "bench/support/program.hpp"
#include "bench/support/timing.hpp"
#include "runtime/events/journal.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::bench {
namespace {

using namespace underfoot::testing;

std::filesystem::path generated_database(const ScratchDir& folder) {
  for (const Words& arguments :
       {Words{"generate", "-o", folder / "land", "--size", "4000", "--spacing", "4", "--erode",
              "0"},
        Words{"compile", folder / "land/layout.toml", "-o", folder / "land.ufdb"}}) {
    if (const Finished done = run_underfoot(arguments); done.status != 0) throw Error(done.err);
  }
  return folder / "land.ufdb";
}

Point place_that_burns(const uf::Terrain& terrain) {
  const auto info = terrain.info();
  auto fire = uf::sized<uf_event>();
  fire.kind = UF_EVENT_FIRE;
  fire.given = UF_GIVEN_AT;
  for (int step = 50; step < 100; ++step) {
    fire.at[0] = std::lerp(info.bounds[0], info.bounds[2], step / 100.0);
    fire.at[1] = std::lerp(info.bounds[1], info.bounds[3], step / 100.0);
    if (uf_event_apply(terrain.get(), &fire, nullptr) == UF_OK) return {fire.at[0], fire.at[1]};
  }
  throw Error("nothing burns on the terrain's diagonal; give another database");
}

struct Run {
  std::string name;
  int events = 0;
  std::function<Event(int step, double share)> event_at;  ///< The last has a share of 1.
  std::filesystem::path journal = {};
  std::vector<double> paging_ms = {}, answering_ms = {};
};

void write_journal(const Run& run, const std::string& content_hash) {
  JournalEnd end;
  Bytes bytes = journal_header(content_hash, end);
  for (int step = 0; step < run.events; ++step) {
    const Event event = run.event_at(step, (step + 1.0) / run.events);
    const Bytes record = journal_record(TimedEvent{event, step / 100.0}, end);
    bytes.insert(bytes.end(), record.begin(), record.end());
  }
  // A server flushes each event, so its successor finds nothing left to write.
  const Descriptor file = os::open(run.journal, os::Access::update);
  if (!os::write_at(file, 0, bytes.data(), bytes.size()) || !os::flush(file)) {
    throw Error("cannot write " + run.journal.string());
  }
}

/// Both times begin with the process. The first ends when its loader has taken over, and the second
/// when it has said `ready` and told the vehicle the restored state.
void time_restart(Run& run, const std::filesystem::path& database, const std::string& name,
                  const uf::Terrain& vehicle) {
  const auto starts = vehicle.health().loader_starts;
  const Clock::time_point start = Clock::now();
  const auto milliseconds = [&] { return 1000 * seconds_since(start); };
  Process server(underfoot_command({"serve", database, "--name", name, "--journal", run.journal}));
  while (vehicle.health().loader_starts == starts && milliseconds() < 60'000) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  run.paging_ms.push_back(milliseconds());
  server.await_line("ready");
  const uint32_t generation = vehicle.hazards().generation;
  run.answering_ms.push_back(milliseconds());
  if (std::cmp_not_equal(generation, run.events)) throw Error(run.name + ": it was not restored");
  server.stop(SIGKILL);
}

std::vector<Run> runs_of(int events, Point forest) {
  const auto flood = [](int, double share) {
    return Event{.kind = EventKind::flood, .id = "storm", .stage = 2.5 * share};
  };
  const auto fire = [forest](int, double share) {
    return Event{.kind = EventKind::fire, .at = forest, .radius = 500 * share};
  };
  const auto mixed = [=](int step, double share) {
    const std::array cycle{
        flood(step, share),
        Event{.kind = EventKind::weather, .wetness = share},
        Event{.kind = EventKind::patch, .at = forest, .radius = 5, .friction = 0.2},
        Event{.kind = EventKind::undo},
        fire(step, share),
        Event{.kind = EventKind::undo}};
    return cycle[step % cycle.size()];
  };
  // A scenario gives a fire 200 steps unless it is told otherwise.
  const auto both = [=](int step, double share) {
    return step % (events / 200) == 0 ? fire(step, share) : flood(step, share);
  };
  return {{"one flood", 1, flood},
          {"a rising flood", events, flood},
          {"a spreading fire", events, fire},
          {"flood, weather, undone patches and fires", events, mixed},
          {"a rising flood with 200 steps of a fire", events, both}};
}

void run_all(int events, int rounds, const std::optional<std::string>& given) {
  const ScratchDir folder;
  const auto database = given ? std::filesystem::path(*given) : generated_database(folder);
  Served first(database);
  const uf::Terrain vehicle = uf::Terrain::attach(first.name());
  std::vector<Run> runs = runs_of(events, place_that_burns(vehicle));
  first.process().stop(SIGKILL);
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i].journal = folder / (std::to_string(i) + ".ufj");
    write_journal(runs[i], vehicle.info().content_hash);
  }
  // By turns, so that a slow spell of the machine hits all alike.
  for (int round = 0; round < rounds; ++round) {
    for (Run& run : runs) time_restart(run, database, first.name(), vehicle);
  }

  fmt::print("{:42} {:>8} {:>11} {:>14}\n", "the journal", "events", "paging, ms", "answering, ms");
  for (const Run& run : runs) {
    fmt::print("{:42} {:8} {:11.1f} {:14.1f}\n", run.name, run.events, median(run.paging_ms),
               median(run.answering_ms));
  }
  for (const Run& run : std::span(runs).subspan(1)) {
    report_at_most(run.name + ", over one event",
                   median(run.answering_ms) / median(runs[0].answering_ms), 2);
  }
}

}  // namespace
}  // namespace underfoot::bench

int main(int argc, char** argv) {
  using namespace underfoot::bench;
  return run_main([&] {
    run_all(static_cast<int>(std::clamp(number_option(argc, argv, "events", 1e5), 1e3, 1e6)),
            static_cast<int>(std::clamp(number_option(argc, argv, "rounds", 15), 1.0, 1000.0)),
            text_option(argc, argv, "database"));
  });
}
