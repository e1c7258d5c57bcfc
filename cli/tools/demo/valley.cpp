#include "cli/tools/demo/valley.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "base/os/replacing_file.hpp"
#include "compiler/generate/generated_files.hpp"
#include "compiler/readers/data_files.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::valley {
namespace {

namespace fs = std::filesystem;

constexpr double kChannel = 8, kTerrace = 5;  ///< Half the river's width; its banks' height.
constexpr double kSpan = 64, kDeckWidth = 8, kArch = 1.5;

/// From 0 at `low` to 1 at `high`, with no kink.
double eased(double value, double low, double high) {
  const double t = std::clamp((value - low) / (high - low), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

/// The river winds, but runs due south at the ford and at the bridge.
double from_river(Point p) {
  const double bends = 2 * std::numbers::pi * (p.y - kFord.y) / (kBridge.y - kFord.y);
  return std::abs(p.x - kFord.x + 24 * (1 - std::cos(bends)));
}

double river_bed(double y) {
  return 10 + y / 250;
}

/// The banks are too steep to drive, except at the ford.
double bank_width(double y) {
  return 7 + 48 * (1 - eased(std::abs(y - kFord.y), 12, 60));
}

uint8_t ground_at(Point p, uint8_t of_hills) {
  const double across = from_river(p), bank = bank_width(p.y);
  if (std::abs(p.y - kFord.y) < 9 && across < kChannel + 70) return UF_MATERIAL_GRAVEL;
  if (across < kChannel) return UF_MATERIAL_WATER;
  if (across < kChannel + 0.8 * bank) return bank < 12 ? UF_MATERIAL_ROCK : UF_MATERIAL_SAND;
  return of_hills == UF_MATERIAL_MUD ? uint8_t{UF_MATERIAL_SHRUB} : of_hills;
}

Landscape carve_valley() {
  LandscapeOptions options;
  options.seed = 3, options.size = kSize, options.spacing = 2;
  options.smoothing = 28, options.relief = 60;
  options.water = 0, options.rivers = 0, options.forest = 0.4;
  Reporter quiet;
  Landscape land = generate_landscape(options, quiet);
  for (int j = 0; j < land.heights.height(); ++j) {
    for (int i = 0; i < land.heights.width(); ++i) {
      const Point p{i * land.spacing, j * land.spacing};
      const double across = from_river(p), hills = land.heights(i, j);
      const double by_lane = 0.25 + 0.75 * eased(std::abs(p.y - kFord.y), 10, 200);
      land.heights(i, j) = static_cast<float>(
          river_bed(p.y) + kTerrace * eased(across, kChannel, kChannel + bank_width(p.y)) +
          (hills + 15) * by_lane * eased(across, 45, 420));
      const bool meadow = across < 35 + 1.5 * hills || std::abs(p.y - kFord.y) < 8 + hills / 2;
      land.cover(i, j) = ground_at(p, meadow ? uint8_t{UF_MATERIAL_GRASS} : land.cover(i, j));
      land.rivers(i, j) = across < kChannel ? 1 : 0;
    }
  }
  return land;
}

/// An arched deck whose ends lie on the terraces.
std::string bridge_obj() {
  constexpr int kPanels = 16;
  std::string text = "o Deck\n";
  for (int panel = 0; panel <= kPanels; ++panel) {
    const double t = static_cast<double>(panel) / kPanels;
    for (const double y : {kBridge.y - kDeckWidth / 2, kBridge.y + kDeckWidth / 2}) {
      text += fmt::format("v {} {} {:.4f}\n", kBridge.x + kSpan * (t - 0.5), y,
                          river_bed(y) + kTerrace + 4 * kArch * t * (1 - t));
    }
  }
  for (int first = 1; first < 2 * kPanels; first += 2) {
    text += fmt::format("f {} {} {} {}\n", first, first + 2, first + 3, first + 1);
  }
  return text;
}

/// Two lanes that climb the eastern hills at one grade, and bend to the north.
std::string road_xodr(const Landscape& land) {
  constexpr Point kFoot{580, 800};
  constexpr double kStraight = 100, kRadius = 110, kBend = kRadius * std::numbers::pi / 2;
  const auto height_at = [&](double x, double y) -> double {
    return land.heights(static_cast<int>(x / land.spacing), static_cast<int>(y / land.spacing));
  };
  const double foot = height_at(kFoot.x, kFoot.y),
               top = height_at(kFoot.x + kStraight + kRadius, kFoot.y + kRadius);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<OpenDRIVE>
  <header revMajor="1" revMinor="6" name="Hill road"/>
  <road id="1" junction="-1" length="{length:.6f}">
    <planView>
      <geometry s="0" x="{x}" y="{y}" hdg="0" length="{straight}"><line/></geometry>
      <geometry s="{straight}" x="{bend_x}" y="{y}" hdg="0" length="{bend:.6f}">
        <arc curvature="{curvature:.12f}"/>
      </geometry>
    </planView>
    <elevationProfile><elevation s="0" a="{z:.3f}" b="{grade:.5f}" c="0" d="0"/></elevationProfile>
    <lanes>
      <laneSection s="0">
        <left><lane id="1" type="driving">{width}</lane></left>
        <center><lane id="0" type="none"/></center>
        <right><lane id="-1" type="driving">{width}</lane></right>
      </laneSection>
    </lanes>
  </road>
</OpenDRIVE>
)",
                     fmt::arg("length", kStraight + kBend), fmt::arg("x", kFoot.x),
                     fmt::arg("y", kFoot.y), fmt::arg("straight", kStraight),
                     fmt::arg("bend_x", kFoot.x + kStraight), fmt::arg("bend", kBend),
                     fmt::arg("curvature", 1 / kRadius), fmt::arg("z", foot),
                     fmt::arg("grade", (top - foot) / (kStraight + kBend)),
                     fmt::arg("width", R"(<width sOffset="0" a="3.5" b="0" c="0" d="0"/>)"));
}

}  // namespace

fs::path write_sources(const fs::path& folder) {
  const Landscape land = carve_valley();
  write_landscape_rasters(land, folder);
  replace_file(folder / "road.xodr", road_xodr(land));
  replace_file(folder / "bridge.obj", bridge_obj());
  replace_file(folder / "storm.toml", data_files().at("demo/storm.toml"));
  replace_file(folder / "valley.toml", data_files().at("demo/valley.toml"));
  return folder / "valley.toml";
}

}  // namespace underfoot::valley
