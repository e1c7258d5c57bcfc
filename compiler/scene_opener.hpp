// Lets a caller that opens one layout many times keep, check or replace what is opened.
#pragma once

#include <memory>

#include "compiler/readers/source_kind.hpp"
#include "compiler/scene.hpp"

namespace underfoot {

/// The base class does what open_scene() does by itself.
class SceneOpener {
 public:
  virtual ~SceneOpener() = default;
  /// Called for each source in order.
  virtual OpenedSource open_source(const SourceSpec& spec, Opening& opening);
  virtual std::shared_ptr<const LandCover> open_cover(const std::vector<LandCoverSpec>& layers,
                                                      const Box& bounds, const Opening& opening);

  std::shared_ptr<Findings> findings;  ///< For the Opening.
};

Scene open_scene(const Layout& layout, Reporter& reporter, SceneOpener& opener);

}  // namespace underfoot
