// The benchmarks' terrain: seeded fractal hills with posts 1 m apart, the first at the origin.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace underfoot::bench {

/// Row `j` from the south. A smaller terrain is the south-west corner of a larger one.
void fractal_row(int j, std::span<float> heights);

struct HeightGrid {
  int side = 0;
  std::vector<float> heights;  ///< Rows run south to north.

  float at(int i, int j) const { return heights[static_cast<size_t>(j) * side + i]; }
};

HeightGrid fractal_grid(int side);

/// Writes `side` x `side` posts as a raw raster with a header beside it, and returns its path.
std::filesystem::path write_fractal(const std::filesystem::path& folder, int side);

/// So that the next reads come from the disk.
void drop_from_page_cache(const std::filesystem::path& path);

}  // namespace underfoot::bench
