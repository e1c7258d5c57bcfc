// Which files the tool may touch: those in one folder, and those that the first layout named.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "compiler/layout/layout.hpp"
#include "compiler/scene_opener.hpp"

namespace underfoot::tool {

/// Every check throws Error to refuse. Const calls are thread-safe.
class Fence {
 public:
  /// `folder` is absolute, with no links in it.
  explicit Fence(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  /// The user chose this layout, so its files are read as `compile` would read them.
  void trust(const Layout& layout);
  bool trusts(const std::filesystem::path& path) const { return named_.contains(path); }

  /// Whether `path`, which need not exist, lies in the folder once its links are followed.
  bool holds(const std::filesystem::path& path) const;
  /// Returns `path`, if the folder holds it.
  std::filesystem::path inside(const std::filesystem::path& path) const;
  /// Whether looking for `path`, which may be a pattern, tells nothing of what lies beyond.
  bool may_list(const std::filesystem::path& path) const;
  /// Checks each file of `layout` that is not trusted, and whatever GDAL would read along with it.
  void check(const Layout& layout) const;

 private:
  std::filesystem::path folder_;
  std::set<std::filesystem::path> named_;
  std::set<std::string> named_crs_;
};

/// Keeps the meshes and roads of a checked layout from drawing in files beyond the fence.
class FencedOpener : public SceneOpener {
 public:
  explicit FencedOpener(const Fence& fence) : fence_(fence) {}
  OpenedSource open_source(const SourceSpec& spec, Opening& opening) override;

 private:
  const Fence& fence_;
};

}  // namespace underfoot::tool
