// The server and the drive that the tool starts. Each ends with its object, and is used by one
// thread at a time. `program` is the `underfoot` to run.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json/json.hpp"
#include "base/os/child_process.hpp"
#include "layout-tool/server/inspect/mobility.hpp"
#include "layout-tool/server/inspect/scratch_folder.hpp"

namespace underfoot::tool {

struct ServerChoice {
  std::filesystem::path database;
  std::string name;
  std::string memory;  ///< As `serve --memory` takes it.
  bool soil = false;
};

/// It keeps a journal and its ruts, so that it can be started again with nothing lost.
class OwnServer {
 public:
  /// Returns once it is ready. Throws Error.
  OwnServer(const std::filesystem::path& program, const ServerChoice& choice);

  bool running() { return process_->running(); }
  /// Does nothing if it runs. Throws Error.
  void start_again();
  /// {running, end, memory, soil}
  Json state();

 private:
  void start();

  ServerChoice choice_;
  std::string content_hash_;
  ScratchFolder folder_;
  std::vector<std::string> command_;
  std::unique_ptr<ChildProcess> process_;
};

struct DriveChoice {
  uf_route_request route;                      ///< Its ends and limits.
  std::shared_ptr<const VehicleFile> vehicle;  ///< May be null. It takes the place of the limits.
  double speed = 0;
  int vehicles = 1;
};

/// Vehicles that go to a goal, and plan again after each event.
class OwnDrive {
 public:
  /// They press ruts if the server `name` has `soil`. Throws Error.
  OwnDrive(const std::filesystem::path& program, const std::string& name, bool soil,
           const DriveChoice& choice);

  /// {running, failure, reports}. `reports` grows whenever progress() changes.
  Json state();
  /// The last line of `drive --progress` when state() was called, or "null".
  const std::string& progress() const { return progress_; }

 private:
  void read_output();

  std::shared_ptr<const VehicleFile> vehicle_;
  ChildProcess process_;
  uint64_t read_ = 0, reports_ = 0;
  std::string progress_ = "null";
};

}  // namespace underfoot::tool
