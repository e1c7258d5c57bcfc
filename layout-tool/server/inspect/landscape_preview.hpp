// A landscape that is made a step at a time, with a picture of each step.
#pragma once

#include <optional>
#include <string>

#include "compiler/generate/landscape.hpp"

namespace underfoot::tool {

/// It ends as the landscape that generate_landscape() gives. Used by one thread at a time.
class LandscapePreview {
 public:
  /// Throws Error for options out of range.
  explicit LandscapePreview(const LandscapeOptions& options);

  /// Lets a small share of the drops fall; after the last, adds lakes, rivers and land cover.
  void step();
  /// As they were given.
  const LandscapeOptions& options() const { return options_; }
  const Erosion& erosion() const { return erosion_; }
  /// Metres along a side.
  double size() const { return (erosion_.heights().width() - 1) * options_.spacing; }
  const std::optional<Landscape>& finished() const { return finished_; }

  /// The sides of a grid of heights and of a shaded picture, as two int32; then the heights as
  /// floats and the picture as RGBA. Rows run from north to south.
  std::string frame() const;

 private:
  double height_at(double across, double down) const;

  LandscapeOptions options_;
  Erosion erosion_;
  std::optional<Landscape> finished_;
};

}  // namespace underfoot::tool
