// Divides a piece along the pixels of land cover that is finer than the page's cells, or than the
// base spacing. Only its material differs from part to part.
#pragma once

#include <functional>
#include <vector>

#include "compiler/pages/draft.hpp"
#include "compiler/source/land_cover.hpp"

namespace underfoot {

/// Places are in cells of the page. For one thread.
class PixelCutter {
 public:
  /// `piece_of` makes the piece that is being divided, with one material of land cover.
  PixelCutter(const LandCover& cover, double base_spacing, const PageFrame& frame, Draft& draft,
              std::function<CutLink(uint16_t)> piece_of);

  /// False if no border between such pixels passes through `box`.
  bool may_divide(const Box& box) const;

  /// A tree of at most this depth. Each of its pieces has the land cover at its middle.
  CutLink tree_of(const Outline& outline, int depth) { return cut_from(0, outline, depth); }

  /// These two say how the trees since begin_cell() have fared.
  void begin_cell();
  /// Some border was left out.
  bool fell_short() const { return fell_short_; }
  /// They took far more splits than a cell can hold, and were left unfinished.
  bool gave_up() const { return splits_left_ == 0; }

 private:
  struct Layer {
    const CoverRaster* raster;
    double tile;  ///< The side of the squares in which its rows count as straight. A power of two.
  };
  class Window;

  /// By the layers from `first` on.
  CutLink cut_from(size_t first, const Outline& outline, int depth);
  /// `outline` is in pixels, and lies in `rect`.
  CutLink cut_in(const Window& window, size_t layer, const Outline& outline, CellRect rect,
                 int depth);
  bool may_split(int depth);

  const LandCover& cover_;
  const PageFrame& frame_;
  Draft& draft_;
  std::function<CutLink(uint16_t)> piece_of_;
  std::vector<Layer> layers_;
  uint32_t splits_left_ = 0;
  bool fell_short_ = false;
};

}  // namespace underfoot
