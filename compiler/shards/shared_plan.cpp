#include "compiler/shards/shared_plan.hpp"

#include <fmt/core.h>
#include <underfoot/underfoot.h>

#include <chrono>
#include <thread>

#include "base/text/strings.hpp"
#include "compiler/layout/layout_file.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "compiler/readers/read_guard.hpp"
#include "compiler/scene_opener.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

/// Topics count from 1, so these keys come after those of namespace `record`.
uint64_t key_of_finding(uint32_t topic, uint32_t item) {
  return uint64_t{topic} << 32 | item;
}

class NewFindings final : public Findings {
 public:
  /// `writer` is used only while the scene is being opened.
  explicit NewFindings(RecordWriter& writer) : writer_(writer) {}

  bool is_complete() const override { return false; }
  void keep(uint32_t topic, uint32_t item, std::span<const uint8_t> bytes) override {
    writer_.add(key_of_finding(topic, item), bytes);
    hashes_.push_back(content_hash_of(bytes.data(), bytes.size()));
  }

  /// Of all that was kept, and of `plan`.
  ContentHash outcome(const CompilePlan& plan) {
    hashes_.push_back(hash_of_plan(plan));
    return content_hash_of(hashes_.data(), hashes_.size() * sizeof(ContentHash));
  }

 private:
  RecordWriter& writer_;
  std::vector<ContentHash> hashes_;
};

class KeptFindings final : public Findings {
 public:
  explicit KeptFindings(std::shared_ptr<const RecordFile> file) : file_(std::move(file)) {}

  bool is_complete() const override { return true; }
  std::vector<uint8_t> recall(uint32_t topic, uint32_t item) const override {
    try {
      return file_->read(key_of_finding(topic, item));
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("{}: {}; remove it, and compile this shard again",
                                             file_->path().string(), error.what()));
    }
  }
  void refuse_change(const std::string& name) const override {
    throw Error(fmt::format(
        "{}: does not read as it did when {} was made; remove that, and compile the shards again",
        name, file_->path().string()));
  }

 private:
  std::shared_ptr<const RecordFile> file_;
};

/// A Job with what can be known before any file is read.
Job job_of(Layout layout) {
  constexpr size_t kQuotedBytes = 4096;
  for (SourceSpec& source : layout.sources) source.path = source.path.filename();
  for (LandCoverSpec& cover : layout.landcover) cover.path = cover.path.filename();
  for (RiverSpec& river : layout.rivers) river.path = river.path.filename();
  const std::string text = layout_text(layout, ".", true);
  return {uf_version(),
          content_hash_of(text.data(), text.size()),
          text.substr(0, text.rfind('\n', kQuotedBytes) + 1),
          {},
          {}};
}

bool is_openflight(const SourceSpec& spec) {
  return lower_case(spec.path.extension().string()) == ".flt" && is_mesh_file(spec.path);
}

/// Another program follows an OpenFlight file's external references, where no ReadGuard sees them.
/// So the faces that they give stand for those files.
Job::File external_references(const Scene& scene) {
  std::vector<double> values;
  for (const Source* part : scene.surfaces->parts()) {
    std::vector<MeshFace> faces;
    part->add_faces(part->bounds(), faces);
    for (const MeshFace& face : faces) {
      for (const Vec3& p : face.corners) values.insert(values.end(), {p.x, p.y, p.z});
      values.push_back(face.material);
    }
  }
  return {"the OpenFlight files", content_hash_of(values.data(), values.size() * sizeof(double))};
}

/// Sampling all over a cloud would triangulate all of it, and its pages seldom need these heights.
bool is_worth_far_heights(const Layout& layout) {
  return std::ranges::none_of(layout.sources,
                              [](const SourceSpec& spec) { return kind_of(spec).name == "cloud"; });
}

/// A plan may be replaced, and so may the empty file that stands for one while it is being made.
void refuse_other_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored) || has_magic(path, kPlanMagic) || path.extension() == ".ufplan" ||
      (fs::is_regular_file(path, ignored) && fs::is_empty(path, ignored)))
    return;
  throw Error(path.string() + ": is not a plan, and would be lost; name another file for the plan");
}

/// Returns once no other process is making the plan at `path`. On a file system with no locks it
/// returns at once, and each shard that finds no plan makes the same one.
Descriptor lock_plan(const fs::path& path, Reporter& reporter) {
  constexpr std::chrono::milliseconds kPause{50};
  constexpr int kPausesBeforeNote = 200;
  Descriptor file = os::open(path, os::Access::update);
  if (!file) {
    throw Error(Fault::io, fmt::format("{}: cannot be written: {}; name another file for the plan",
                                       path.string(), errno_text(errno)));
  }
  for (int pauses = 0; !os::try_lock(file) && errno == EWOULDBLOCK; ++pauses) {
    if (pauses == kPausesBeforeNote)
      reporter.note(path.string() + ": waiting for another shard, which is making this plan");
    std::this_thread::sleep_for(kPause);
  }
  return file;
}

}  // namespace

void Transcript::mute(bool is_muted) {
  const std::lock_guard lock(mutex_);
  is_muted_ = is_muted;
}

std::vector<Message> Transcript::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(messages_, {});
}

void Transcript::add(Message message) {
  const std::lock_guard lock(mutex_);
  if (is_muted_) return;
  message.is_warning ? shown_.warn(message.text) : shown_.note(message.text);
  messages_.push_back(std::move(message));
}

fs::path usual_plan_path(const Layout& layout, const fs::path& folder) {
  return folder / fmt::format(".underfoot-{:.12}.ufplan", hex_text(job_of(layout).settings));
}

SharedPlan::SharedPlan(const Layout& layout, const fs::path& path, Reporter& reporter)
    : layout_(layout), path_(path), transcript_(reporter), job_(job_of(layout)) {
  refuse_other_file(path);
  while (!load()) {
    const Descriptor lock = lock_plan(path, reporter);
    // Whoever had the lock has replaced the file with a plan, or has failed and removed it.
    if (!os::status_of(lock).has_name) continue;
    if (load()) return;
    try {
      make();
      return;
    } catch (...) {
      if (std::error_code ignored; os::status_of(lock).bytes == 0) fs::remove(path, ignored);
      throw;
    }
  }
}

bool SharedPlan::load() {
  Job job;
  scene_.reset();
  try {
    file_ = std::make_shared<const RecordFile>(path_, kPlanMagic);
    job = decode_head(file_->read(record::kHead)).job;
    if (job.version != job_.version || job.settings != job_.settings) return false;
    files_ = std::make_unique<SourceFiles>(layout_, file_->read(record::kSourceFiles));
    if (!files_->are_current(layout_)) return false;
    stored_ = decode_plan(file_->read(record::kPlan));
    if (file_->has(record::kFarHeights)) {
      const std::vector<uint8_t> bytes = file_->read(record::kFarHeights);
      ByteReader in(bytes);
      for (double& z : far_heights_.emplace(kFarCells + 1, kFarCells + 1)) z = in.get<double>();
    }
    if (std::ranges::any_of(layout_.sources, is_openflight) &&
        !std::ranges::binary_search(job.files, external_references(scene())))
      return false;
  } catch (const Error&) {
    return false;  // If the fault lies with a source, make() meets it too.
  }
  job_ = std::move(job);
  return true;
}

void SharedPlan::make() {
  file_.reset();
  scene_.reset();
  far_heights_.reset();
  transcript_.mute(false);
  RecordWriter writer(path_, kPlanMagic);
  files_ = std::make_unique<SourceFiles>(layout_);
  const auto findings = std::make_shared<NewFindings>(writer);
  SceneOpener opener;
  opener.findings = findings;
  {
    const ReadGuard guard([&](const fs::path& path) { files_->add(path); });
    scene_ = std::make_unique<Scene>(open_scene(layout_, transcript_, opener));
  }
  stored_.plan = plan_compile(*scene_, transcript_);
  stored_.has_cover = layout_.hazards && scene_->surfaces->land_cover().has_vegetation();
  if (is_worth_far_heights(layout_)) {
    ByteWriter heights;
    for (const double z : far_heights_.emplace(sample_far_heights(*scene_))) heights.put(z);
    writer.add(record::kFarHeights, heights.take());
  }
  stored_.messages = transcript_.take();

  files_->read_contents(transcript_);
  files_->refuse_changes();
  job_.files = files_->contents();
  if (std::ranges::any_of(layout_.sources, is_openflight))
    job_.files.push_back(external_references(*scene_));
  std::ranges::sort(job_.files);
  job_.outcome = findings->outcome(stored_.plan);
  writer.add(record::kHead, encode_head({job_, {}, {}}));
  writer.add(record::kPlan, encode_plan(stored_));
  writer.add(record::kSourceFiles, files_->encode());
  writer.commit();
}

const Scene& SharedPlan::scene() {
  if (scene_) return *scene_;
  SceneOpener opener;
  opener.findings = std::make_shared<KeptFindings>(file_);
  // The plan has the messages of opening.
  transcript_.mute(true);
  scene_ = std::make_unique<Scene>(open_scene(layout_, transcript_, opener));
  transcript_.mute(false);
  const TerrainDescription& terrain = stored_.plan.terrain;
  const Lattice& lattice = scene_->lattice;
  if (scene_->crs != terrain.crs || scene_->materials.size() != terrain.materials.size() ||
      lattice.origin.x != terrain.lattice.origin.x ||
      lattice.origin.y != terrain.lattice.origin.y ||
      lattice.base_spacing != terrain.lattice.base_spacing)
    opener.findings->refuse_change(layout_.file.string());
  return *scene_;
}

FarHeights SharedPlan::far_heights() const {
  return far_heights_ ? *far_heights_ : sample_far_heights(*scene_);
}

}  // namespace underfoot
