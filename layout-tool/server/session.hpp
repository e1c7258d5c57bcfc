// What the tool is working on: a folder, a layout in it, its scene, and its database.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "compiler/layout/layout_file.hpp"
#include "compiler/sources/scene.hpp"
#include "layout-tool/server/jobs.hpp"

namespace underfoot::tool {

struct Compiled {
  std::filesystem::path path;
  std::string content_hash;
  /// What it was compiled from. Null if it lay beside the layout when that was opened.
  std::shared_ptr<const Scene> scene;
};

/// Thread-safe. Every call throws Error on failure.
class Session {
 public:
  /// `input` is a layout, a source that `flags` describe, or a folder to start in with nothing.
  explicit Session(const std::filesystem::path& input, const InputFlags& flags = {});

  /// Absolute. Nothing beyond it is written, or read unless the first layout named it.
  const std::filesystem::path& folder() const { return folder_; }
  /// The path of `name`, which need not exist, if it lies in the folder.
  std::filesystem::path inside(const std::string& name) const;

  /// Turns to another layout or source in the folder.
  void open(const std::filesystem::path& input);
  /// As it has been edited.
  Layout layout() const;
  /// That of layout(). Waits while its files are read; they stay open until their keys change.
  std::shared_ptr<const Scene> scene(Reporter& reporter);
  std::optional<Compiled> compiled() const;
  Jobs& jobs() { return jobs_; }

 private:
  void start_with(Layout layout);

  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  std::mutex opening_;
  Layout layout_;
  std::shared_ptr<const Scene> scene_;
  std::optional<Compiled> compiled_;
  Jobs jobs_;
};

}  // namespace underfoot::tool
