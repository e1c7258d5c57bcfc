#include "layout-tool/server/run/run.hpp"

#include "base/error.hpp"
#include "compiler/readback/loader_state.hpp"

namespace underfoot::tool {
namespace {

Json vehicles_of(Attachment& attachment, const uf_health& health) {
  const std::shared_ptr<const OpenTerrain> copy = attachment.mirror.terrain();
  std::optional<uf::Cursor> ground;
  if (copy != nullptr) ground = copy->cursor();
  Json list = Json::array();
  for (uint32_t index = 0; index < health.max_cursors; ++index) {
    const uf_cursor_status cursor = attachment.served.cursor_status(index);
    if (cursor.in_use == 0) {
      attachment.heights.forget(index);
      continue;
    }
    const std::optional<double> z =
        ground ? attachment.heights.follow(index, {cursor.x, cursor.y}, *ground) : std::nullopt;
    list.push(Json::object({{"index", index},
                            {"pid", cursor.pid},
                            {"x", cursor.x},
                            {"y", cursor.y},
                            {"z", z},
                            {"vx", cursor.vx},
                            {"vy", cursor.vy},
                            {"queries", cursor.queries},
                            {"late", cursor.coarse}}));
  }
  return list;
}

Json soil_of(const uf_soil_info& soil) {
  if (soil.memory == 0) return {};
  return Json::object({{"tiles", std::max(soil.tiles_resident, soil.tiles_stored)},
                       {"steps_lost", soil.steps_lost}});
}

}  // namespace

Attachment::Attachment(std::string served_name, int attachment_number)
    : name(std::move(served_name)),
      number(attachment_number),
      served(uf::Terrain::attach(name)),
      mirror(served) {}

void Run::refuse_if_attached() const {
  if (const auto now = attachment()) {
    throw Error(Fault::busy, "another window has the server \"" + now->name +
                                 "\" running; stop it or detach from it first");
  }
}

void Run::attach(const std::string& name) {
  const std::lock_guard lock(processes_);
  const auto now = attachment();
  if (!now || now->name != name) refuse_if_attached();
  if (now && now->served.health().content_changed == 0) return;
  auto attachment = std::make_shared<Attachment>(name, ++attachments_);
  drive_.reset();
  set_attachment(std::move(attachment));
  server_.reset();
}

void Run::serve(const ServerChoice& choice) {
  const std::lock_guard lock(processes_);
  refuse_if_attached();
  server_.emplace(program_, choice);
  try {
    set_attachment(std::make_shared<Attachment>(choice.name, ++attachments_));
  } catch (...) {
    server_.reset();
    throw;
  }
}

void Run::start_again() {
  const std::lock_guard lock(processes_);
  if (!server_) throw Error("the tool did not start this server; start it where it was started");
  server_->start_again();
}

void Run::leave() {
  const std::lock_guard lock(processes_);
  drive_.reset();
  set_attachment(nullptr);
  server_.reset();
}

void Run::drive(const DriveChoice& choice) {
  const std::lock_guard lock(processes_);
  const auto now = attached();
  drive_.emplace(program_, now->name, now->served.soil_info().memory != 0, choice);
  ++drives_;
}

std::string Run::drive_progress() {
  const std::lock_guard lock(processes_);
  return drive_ ? drive_->progress() : "null";
}

void Run::stop_driving() {
  const std::lock_guard lock(processes_);
  drive_.reset();
}

std::shared_ptr<Attachment> Run::attachment() const {
  const std::lock_guard lock(attachment_mutex_);
  return attachment_;
}

std::shared_ptr<Attachment> Run::attached() const {
  auto found = attachment();
  if (!found) throw Error("no server is attached; start one, or attach to one");
  return found;
}

void Run::set_attachment(std::shared_ptr<Attachment> attachment) {
  const std::lock_guard lock(attachment_mutex_);
  attachment_ = std::move(attachment);
}

Json Run::state() {
  const std::lock_guard lock(processes_);
  const auto now = attachment();
  if (!now) return {};
  const uf_health health = now->served.health();
  return Json::object({{"name", now->name},
                       {"attachment", now->number},
                       {"content_hash", now->served.info().content_hash},
                       {"loader", health.content_changed != 0 ? "replaced" : loader_state(health)},
                       {"loader_starts", health.loader_starts},
                       {"generation", now->served.generation()},
                       {"memory", health.memory},
                       {"all_resident", health.all_resident != 0},
                       {"pages_resident", health.pages_resident},
                       {"pages_waiting", health.pages_waiting},
                       {"pages_loaded", health.pages_loaded},
                       {"pages_bad", health.pages_bad},
                       {"vehicles", vehicles_of(*now, health)},
                       {"soil", soil_of(now->served.soil_info())},
                       {"server", server_ ? server_->state() : Json()},
                       {"drives", drives_},
                       {"drive", drive_ ? drive_->state() : Json()}});
}

}  // namespace underfoot::tool
