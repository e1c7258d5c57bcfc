#include "layout-tool/server/inspect/landscape_preview.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "compiler/readback/relief.hpp"
#include "layout-tool/server/inspect/packing.hpp"

namespace underfoot::tool {
namespace {

constexpr int kMostPosts = 193, kMostPixels = 513;
/// A run has at least this many steps, and a step is cut short after this long.
constexpr uint64_t kSteps = 32;
constexpr auto kStepTime = std::chrono::milliseconds(150);
constexpr uint64_t kDropsAtOnce = 4096;

constexpr std::array<Colour, 3> kBareGround{{{168, 160, 124}, {196, 170, 130}, {226, 218, 206}}};

}  // namespace

LandscapePreview::LandscapePreview(const LandscapeOptions& options)
    : options_(options), erosion_(begin_landscape(options_)) {}

void LandscapePreview::step() {
  if (erosion_.done()) {
    if (!finished_) finished_ = finish_landscape(options_, erosion_);
    return;
  }
  const auto deadline = std::chrono::steady_clock::now() + kStepTime;
  const uint64_t goal = erosion_.fallen() + erosion_.total() / kSteps + 1;
  do {
    erosion_.step(std::min(kDropsAtOnce, goal - erosion_.fallen()));
  } while (!erosion_.done() && erosion_.fallen() < goal &&
           std::chrono::steady_clock::now() < deadline);
}

double LandscapePreview::height_at(double across, double down) const {
  const int cells = erosion_.heights().width() - 1;
  const double x = across * cells, y = (1 - down) * cells;
  const int i = std::min(static_cast<int>(x), cells - 1);
  const int j = std::min(static_cast<int>(y), cells - 1);
  // Until there are lakes, the base level stands for them.
  const auto post = [&](int east, int north) -> double {
    return finished_ ? finished_->heights(i + east, j + north)
                     : std::max(0, erosion_.heights()(i + east, j + north)) * kHeightUnit;
  };
  return std::lerp(std::lerp(post(0, 0), post(1, 0), x - i),
                   std::lerp(post(0, 1), post(1, 1), x - i), y - j);
}

std::string LandscapePreview::frame() const {
  const auto resampled = [this](int side) {
    std::vector<float> heights;
    heights.reserve(static_cast<size_t>(side) * side);
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        heights.push_back(static_cast<float>(height_at(column / (side - 1.0), row / (side - 1.0))));
      }
    }
    return heights;
  };
  const int cells = erosion_.heights().width() - 1;
  const int posts = std::min(cells + 1, kMostPosts), pixels = std::min(cells + 1, kMostPixels);
  const RasterGrid grid{{}, size() / (pixels - 1), pixels, pixels};
  const std::vector<float> heights = resampled(pixels), shades = hillshade(grid, heights);
  const double summit = std::max(1e-3, resolved(options_).relief.value_or(0) + options_.uplift);

  std::vector<Colour> picture(grid.pixels());
  const auto post = [&](int pixel) { return (pixel * cells + (pixels - 1) / 2) / (pixels - 1); };
  for (int row = 0; row < pixels; ++row) {
    for (int column = 0; column < pixels; ++column) {
      const size_t k = grid.index(column, row);
      const Colour colour = finished_
                                ? material_colour(finished_->cover(post(column), cells - post(row)))
                            : heights[k] > 0 ? ramp(kBareGround, std::min(1.0, heights[k] / summit))
                                             : material_colour(UF_MATERIAL_WATER);
      picture[k] = lit(colour, shades[k]);
    }
  }
  return packed(std::vector<int32_t>{posts, pixels}, resampled(posts), picture);
}

}  // namespace underfoot::tool
