#include "compiler/readback/image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace underfoot {
namespace {

constexpr int kGlyphWidth = 3, kGlyphHeight = 5;
constexpr std::string_view kLetters = "0123456789.-+<>abcdefghijklnopqrstuvxyz/";
/// An octal digit for each row, from the top.
constexpr std::array<uint16_t, kLetters.size()> kGlyphs{
    075557, 026227, 071747, 071717, 055711, 074717, 074757, 071122, 075757, 075717,
    000002, 000700, 002720, 012421, 042124, 025755, 065656, 034443, 065556, 074647,
    074644, 034553, 055755, 072227, 011152, 055655, 044447, 065555, 025552, 065644,
    025563, 065655, 034216, 072222, 055557, 055552, 055255, 055222, 071247, 011244};
/// 'm' and 'w' need five columns, so each is two glyphs that share one.
constexpr std::array<uint16_t, 2> kM{007555, 006555}, kW{044564, 011531};

void fill(Image& image, int x0, int y0, int width, int height, Colour colour, double opacity) {
  for (int y = std::max(y0, 0); y < std::min(y0 + height, image.height); ++y) {
    for (int x = std::max(x0, 0); x < std::min(x0 + width, image.width); ++x) {
      Colour& pixel = image.at(x, y);
      pixel = pixel.a == 0 ? colour : mix(pixel, colour, opacity);
    }
  }
}

int advance_of(char letter) {
  return letter == 'm' || letter == 'w' ? 2 * kGlyphWidth : kGlyphWidth + 1;
}

void draw_glyph(Image& image, int x, int y, int scale, uint16_t glyph) {
  constexpr Colour kInk{40, 40, 44};
  for (int bit = 0; bit < kGlyphWidth * kGlyphHeight; ++bit) {
    if ((glyph >> (kGlyphWidth * kGlyphHeight - 1 - bit) & 1) == 0) continue;
    fill(image, x + bit % kGlyphWidth * scale, y + bit / kGlyphWidth * scale, scale, scale, kInk,
         1);
  }
}

void draw_text(Image& image, int x, int y, int scale, std::string_view text) {
  for (const char letter : text) {
    if (const size_t k = kLetters.find(letter); k != std::string_view::npos) {
      draw_glyph(image, x, y, scale, kGlyphs[k]);
    } else if (letter == 'm' || letter == 'w') {
      const auto& halves = letter == 'm' ? kM : kW;
      draw_glyph(image, x, y, scale, halves[0]);
      draw_glyph(image, x + (kGlyphWidth - 1) * scale, y, scale, halves[1]);
    }
    x += advance_of(letter) * scale;
  }
}

}  // namespace

Colour mix(Colour a, Colour b, double t) {
  const auto blend = [t](uint8_t from, uint8_t to) {
    return static_cast<uint8_t>(std::lrint(from + (to - from) * t));
  };
  return {blend(a.r, b.r), blend(a.g, b.g), blend(a.b, b.b), blend(a.a, b.a)};
}

Colour ramp(std::span<const Colour> stops, double t) {
  const double place = (t > 0 ? std::min(t, 1.0) : 0) * static_cast<double>(stops.size() - 1);
  const size_t low = std::min(static_cast<size_t>(place), stops.size() - 2);
  return mix(stops[low], stops[low + 1], place - static_cast<double>(low));
}

void draw_legend(Image& image, const std::vector<LegendEntry>& entries) {
  constexpr int kPad = 3, kSwatch = 8, kLine = kGlyphHeight + 3;
  const int scale = std::max(image.width, image.height) > 1200 ? 3 : 2;
  int longest = 0;
  for (const LegendEntry& entry : entries) {
    int length = 0;
    for (const char letter : entry.label) length += advance_of(letter);
    longest = std::max(longest, length);
  }
  const int width = (3 * kPad + kSwatch + longest) * scale;
  const int height = (kPad + kLine * static_cast<int>(entries.size())) * scale;
  if (entries.empty() || 2 * width > image.width || 2 * height > image.height) return;

  const int left = kPad * scale;
  int y = image.height - height - kPad * scale;
  fill(image, left, y, width, height, {255, 255, 255}, 0.85);
  y += kPad * scale;
  for (const LegendEntry& entry : entries) {
    fill(image, left + kPad * scale, y, kSwatch * scale, kGlyphHeight * scale, entry.colour, 1);
    draw_text(image, left + (2 * kPad + kSwatch) * scale, y, scale, entry.label);
    y += kLine * scale;
  }
}

}  // namespace underfoot
