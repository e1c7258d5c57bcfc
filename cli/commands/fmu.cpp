// underfoot fmu: a terrain as an FMI 2.0 co-simulation unit.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "adapters/fmu/settings.hpp"
#include "adapters/fmu/writer.hpp"
#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/replacing_file.hpp"
#include "base/text/line_reader.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "runtime/events/journal.hpp"
#include "runtime/events/scenario.hpp"
#include "shm/segment_file.hpp"

namespace underfoot::cli {
namespace {

/// Empty for a journal.
std::string scenario_text_of(const std::filesystem::path& events) {
  std::array<uint8_t, kJournalHeaderBytes> start{};
  if (const Descriptor file = os::open(events, os::Access::read)) {
    os::read_at(file, 0, start.data(), start.size());
  }
  return is_journal(start) ? "" : read_text_file(events, kMaxScenarioBytes);
}

class FmuCommand : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "Wheel positions go in; height, normal, friction, water depth and status come out, in\n"
        "the frame of the layout's origin. The FMU needs no Underfoot where it runs. It is\n"
        "for Linux, and for Windows too if that binary is installed or is named with --binary.");
    syntax.positional("FILE", request_.database, "A compiled terrain (.ufdb), which goes inside")
        .replaced_by("--attach");
    syntax.option("--attach", "NAME", request_.server, "Instead, attach to this server when run");
    syntax.option("-o,--output", "OUT.fmu", request_.output, "The FMU to write").required();
    syntax.option("--wheels", "N", request_.wheels, "How many (default 4)")
        .between(1, fmu::kMostWheels);
    syntax.option("--events", "FILE", request_.events,
                  "A scenario or journal, played by the simulation's time");
    syntax.flag("--contact", request_.contact, "Add each wheel's contact point and penetration");
    syntax.flag("--soil", request_.soil, "Add the forces of soft soil, in which wheels leave ruts");
    syntax
        .option("--binary", "FILE", request_.binaries,
                "Add a platform: the zip for Windows, an fmu.dll or an fmu.so")
        .repeatable();
    syntax.example("underfoot fmu site.ufdb -o site.fmu --wheels 6 --contact --soil");
    syntax.example("underfoot fmu --attach site -o site.fmu");
  }

  ExitStatus run() override {
    check_request();
    request_.program = os::program_path();
    if (!request_.events.empty()) request_.scenario = scenario_text_of(request_.events);
    ReplacingFile file(request_.output);
    const fmu::WrittenFmu written = fmu::write_fmu(request_, file.path_while_open());
    file.commit();
    for (const std::string& warning : written.warnings) print_message("warning", warning);
    print("{}: {}{}{}, {}, {}, for {}\n", printable(request_.output.string()),
          counted(request_.wheels, "wheel"), request_.contact ? ", contact" : "",
          request_.soil ? ", soil" : "",
          request_.server.empty() ? "with the terrain inside" : "attaching to " + request_.server,
          size_text(std::filesystem::file_size(request_.output)),
          fmt::to_string(fmt::join(written.platforms, " and ")));
    return ExitStatus::done;
  }

  void check_request() const {
    if (request_.output.extension() != ".fmu") {
      throw Error(request_.output.string() + ": importers want a name that ends in .fmu");
    }
    if (request_.server.empty()) {
      if (request_.database.empty()) {
        throw Error("no terrain is named; give FILE.ufdb or --attach NAME");
      }
      return;
    }
    const SegmentNames valid_names(request_.server);
    if (!request_.events.empty()) {
      throw Error("--events: a served terrain has its server's events; give them to `serve`");
    }
  }

  fmu::FmuRequest request_;
};

const Registration<FmuCommand> kFmu(Topic::run, "fmu",
                                    "Write an FMU, for Simulink, CarMaker and the like");

}  // namespace
}  // namespace underfoot::cli
