// underfoot serve: a database in shared memory, for other processes.

#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/settings/setting.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "runtime/server/server.hpp"
#include "shm/soil_segment.hpp"

namespace underfoot::cli {
namespace {

void print_ready(const std::string& name, const Service& service) {
  const uint64_t soil = service.header().plan.soil.bytes;
  print("ready: serving {} as {} from {} of {} memory, {}{}{}\n",
        printable(service.database().path().string()), printable(name), size_text(service.memory()),
        service.memory_locked() ? "locked" : "unlocked",
        service.all_resident() ? "all resident" : "loading ahead of the vehicles",
        soil != 0 ? ", with " + size_text(soil) + " for ruts" : "",
        service.adopted() ? ", with the last server's clients" : "");
  flush_output();
}

class Serve : public Command {
  void declare(Syntax& syntax) override {
    ServiceOptions& service = options_.service;
    syntax.describe(
        "Prints a line that begins `ready` when clients can attach, and runs until SIGINT or\n"
        "SIGTERM. Clients outlive it, and a new server of the same terrain takes them over.");
    syntax.positional("FILE", service.database, "A compiled terrain (.ufdb)").required();
    syntax.option("--name", "NAME", service.name, "What clients attach to").required();
    syntax.option("--memory", "SIZE", memory_, "The most shared memory to use (default 256M)");
    syntax.option("--cursors", "N", service.max_cursors, "The most vehicles at once (default 256)")
        .between(1, kMostCursors);
    syntax.option("--horizon", "S", service.horizon, "How far ahead to load (default 3 seconds)")
        .between(0.1, 60);
    syntax.option("--priority", "N", options_.scheduling.priority, "Run as SCHED_FIFO, 1 to 99")
        .between(1, 99);
    syntax.option("--cpus", "LIST", options_.scheduling.cpus, "Run on these, such as 2,4-5");
    syntax.option("--group", "GROUP", service.group, "Let this group's users attach too");
    syntax.flag("--lock-memory", service.require_locked_memory,
                "Refuse to start unless the memory can be locked");
    syntax.option("--journal", "FILE", options_.run.journal,
                  "Keep every event in it, and restore those that it holds");
    syntax.option("--events", "FILE", options_.run.scenario,
                  "Play a scenario, or another run's journal, on the clock");
    declare_soil(syntax);
    declare_peers(syntax);
    syntax.example("underfoot serve site.ufdb --name site --memory 512M");
    syntax.example("underfoot serve site.ufdb --name site --events drill.toml --journal run.ufj");
    syntax.example("underfoot serve site.ufdb --name site --soil 64M --ruts site.ruts");
  }

  void declare_soil(Syntax& syntax) {
    constexpr const char* kHeading = "Soft soil";
    syntax.option("--soil", "SIZE", soil_, "Let wheels leave ruts, in this much more memory")
        .under(kHeading);
    syntax.option("--soil-spacing", "M", soil_spacing_, "Between the ruts' nodes (default 0.02)")
        .between(kFinestSoilSpacing, kWidestSoilSpacing)
        .under(kHeading);
    syntax.option("--ruts", "FILE", options_.ruts, "Keep the ruts in it between runs")
        .under(kHeading);
  }

  void declare_peers(Syntax& syntax) {
    constexpr const char* kHeading = "Several hosts";
    PeerOptions& peers = options_.run.peers;
    const auto take_followers = [&peers](const std::string& list) {
      const std::vector<Setting> hosts = text_setting("", "the list", list).items();
      if (hosts.empty()) throw Error("name the hosts that may follow");
      for (const Setting& host : hosts) parse_value(host.content, peers.followers);
    };
    syntax
        .action("--lead", "HOSTS", "Send events to followers on these, such as 10.0.0.2,10.0.0.3",
                take_followers)
        .repeatable()
        .under(kHeading);
    syntax.option("--follow", "HOST", peers.leader, "Take all events from the leader there")
        .under(kHeading);
    syntax.option("--port", "N", port_, "The leader's UDP port (default 7640)")
        .between(1, 65535)
        .under(kHeading);
    syntax.option("--dds-config", "FILE", peers.dds_config, "Cyclone DDS settings, as for security")
        .under(kHeading);
  }

  ExitStatus run() override {
    const std::atomic<bool>& stop = os::catch_stop_signals();
    PeerOptions& peers = options_.run.peers;
    if ((port_ || !peers.dds_config.empty()) && peers.leader.empty() && peers.followers.empty()) {
      throw Error("--port and --dds-config are for several hosts; add --lead or --follow");
    }
    peers.port = port_.value_or(kDefaultLeaderPort);
    options_.service.memory = memory_.bytes;
    if (soil_spacing_ && soil_.bytes == 0) throw Error("--soil-spacing needs soil; add --soil 64M");
    options_.service.soil_memory = soil_.bytes;
    options_.service.soil_spacing = soil_spacing_.value_or(kDefaultSoilSpacing);
    options_.service.warn = [](const std::string& message) { print_message("warning", message); };
    const auto ready = [this](const Service& service) {
      print_ready(options_.service.name, service);
    };
    serve(options_, ready, stop);
    return ExitStatus::done;
  }

  ServerOptions options_;
  Size memory_{kDefaultMemory}, soil_{0};
  std::optional<double> soil_spacing_;
  std::optional<int> port_;
};

const Registration<Serve> kServe(Topic::run, "serve",
                                 "Offer a terrain to other processes in shared memory");

}  // namespace
}  // namespace underfoot::cli
