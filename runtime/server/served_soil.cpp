#include "runtime/server/served_soil.hpp"

#include <random>

#include "base/error.hpp"
#include "runtime/control/rut_requests.hpp"

namespace underfoot {

namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code unknown;
  return fs::is_regular_file(path, unknown);
}

bool is_rut_scratch(const fs::path& path) {
  return path.filename().string().starts_with(kRutScratchPrefix);
}

fs::path new_rut_scratch_path() {
  std::random_device entropy;
  return fs::path(os::scratch_folder()) /
         (kRutScratchPrefix + std::to_string(uint64_t{entropy()} << 32 | entropy()));
}

}  // namespace

ServedSoil::ServedSoil(const Database& database, const ServiceOptions& options,
                       const fs::path& ruts)
    : content_hash_(database.content_hash()), options_(options), has_named_file_(!ruts.empty()) {
  if (!options_.warn) options_.warn = [](const std::string&) {};
  const SoilPlan plan = plan_soil(options.soil_memory, options.soil_spacing, options.max_cursors);
  if (!has_named_file_) return;
  if (plan.bytes == 0) throw Error("--ruts keeps the ruts of soft soil; add --soil 64M");
  const bool was_missing = !is_file(ruts);
  store_.emplace(RutGround{content_hash_, plan.spacing}, ruts);
  made_file_ = was_missing;
  if (const uint64_t dropped = store_->log().dropped_bytes(); dropped > 0) {
    options_.warn(ruts.string() + ": dropped " + size_text(dropped) +
                  " of last records that were never finished");
  }
}

ServedSoil::~ServedSoil() {
  // A start that was refused leaves no new file.
  if (std::error_code ignored; made_file_ && !segment_) fs::remove(store_->path(), ignored);
}

/// Writes the ruts of a segment that was left behind to their own file. Returns the path of that
/// file if it is a scratch file whose ruts this server takes over.
std::string ServedSoil::save_left_ruts(const SegmentNames& names, const SoilPlan& plan) {
  if (SoilSegment::is_lost(names)) {
    options_.warn(
        "the last server did not stop in order, and its clients have gone; the ruts that it had "
        "not yet saved in a --ruts file are lost");
  }
  const std::optional<SoilSegment> left = SoilSegment::open(names);
  const std::optional<SoilLabel> label = left ? left->label() : std::nullopt;
  if (!label) return {};
  std::string path = label->file.data();
  const RutGround ground{{label->content_hash.begin(), label->content_hash.end()},
                         label->plan.spacing};
  const bool is_ours = store_ && store_->path() == path;
  const bool is_same_ground =
      ground.content_hash == content_hash_ && ground.spacing == plan.spacing;
  if (label->is_scratch != 0 && (label->has_stopped != 0 || !is_same_ground)) {
    if (label->has_stopped == 0) {
      options_.warn("the ruts of the last server, which was killed and had no --ruts, are dropped");
    }
    remove_rut_scratch(path);
    return {};
  }
  try {
    if (is_ours ? made_file_ || !is_same_ground : !is_file(path)) {
      throw Error(path + ": has been removed");
    }
    std::optional<RutStore> other;
    RutStore& store = is_ours ? *store_ : other.emplace(ground, path);
    SoilReport unread{};
    RutPool(SoilView(left->mapping().data(), label->plan, {}), unread, store, options_.warn)
        .save_all();
    if (label->is_scratch == 0 || store.log().tiles() == 0) {
      if (label->is_scratch != 0) remove_rut_scratch(path);
      return {};
    }
  } catch (const Error& error) {
    // The segment stays for another attempt if a disk is the cause.
    if (error.fault() == Fault::io) throw;
    options_.warn(std::string("the last server's unsaved ruts are dropped: ") + error.what());
    return {};
  }
  options_.warn("the ruts of the last server, which was killed, stay; `underfoot ruts " +
                names.server + " reset` removes them");
  return path;
}

/// Without a named file, the server goes on with the last one's scratch file, or else makes one.
void ServedSoil::open_store(const SoilPlan& plan, const std::string& inherited) {
  const RutGround ground{content_hash_, plan.spacing};
  if (store_ && store_->ground().spacing != plan.spacing) {
    throw Error(store_->path().string() + ": has another spacing than the soil of the attached " +
                "clients; give the last server's --soil-spacing");
  }
  if (!store_) {
    const bool goes_on = is_rut_scratch(inherited) && is_file(inherited);
    store_.emplace(ground, goes_on ? fs::path(inherited) : new_rut_scratch_path());
    fs::permissions(store_->path(), fs::perms::owner_read | fs::perms::owner_write);
  }
}

void ServedSoil::merge_inherited(const std::string& path) {
  if (path.empty() || (path == store_->path() && !made_file_)) return;
  if (path == store_->path() || !is_file(path)) {
    return options_.warn(path + ": has been removed, so the ruts that were paged out are lost");
  }
  load_ruts(std::bind_front(answer_about_ruts, std::ref(*keeper_)), store_->ground(), path);
}

void ServedSoil::begin(const Service& service) {
  TerrainHeader& header = *service.view().header;
  const SoilPlan& plan = header.plan.soil;
  if (plan != plan_soil(options_.soil_memory, options_.soil_spacing, plan.records)) {
    options_.warn("clients are attached, so soil stays as the earlier server had it: " +
                  (plan.bytes == 0 ? "off" : size_text(plan.bytes)) +
                  "; to change it, restart when no client is attached");
  }
  const std::string inherited =
      service.adopted() ? header.soil.file.data() : save_left_ruts(service.names(), plan);
  if (plan.bytes == 0) return SegmentFile::remove(service.names().soil);

  open_store(plan, inherited);
  segment_ = service.adopted() ? SoilSegment::open(service.names(), plan)
                               : SoilSegment::create(service.names(), plan);
  if (!lock_segments({segment_->mapping()}, options_.require_locked_memory)) {
    header.loader.memory_locked.set(0);
  }
  keeper_.emplace(RutKeeperSetup{service.view(), service.view().soil_in(segment_->mapping().data()),
                                 service.records(), options_.horizon, true, options_.warn},
                  *store_);
  merge_inherited(inherited);

  label_ = {.plan = plan, .is_scratch = has_named_file_ ? 0U : 1U};
  content_hash_.copy(label_.content_hash.data(), label_.content_hash.size());
  store_->path().string().copy(label_.file.data(), label_.file.size() - 1);
  header.soil.file = label_.file;
  report_ = &header.soil;
  update_label();
  if (inherited != store_->path()) remove_rut_scratch(inherited);
}

/// This also mends a label that a client has overwritten.
void ServedSoil::update_label() {
  label_.has_stored = report_->stored.get() != 0 ? 1 : 0;
  segment_->set_label(label_);
}

ServedSoil::Paging::Paging(ServedSoil& soil, const Scheduling& scheduling) : soil_(soil) {
  if (!soil.keeper_) return;
  const auto round = [&soil] {
    const double pause = soil.keeper_->step();
    soil.update_label();
    return pause;
  };
  thread_.emplace(round, "uf-ruts", Scheduling{0, scheduling.cpus});
}

ServedSoil::Paging::~Paging() {
  if (!thread_) return;
  thread_.reset();
  try {
    soil_.keeper_->save();
    if (soil_.has_named_file_) soil_.store_->log().flush();
    soil_.label_.has_stopped = 1;
    soil_.update_label();
  } catch (const std::exception& error) {
    soil_.options_.warn(std::string("the last ruts stay in ") + kSegmentWords.home +
                        " for the next server: " + error.what());
  }
}

}  // namespace underfoot
