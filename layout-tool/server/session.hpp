// What the tool is working on: a folder, a layout in it, its scene, and its database.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "compiler/compile.hpp"
#include "compiler/verify/verify.hpp"
#include "layout-tool/server/draft.hpp"
#include "layout-tool/server/jobs.hpp"
#include "layout-tool/server/scene_cache.hpp"

namespace underfoot::tool {

struct Compiled {
  std::filesystem::path path;
  std::string content_hash;
  /// What it was compiled from. Null unless this session compiled it.
  std::shared_ptr<const Scene> scene;
};

/// Thread-safe. Every call throws Error on failure.
class Session {
 public:
  /// `input` is a layout, a source that `flags` describe, or a folder to start in with nothing.
  explicit Session(const std::filesystem::path& input, const InputFlags& flags = {});

  const Fence& fence() const { return fence_; }
  /// Absolute. Nothing beyond it is written, or read unless the first layout named it.
  const std::filesystem::path& folder() const { return fence_.folder(); }
  /// The path of `name`, which need not exist, if it lies in the folder.
  std::filesystem::path inside(const std::string& name) const;
  /// The reverse.
  std::string name_of(const std::filesystem::path& path) const;

  /// Turns to another layout or source in the folder, or reads the present one again. For a source,
  /// here and in the constructor, a layout that was saved for it is opened if there is one.
  void open(const std::filesystem::path& input);
  /// {folder, file, revision, has_file, saved, change_on_disk, error, notice, inputs, compiled};
  /// and if `in_full`, {lines, kinds} too. `inputs` changes when a file of the layout does, and
  /// `change_on_disk`, which is empty at first, whenever another program writes the layout itself.
  Json state(bool in_full) const;
  /// Null if no layout is open.
  std::shared_ptr<const Revision> revision() const;

  // These take the number of the revision that the page has, and refuse if that is an old one.
  void edit(int number, const Setting& document);
  /// As Draft::save(), or Draft::save_apart() if `apart`.
  std::optional<std::string> save(int number, const std::string& accepted, bool apart);
  std::shared_ptr<const Revision> revision(int number) const;

  /// As it has been edited.
  Layout layout() const;
  /// As it would be after an edit to `document`.
  Layout layout_of(const Setting& document) const;
  /// That of layout(). Waits while its files are read; they stay open until their keys change.
  std::shared_ptr<const Scene> scene(Reporter& reporter);
  SceneCache& scenes() { return scenes_; }

  /// As `underfoot compile` does, to a database beside the layout.
  CompileResult compile(const std::shared_ptr<const Revision>& revision, Reporter& reporter);
  /// The database that lies there now, whoever wrote it. None if it is missing or cannot be read.
  std::optional<Compiled> compiled() const;
  /// As `underfoot verify --against` does, with every file read anew.
  Verification verify(Reporter& reporter);
  Jobs& jobs() { return jobs_; }

 private:
  /// What this session last compiled.
  struct Made {
    std::string content_hash, text, inputs;
    std::shared_ptr<const Scene> scene;
  };

  void start_with(const std::filesystem::path& input, const InputFlags& flags);
  std::optional<Compiled> find_database() const;
  bool is_own(const std::filesystem::path& path) const;
  Draft& draft_at(int number);
  std::shared_ptr<const Revision> open_revision() const;

  Fence fence_;
  SceneCache scenes_{fence_};
  std::filesystem::path first_target_;  ///< The first input, which may be a link to anywhere.

  mutable std::mutex mutex_;
  std::optional<Draft> draft_;
  std::shared_ptr<const Revision> revision_;
  int number_ = 0;
  std::shared_ptr<const Scene> scene_;  ///< Of `revision_`, or null.
  std::string scene_inputs_;            ///< The stamp of its files.
  std::string notice_;                  ///< Which layout was opened for a source, and why.
  std::filesystem::path database_;
  mutable std::string database_stamp_, database_hash_;  ///< The hash is empty if there is none.
  mutable std::string database_fault_;  ///< Why the file that is there cannot be opened.
  Made made_;
  Jobs jobs_;
};

}  // namespace underfoot::tool
