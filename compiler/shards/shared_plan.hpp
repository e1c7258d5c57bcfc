// The plan that the shards of one compile share through a file. Making it reads all of the sources.
// With it, a shard reads only what lies under its own pages.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "compiler/shards/record_file.hpp"
#include "compiler/shards/source_files.hpp"

namespace underfoot {

/// Passes messages on and keeps them, so that the merge can show them again.
class Transcript : public Reporter {
 public:
  explicit Transcript(Reporter& shown) : shown_(shown) {}

  void note(const std::string& message) override { add({false, message}); }
  void warn(const std::string& message) override { add({true, message}); }
  void progress(std::string_view stage, uint64_t done, uint64_t total) override {
    shown_.progress(stage, done, total);
  }

  /// While it is muted, messages are dropped.
  void mute(bool is_muted);
  /// Those since the last call.
  std::vector<Message> take();

 private:
  void add(Message message);

  Reporter& shown_;
  std::mutex mutex_;
  bool is_muted_ = false;
  std::vector<Message> messages_;
};

/// Where the shards that are written to `folder` keep the plan of `layout`, unless told otherwise.
std::filesystem::path usual_plan_path(const Layout& layout, const std::filesystem::path& folder);

/// Every call throws Error.
class SharedPlan {
 public:
  /// Takes the plan at `path`, or makes it if it is missing, damaged or out of date. Of several
  /// processes, one makes it and the others wait. `layout` and `reporter` must outlive it.
  SharedPlan(const Layout& layout, const std::filesystem::path& path, Reporter& reporter);

  const Job& job() const { return job_; }
  const StoredPlan& stored() const { return stored_; }
  /// Opened when it is first asked for.
  const Scene& scene();
  /// For the PageBuilder of scene().
  FarHeights far_heights() const;
  /// Those that the scene's sources gave after it was opened and planned.
  std::vector<Message> later_messages() { return transcript_.take(); }
  /// Call it when the work is done: it throws if a source was written meanwhile.
  void refuse_changes() const { files_->refuse_changes(); }

 private:
  bool load();
  void make();

  const Layout& layout_;
  std::filesystem::path path_;
  Transcript transcript_;
  Job job_;
  StoredPlan stored_;
  std::unique_ptr<SourceFiles> files_;
  std::shared_ptr<const RecordFile> file_;  ///< Null if this process made the plan.
  std::optional<FarHeights> far_heights_;
  std::unique_ptr<Scene> scene_;
};

}  // namespace underfoot
