// Compiles a scene to a database.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "base/reporter.hpp"
#include "compiler/plan/zoning.hpp"
#include "compiler/scene.hpp"

namespace underfoot {

struct CompileOptions {
  int threads = 0;  ///< 0: every core. The bytes written do not depend on it.
};

struct CompileResult {
  std::string content_hash;
  uint64_t bytes = 0, zones = 0, pages = 0, posts = 0;
  double tolerance = 0;  ///< How far an answer with status 0 may be from the sources.
  /// What the hazard tree adds; all 0 if the layout turns it off.
  uint64_t hazard_bytes = 0;
  double hazard_seconds = 0;
  std::vector<FittedSource> fitted;
};

/// Runs `work` with the threads that `options` allow.
void run_with(const CompileOptions& options, const std::function<void()>& work);

/// plan_terrain(), with the scene's CRS and materials.
TerrainDescription plan_scene(const Scene& scene, const std::vector<ZoneRequest>& automatic);

/// Throws Error, and then leaves no partial file, and an existing `output` as it was.
/// A scene that is moved in gives its memory back before the hazard tree is built.
CompileResult compile(Scene scene, const std::filesystem::path& output,
                      const CompileOptions& options, Reporter& reporter);

}  // namespace underfoot
