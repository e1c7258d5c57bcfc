#include "bench/support/fractal.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <stdexcept>

#include "base/os/file.hpp"

namespace underfoot::bench {

namespace {

constexpr int kWidestOctave = 10;

/// From -1 to 1.
float noise(uint64_t octave, uint64_t i, uint64_t j) {
  uint64_t bits = (octave << 56 | j << 28 | i) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93;
  return static_cast<float>(static_cast<int32_t>(bits >> 32)) * 0x1p-31F;
}

float eased(int step, int steps) {
  const float t = static_cast<float>(step) / static_cast<float>(steps);
  return t * t * (3 - 2 * t);
}

}  // namespace

void fractal_row(int j, std::span<float> heights) {
  const int width = static_cast<int>(heights.size());
  std::fill(heights.begin(), heights.end(), 200.0F);
  std::vector<float> blend;
  for (int octave = kWidestOctave; octave >= 1; --octave) {
    const int steps = 1 << octave;
    const float amplitude = 0.04F * static_cast<float>(steps), north = eased(j % steps, steps);
    blend.resize(steps);
    for (int step = 0; step < steps; ++step) blend[step] = eased(step, steps);
    const auto node = [&](int i) {
      const float south = noise(octave, i, j >> octave);
      return amplitude * (south + (noise(octave, i, (j >> octave) + 1) - south) * north);
    };
    float west = node(0);
    for (int first = 0; first < width; first += steps) {
      const float east = node((first >> octave) + 1);
      for (int step = 0; step < std::min(steps, width - first); ++step) {
        heights[first + step] += west + (east - west) * blend[step];
      }
      west = east;
    }
  }
}

HeightGrid fractal_grid(int side) {
  HeightGrid grid{side, std::vector<float>(static_cast<size_t>(side) * side)};
  for (int j = 0; j < side; ++j) {
    fractal_row(j, std::span(grid.heights).subspan(static_cast<size_t>(j) * side, side));
  }
  return grid;
}

std::filesystem::path write_fractal(const std::filesystem::path& folder, int side) {
  std::filesystem::path path = folder / fmt::format("fractal{}.bil", side);
  std::ofstream(std::filesystem::path(path).replace_extension("hdr")) << fmt::format(
      "BYTEORDER I\nLAYOUT BIL\nNROWS {0}\nNCOLS {0}\nNBANDS 1\nNBITS 32\nPIXELTYPE FLOAT\n"
      "ULXMAP 0\nULYMAP {1}\nXDIM 1\nYDIM 1\n",
      side, side - 1);
  std::ofstream file(path, std::ios::binary);
  std::vector<float> row(side);
  for (int j = side - 1; j >= 0; --j) {
    fractal_row(j, row);
    file.write(reinterpret_cast<const char*>(row.data()), std::streamsize{4} * side);
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
  return path;
}

void drop_from_page_cache(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED) != 0) {
    throw std::runtime_error("cannot drop " + path.string() + " from the page cache");
  }
}

}  // namespace underfoot::bench
