// The run that the page watches: a server, which may be the tool's own, and the tool's own drive.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/json/json.hpp"
#include "layout-tool/server/run/event_mirror.hpp"
#include "layout-tool/server/run/own_processes.hpp"
#include "layout-tool/server/run/vehicle_heights.hpp"

namespace underfoot::tool {

struct Attachment {
  Attachment(std::string served_name, int attachment_number);

  std::string name;
  int number;  ///< Tells this attachment from earlier ones of that name.
  uf::Terrain served;
  EventMirror mirror;
  VehicleHeights heights;  ///< Only Run::state() uses it, under its lock.
};

/// Thread-safe. Its processes end with it. Calls throw Error or uf::Error.
class Run {
 public:
  /// `program` is the `underfoot` that serves and drives.
  explicit Run(std::filesystem::path program) : program_(std::move(program)) {}

  /// Both refuse while another run is attached, which a second window may not know of yet.
  void attach(const std::string& name);
  void serve(const ServerChoice& choice);
  /// Starts the tool's own server again, with its events. Vehicles stay attached.
  void start_again();
  /// Detaches, and ends the tool's own processes.
  void leave();

  /// Starts vehicles, in place of those that it started before.
  void drive(const DriveChoice& choice);
  void stop_driving();
  /// As OwnDrive::progress().
  std::string drive_progress();

  /// Null if there is none.
  std::shared_ptr<Attachment> attachment() const;
  /// Throws Error if there is none.
  std::shared_ptr<Attachment> attached() const;
  /// The loader, the vehicles and the tool's processes; null if it is not attached. Reads shared
  /// memory only, so it is quick whatever the server is doing.
  Json state();

 private:
  void refuse_if_attached() const;
  void set_attachment(std::shared_ptr<Attachment> attachment);

  std::filesystem::path program_;
  std::mutex processes_;  ///< Guards the next four, and is taken first.
  int attachments_ = 0, drives_ = 0;
  std::optional<OwnServer> server_;
  std::optional<OwnDrive> drive_;
  mutable std::mutex attachment_mutex_;
  std::shared_ptr<Attachment> attachment_;
};

}  // namespace underfoot::tool
