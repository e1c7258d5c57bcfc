// Builds the pages of a planned terrain from a source. docs/guides/zones.md describes the result.
#pragma once

#include <memory>

#include "compiler/pages/misfit.hpp"
#include "compiler/pages/outside.hpp"
#include "compiler/source/build_input.hpp"
#include "format/terrain.hpp"

namespace underfoot {

class PageBuilder {
 public:
  /// `plan` comes from plan_terrain(). It and `input` must outlive the builder.
  /// `find_far` is for a caller that may know already what sample_far_heights() gives.
  PageBuilder(BuildInput input, const TerrainDescription& plan,
              std::function<FarHeights()> find_far = {});
  ~PageBuilder();

  /// Builds one of the plan's page_keys(). Thread-safe, and the page depends on `key` alone.
  /// Throws Error if a source cannot be read, or its heights or surfaces pass the format's limits.
  /// Adds to `misfit`, unless that is null.
  Page build(PageKey key, Misfit* misfit = nullptr) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace underfoot
