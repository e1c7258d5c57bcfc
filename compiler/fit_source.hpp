// Fits one source of a layout into the ground before it, and says what that took.
#pragma once

#include <functional>

#include "compiler/readers/source_kind.hpp"
#include "compiler/scene.hpp"

namespace underfoot {

/// Adds `opened` to the scene, which has surfaces already, by `grade` or `follow`. `label` gives
/// the source its name and spacing once it has its last shape. Throws Error.
void add_fitted_source(const SourceSpec& spec, Combine how, OpenedSource opened,
                       const std::function<SourcePtr(SourcePtr)>& label, Scene& scene,
                       const Opening& opening);

}  // namespace underfoot
