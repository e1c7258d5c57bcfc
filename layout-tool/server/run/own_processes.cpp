#include "layout-tool/server/run/own_processes.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "format/database.hpp"

namespace underfoot::tool {
namespace {

std::vector<std::string> drive_command(const std::filesystem::path& program,
                                       const std::string& name, bool soil,
                                       const DriveChoice& choice) {
  const uf_route_request& route = choice.route;
  // With a duration, here a week, a vehicle that is cut off waits for the next event.
  std::vector<std::string> command{program,
                                   "drive",
                                   "--attach=" + name,
                                   fmt::format("--from={},{}", route.from[0], route.from[1]),
                                   fmt::format("--to={},{}", route.to[0], route.to[1]),
                                   fmt::format("--speed={}", choice.speed),
                                   fmt::format("--vehicles={}", choice.vehicles),
                                   soil ? "--rate=1000" : "--rate=200",
                                   "--duration=604800",
                                   "--progress"};
  if (soil) command.emplace_back("--press-ruts");
  if (choice.vehicle) {
    command.push_back("--vehicle=" + choice.vehicle->path().string());
  } else {
    command.push_back(fmt::format("--max-slope={}", route.max_slope_deg));
    command.push_back(fmt::format("--ford={}", route.ford));
  }
  return command;
}

}  // namespace

OwnServer::OwnServer(const std::filesystem::path& program, const ServerChoice& choice)
    : choice_(choice),
      content_hash_(Database(choice.database).content_hash()),
      command_{program,
               "serve",
               absolute(choice.database),
               "--name=" + choice.name,
               "--memory=" + choice.memory,
               "--journal=" + (folder_ / "run.ufj").string()} {
  if (choice.soil) {
    command_.insert(command_.end(), {"--soil=64M", "--ruts=" + (folder_ / "run.ruts").string()});
  }
  start();
}

void OwnServer::start() {
  process_ = std::make_unique<ChildProcess>(command_, ChildProcess::Errors::kept);
  if (!process_->await_ready()) throw Error("the server did not start: " + process_->last_words());
}

void OwnServer::start_again() {
  if (running()) return;
  if (Database(choice_.database).content_hash() != content_hash_) {
    throw Error(choice_.database.filename().string() +
                " has changed since the server began, and the events belong to the earlier one; "
                "put that back, or press Stop and start a new server");
  }
  start();
}

Json OwnServer::state() {
  const bool runs = running();
  return Json::object({{"running", runs},
                       {"end", runs ? "" : process_->last_words()},
                       {"memory", choice_.memory},
                       {"soil", choice_.soil}});
}

OwnDrive::OwnDrive(const std::filesystem::path& program, const std::string& name, bool soil,
                   const DriveChoice& choice)
    : vehicle_(choice.vehicle),
      process_(drive_command(program, name, soil, choice), ChildProcess::Errors::kept) {}

Json OwnDrive::state() {
  const bool running = process_.running();
  read_output();
  const bool failed = !running && process_.wait() != 0;
  return Json::object({{"running", running},
                       {"failure", failed ? process_.last_words() : ""},
                       {"reports", reports_}});
}

void OwnDrive::read_output() {
  std::string text(os::status_of(process_.output()).bytes - read_, '\0');
  os::read_at(process_.output(), read_, text.data(), text.size());
  for (size_t start = 0, end = 0; (end = text.find('\n', start)) != text.npos; start = end + 1) {
    read_ += end + 1 - start;
    // The report at the drive's end is not JSON.
    if (text[start] != '{') continue;
    progress_ = text.substr(start, end - start);
    ++reports_;
  }
}

}  // namespace underfoot::tool
