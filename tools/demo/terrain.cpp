#include "tools/demo/terrain.hpp"

#include <cmath>

#include "compiler/generate/generated_files.hpp"
#include "compiler/layout/layout_file.hpp"
#include "format/replacing_file.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {
namespace {

constexpr double kSize = 2048, kLaneStart = 524, kLaneLength = 1000;

/// Where a lane that runs east climbs least and crosses least water.
double easiest_northing(const Landscape& land) {
  const auto post = [&](double metres) { return static_cast<int>(metres / land.spacing); };
  double least = INFINITY;
  int best = 0;
  for (int j = post(kSize / 8); j < post(kSize * 7 / 8); ++j) {
    double cost = 0;
    for (int i = post(kLaneStart); i < post(kLaneStart + kLaneLength); ++i) {
      cost += std::abs(land.heights.at(i + 1, j) - land.heights.at(i, j));
      if (land.cover.at(i, j) == UF_MATERIAL_WATER) cost += land.spacing;
    }
    if (cost < least) {
      least = cost;
      best = j;
    }
  }
  return best * land.spacing;
}

SourceSpec rough_lane(double northing) {
  SourceSpec lane;
  lane.course = {"iso8608", 'C', 1, {{"length", kLaneLength}, {"width", 8}}};
  lane.place = {kLaneStart, northing};
  lane.material = "gravel";
  lane.spacing = 0.0625;
  return lane;
}

}  // namespace

DemoTerrain write_demo_terrain(const std::filesystem::path& folder) {
  LandscapeOptions options;
  options.size = kSize;
  options.water = 0.08;
  Reporter quiet;
  const Landscape land = generate_landscape(options, quiet);
  const std::filesystem::path path = write_landscape(land, folder, quiet);

  const double y = easiest_northing(land);
  Layout layout = read_layout(path);
  layout.sources.push_back(rough_lane(y));
  ReplacingFile file(path);
  file.append(layout_text(layout, folder));
  file.commit();
  return {path,
          "2 x 2 km of eroded hills at 4 m, with a 1 km gravel lane of ISO 8608 class C at 6.25 cm",
          {{kLaneStart - 20, y}, {kLaneStart + kLaneLength + 20, y}, {kSize - 100, kSize / 2}}};
}

}  // namespace underfoot
