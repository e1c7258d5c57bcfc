// `underfoot-hla`: shares a served terrain's events with an IEEE 1516-2010 federation.

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "adapters/hla/federate.hpp"
#include "base/error.hpp"
#include "base/os/process.hpp"
#include "base/os/thread.hpp"

namespace underfoot::hla {
namespace {

using gateway::CommandLine;

gateway::Usage usage() {
  return {"underfoot-hla",
          "--attach NAME --federation NAME --rti SETTINGS [OPTIONS]",
          "Shares a served terrain's events with an HLA (IEEE 1516-2010) federation.",
          {{"--attach", "NAME", "This host's server"},
           {"--federation", "NAME", "The federation execution; it is created if need be"},
           {"--rti", "SETTINGS", "The RTI's local settings designator; \"\" for its own default"},
           {"--federate", "NAME", "This federate's name; by default the RTI chooses one"},
           {"--connector", "FILE", "The rti1516e.so that was built for your RTI"}},
          "underfoot-hla --attach site --federation drill --rti rti://127.0.0.1:14321"};
}

std::string required(const CommandLine& line, const std::string& option) {
  if (const std::optional<std::string> value = line.text(option)) return *value;
  throw Error(option + " is needed (see --help)");
}

std::filesystem::path beside_program(const char* path) {
  return (os::program_path().parent_path() / path).lexically_normal();
}

std::string module_path(const char* name) {
  const std::filesystem::path path = beside_program(UNDERFOOT_HLA_FILES_FROM_BIN) / name;
  if (exists(path)) return path;
  throw Error(Fault::io, path.string() + ": is missing; install the gateways again");
}

JoinFunction connector_of(const CommandLine& line) {
  const std::string built_in = beside_program(UNDERFOOT_CONNECTOR_FROM_BIN);
  try {
    return load_connector(std::filesystem::absolute(line.text("--connector").value_or(built_in)));
  } catch (const Error& error) {
    throw Error(std::string("no connector to an RTI can be loaded: ") + error.what() +
                "; build one with `cmake -S " +
                (beside_program(UNDERFOOT_HLA_FILES_FROM_BIN) / "connector").string() +
                " -B connector -DRTI_HOME=... && cmake --build connector`, and give --connector " +
                "connector/rti1516e.so");
  }
}

/// Marks a process that has been ready before it started afresh.
constexpr const char* kRejoinsVariable = "UNDERFOOT_HLA_REJOINS";

/// OpenRTI never connects again in a process that has lost its connection. Returns if it fails.
void start_afresh(char** argv) {
  ::setenv(kRejoinsVariable, "1", 1);
  ::execv(os::program_path().c_str(), argv);
}

/// Once it has been ready, it outlives its server and the RTI, and joins again when it can.
int stay_joined(const std::string& server, JoinFunction join, const ConnectorSettings& settings,
                const std::atomic<bool>& stop, char** argv) {
  for (std::string last_fault; !stop;) {
    bool was_ready = false;
    try {
      Federate federate(server, join, settings);
      for (; !stop; was_ready = federate.has_been_ready()) federate.step();
      federate.finish();
    } catch (const StateMismatch& mismatch) {
      gateway::report_error(std::string("this host is OUT OF STEP with the federation: ") +
                            mismatch.what());
      return 1;
    } catch (const std::runtime_error& fault) {
      if (!was_ready && std::getenv(kRejoinsVariable) == nullptr) throw;
      if (last_fault != fault.what()) {
        last_fault = fault.what();
        gateway::warn("no events are shared until it has joined again: " + last_fault);
      }
      os::sleep_until(std::chrono::steady_clock::now() + std::chrono::milliseconds(500), stop);
      if (was_ready && !stop) start_afresh(argv);
    }
  }
  return 0;
}

int share(const CommandLine& line, char** argv) {
  const std::atomic<bool>& stop = os::catch_stop_signals();
  if (const std::optional<std::string>& word = line.operand()) {
    throw Error("'" + *word + "' is no option; name a server with --attach");
  }
  const std::string server = required(line, "--attach"), rti = required(line, "--rti");
  const std::string federation = required(line, "--federation");
  const std::string federate = line.text("--federate").value_or("");
  const std::string module = module_path("Underfoot.xml");
  const std::string switches = module_path("UnderfootSwitches.xml");
  return stay_joined(
      server, connector_of(line),
      {rti.c_str(), federation.c_str(), federate.c_str(), module.c_str(), switches.c_str()}, stop,
      argv);
}

}  // namespace
}  // namespace underfoot::hla

int main(int argc, char** argv) {
  using namespace underfoot;
  return gateway::run_program(hla::usage(), argc, argv, [&](const gateway::CommandLine& line) {
    return hla::share(line, argv);
  });
}
