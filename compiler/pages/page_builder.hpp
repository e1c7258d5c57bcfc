// Builds the pages of a planned terrain from a scene. docs/zones.md describes the result.
#pragma once

#include <memory>

#include "compiler/scene.hpp"
#include "format/terrain.hpp"

namespace underfoot {

class PageBuilder {
 public:
  /// `plan` comes from plan_terrain(). It and `scene` must outlive the builder.
  PageBuilder(const Scene& scene, const TerrainDescription& plan);
  ~PageBuilder();

  /// Builds one of the plan's page_keys(). Thread-safe, and the page depends on `key` alone.
  /// Throws Error if a source cannot be read, or its heights or surfaces pass the format's limits.
  Page build(PageKey key) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace underfoot
