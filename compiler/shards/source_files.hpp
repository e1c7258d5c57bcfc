// The files that a layout draws on, and whether they are still what they were.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "compiler/layout/layout.hpp"
#include "compiler/shards/records.hpp"

namespace underfoot {

/// Paths are kept from the layout's folder, so the list also serves for a copy of that folder.
class SourceFiles {
 public:
  /// Those that the layout names, with their sidecars and the tiles of VRTs. Throws Error.
  explicit SourceFiles(const Layout& layout);
  /// From what encode() gave. Throws Error with the cause alone.
  SourceFiles(const Layout& layout, std::span<const uint8_t> bytes);

  /// One that a reader has drawn in, and is about to read.
  void add(const std::filesystem::path& path);
  /// Reads every byte of every file. Throws Error.
  void read_contents(Reporter& reporter);

  /// The calls below need the contents.
  std::vector<uint8_t> encode() const;
  std::vector<Job::File> contents() const;
  /// Whether `layout` still leads to these files with these contents. It reads only a file that
  /// has been written or copied since.
  bool are_current(const Layout& layout);

  /// Throws Error if a file has been written since it was added, or since are_current().
  void refuse_changes() const;

 private:
  /// The size, the inode and the times of the last write and the last change. No program can set
  /// the last of these back. All are 0 if there is no such file.
  using Stamp = std::array<int64_t, 6>;
  struct File {
    Stamp stamp{};
    ContentHash content{};
  };

  static Stamp stamp_of(const std::string& path);
  void add_dataset(const std::filesystem::path& path, int depth);
  std::string name_of(const std::filesystem::path& path) const;
  std::string path_of(const std::string& name) const;
  ContentHash hash_of_names(const std::vector<std::filesystem::path>& paths) const;

  std::filesystem::path folder_;
  ContentHash named_{};  ///< Of the names that the layout's paths and patterns stand for.
  std::map<std::string, File> files_;
};

}  // namespace underfoot
