#include "compiler/verify/mesh_check.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <string>
#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/plan/refinement.hpp"
#include "compiler/plan/subdivision.hpp"
#include "compiler/verify/verify.hpp"

namespace underfoot {
namespace {

std::vector<Box> boxes_of_meshes(BuildInput input) {
  std::vector<Box> boxes;
  for (const Detail& detail : input.source.details()) {
    if (!detail.zone_spacing()) boxes.push_back(detail.box.grown(kDefaultStepSpacing));
  }
  return boxes;
}

std::string worst_of(const Correlation& found) {
  if (found.errors.over_tolerance == 0) return found.layers.problems.front();
  const WorstPlace& worst = found.worst.front();
  return fmt::format("at ({:.3f}, {:.3f}) the height is off by {:.4f} m", worst.at.x, worst.at.y,
                     worst.error);
}

}  // namespace

void warn_where_meshes_stray(BuildInput input, const std::filesystem::path& database, int threads,
                             Reporter& reporter) {
  const BoxSet meshes(boxes_of_meshes(input));
  if (meshes.empty()) return;
  const auto wanted = [&](const Zone& zone, const Box& part) {
    return zone.name == kScannedZoneName && meshes.touches(part);
  };
  const OpenTerrain terrain(database);
  const double tolerance = input.settings.tolerance.value_or(kMeshTolerance);
  tbb::task_arena arena(threads > 0 ? std::min(threads, tbb::this_task_arena::max_concurrency())
                                    : tbb::task_arena::automatic);
  const Correlation found = arena.execute([&] {
    return correlate(terrain, input, tolerance, VerifyOptions().map_side, reporter, wanted);
  });
  if (found.passed()) return;
  reporter.warn(fmt::format(
      "{}: {} of {} samples miss the tolerance of {} m, where the mesh has more detail than its "
      "cells can draw: {}; `exclude` what no wheel touches there, or cover it with a [[zone]] of "
      "finer spacing; `underfoot verify --against` lists the places",
      input.settings.file.string(), found.errors.over_tolerance + found.layers.failed,
      found.layers.examined, tolerance, worst_of(found)));
}

}  // namespace underfoot
