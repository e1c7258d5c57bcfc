#include "layout-tool/server/run/run.hpp"

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "compiler/readback/loader_state.hpp"

namespace underfoot::tool {
namespace {

/// The vehicles go to and fro until they are stopped, or for a week.
constexpr const char* kDriveSeconds = "604800";
constexpr const char* kDriveRate = "200";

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

Json process_state(std::optional<ChildProcess>& process) {
  if (!process) return {};
  const bool running = process->running();
  return Json::object({{"running", running}, {"end", running ? "" : process->last_words()}});
}

}  // namespace

Attachment::Attachment(std::string served_name, int attachment_number)
    : name(std::move(served_name)),
      number(attachment_number),
      served(uf::Terrain::attach(name)),
      mirror(served) {}

void Run::attach(const std::string& name) {
  const std::lock_guard lock(processes_);
  auto attachment = std::make_shared<Attachment>(name, ++attachments_);
  drive_.reset();
  set_attachment(std::move(attachment));
  if (server_ && (name != server_name_ || !server_->running())) server_.reset();
}

void Run::serve(const std::filesystem::path& database, const std::string& name,
                const std::string& memory) {
  leave();
  const std::lock_guard lock(processes_);
  server_name_ = name;
  server_.emplace(std::vector<std::string>{program_, "serve", absolute(database), "--name=" + name,
                                           "--memory=" + memory},
                  ChildProcess::Errors::kept);
  try {
    if (!server_->await_ready()) throw Error("the server did not start: " + server_->last_words());
    set_attachment(std::make_shared<Attachment>(name, ++attachments_));
  } catch (...) {
    server_.reset();
    throw;
  }
}

void Run::leave() {
  const std::lock_guard lock(processes_);
  drive_.reset();
  set_attachment(nullptr);
  server_.reset();
}

void Run::drive(const std::string& path, double speed, int vehicles) {
  const std::lock_guard lock(processes_);
  drive_.emplace(
      std::vector<std::string>{program_, "drive", "--attach=" + attached()->name, "--path", "-",
                               "--speed", exact_text(speed), "--vehicles", std::to_string(vehicles),
                               "--rate", kDriveRate, "--duration", kDriveSeconds},
      ChildProcess::Errors::kept, path);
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
                       {"server", process_state(server_)},
                       {"drive", process_state(drive_)}});
}

}  // namespace underfoot::tool
