// Pictures in memory: colours, ramps and a legend.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace underfoot {

/// sRGB.
struct Colour {
  uint8_t r = 0, g = 0, b = 0, a = 255;
  bool operator==(const Colour&) const = default;
};
inline constexpr Colour kTransparent{0, 0, 0, 0};

/// `a` at t = 0 and `b` at t = 1.
Colour mix(Colour a, Colour b, double t);
/// The colour at t, from 0 to 1, of a ramp through evenly spaced stops.
Colour ramp(std::span<const Colour> stops, double t);

/// Rows run from the top down.
struct Image {
  Image(int columns, int rows)
      : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows, kTransparent) {}

  Colour& at(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }

  int width, height;
  std::vector<Colour> pixels;
};

struct LegendEntry {
  Colour colour;
  std::string label;  ///< Digits, lower-case letters, and . - + < > /
};

/// Draws a legend in the lower left corner, unless it would hide much of the picture.
void draw_legend(Image& image, const std::vector<LegendEntry>& entries);

}  // namespace underfoot
