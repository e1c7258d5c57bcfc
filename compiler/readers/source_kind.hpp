// The kinds of source: how each is recognised and opened, and which layout keys it takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/geo/crs.hpp"
#include "compiler/readers/findings.hpp"
#include "compiler/readers/key_values.hpp"
#include "compiler/source/alignment.hpp"
#include "compiler/source/build_input.hpp"
#include "format/material.hpp"

namespace underfoot {

/// What the files of one scene share while they are opened.
struct Opening {
  const TerrainSettings& settings;
  std::vector<Material> materials;  ///< A source may add to them.
  Reporter& reporter;
  /// The database's. While it is empty, a georeferenced source sets it; so too its vertical datum.
  Crs crs;
  uint16_t bare_material = kDefaultMaterial;  ///< What lies under all layers of land cover.
  std::shared_ptr<Findings> findings{};       ///< Null unless the compile is in shards.
};

/// A source before it is placed.
struct OpenedSource {
  SourcePtr source;
  std::optional<Lattice> lattice;  ///< If it is a grid of heights or a cloud: one that suits it.
  /// For `grade` and `follow`. These find the source's rim among its break lines with `is_rim`, so
  /// every outer edge must be one. One with more of the source beyond it is passed over.
  Alignment alignment{};
  /// Its file says where on Earth it lies, so `grade` keeps its heights. A grid of heights always
  /// keeps them.
  bool is_georeferenced = false;
  bool is_cloud = false;  ///< Text that was taken for a raster may turn out to be one.
};

struct SourceKind {
  std::string name;             ///< For messages, such as "mesh".
  std::vector<SourceKey> keys;  ///< Those that it takes beyond the ones that every source does.
  /// Unless the layout says otherwise. With no ground before it, `grade` leaves a source as it is.
  Combine combine;
  bool (*matches)(const SourceSpec&);
  /// Applies every key but `place`, `z_offset`, `spacing` and `combine`. Throws Error.
  OpenedSource (*open)(const SourceSpec&, Opening&);
};

/// Opens no file. Whatever is nothing else is a raster.
const SourceKind& kind_of(const SourceSpec& spec);

/// Its file's name without the folder, or the kind of course that it is.
std::string name_of(const SourceSpec& spec);

/// Every key that some kind takes.
const std::vector<std::string>& source_keys();

/// Reads a [[source]], in which a relative path starts at `folder`. Opens no file. Throws Error.
SourceSpec read_source(const Setting& table, const std::filesystem::path& folder);

}  // namespace underfoot
