// Proves a database whole, and true to its sources.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/json/json.hpp"
#include "compiler/verify/correlation.hpp"
#include "compiler/verify/structure.hpp"

namespace underfoot {

struct VerifyOptions {
  std::optional<BuildInput> against;
  /// For every surface. By default a mesh's faces have 1 mm, and the rest have the layout's
  /// tolerance or else the database's.
  std::optional<double> tolerance{};
  std::vector<std::filesystem::path> error_maps{};  ///< Each a .tif or a .png. They need `against`.
  int map_side = 1024;
};

struct Verification {
  /// Why the file's tables cannot be read, if they cannot. Nothing else is then checked.
  std::string damage;
  TerrainDescription terrain;
  std::string content_hash;
  PageChecks pages;
  Check adjacency;
  SeamCheck seams;
  Check optional_parts, hazards;
  std::optional<Correlation> correlation;

  bool passed() const;
};

/// Damage is a result. Throws Error for a file that is missing, unreadable, not a database or of
/// another version, for bad options, and if a source cannot be read or a map cannot be written.
Verification verify(const std::filesystem::path& database, const VerifyOptions& options,
                    Reporter& reporter);

Json verification_json(const Verification& result);

}  // namespace underfoot
