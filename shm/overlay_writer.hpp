// The writer's half of the overlay's protocol. docs/internals/architecture.md gives the argument.
#pragma once

#include <cstdint>
#include <functional>

#include "shm/overlay.hpp"

namespace underfoot {

struct TerrainView;

/// Throws Error (Fault::limit) if the content exceeds what a segment reserves for this grid.
void check_overlay_fits(const LeafGrid& grid, const OverlayContent& content);

/// Copies `content`, which must fit, into the spare buffer and publishes it with one store. One
/// thread at a time may call it; the last caller may have died anywhere. `after_store` is for tests
/// of that.
void publish_overlay(const TerrainView& view, const OverlayContent& content, uint32_t generation,
                     const std::function<void()>& after_store = {});

}  // namespace underfoot
