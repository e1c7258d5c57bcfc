#include "compiler/plan/zone_survey.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "compiler/geo/hull.hpp"
#include "compiler/geo/snapping.hpp"
#include "compiler/plan/error_model.hpp"
#include "compiler/plan/refinement.hpp"
#include "compiler/source/landmarks.hpp"

namespace underfoot {
namespace {

constexpr int64_t kMostPatches = 1024;

void widen_heights(Columns& columns, ZoneSurvey& survey) {
  for (const Surface& surface : columns.all()) {
    survey.lowest = std::min(surface.z, survey.lowest.value_or(surface.z));
    survey.highest = std::max(surface.z, survey.highest.value_or(surface.z));
  }
}

void survey_contents(BuildInput input, const Box& box, ZoneSurvey& survey) {
  constexpr int kSide = 256;
  std::map<uint16_t, double> counts;
  double total = 0;
  std::vector<Point> row(kSide + 1);
  std::vector<uint16_t> cover(row.size());
  Columns columns;
  for (int j = 0; j <= kSide; ++j) {
    for (int i = 0; i <= kSide; ++i) {
      row[i] = {std::lerp(box.xmin, box.xmax, 1.0 * i / kSide),
                std::lerp(box.ymin, box.ymax, 1.0 * j / kSide)};
    }
    input.source.sample(row, columns);
    input.source.land_cover().sample(row, cover);
    widen_heights(columns, survey);
    for (size_t i = 0; i < row.size(); ++i) {
      for (const Surface& surface : columns[i]) {
        ++counts[surface.material == kNoMaterial ? cover[i] : surface.material];
        ++total;
      }
    }
  }
  visit_landmarks(
      input.source, box, box.width() / 4096, [](const Box&) { return true; },
      [&](std::span<Point> points) {
        input.source.sample(points, columns);
        widen_heights(columns, survey);
      });
  for (const auto& [id, count] : counts) {
    survey.materials.push_back({id, count / total});
  }
  std::stable_sort(
      survey.materials.begin(), survey.materials.end(),
      [](const MaterialShare& a, const MaterialShare& b) { return a.share > b.share; });
}

/// All the blocks over `cells`, or an even sample of them.
std::vector<CellBlock> blocks_to_measure(const CellRect& cells) {
  const CellRect span = cells.coarsened(kCellBlockShift);
  const int64_t all = span.area(), count = std::min(all, kMostPatches), width = span.x1 - span.x0;
  std::vector<CellBlock> blocks;
  for (int64_t k = 0; k < count; ++k) {
    const double place = std::fmod(static_cast<double>(k) * std::numbers::phi, 1.0);
    const int64_t run = all / count;
    const int64_t index = k * run + static_cast<int64_t>(place * static_cast<double>(run));
    CellBlock block{static_cast<int32_t>(span.x0 + index % width),
                    static_cast<int32_t>(span.y0 + index / width)};
    block.mask = block.mask_of(cells);
    blocks.push_back(block);
  }
  return blocks;
}

SpacingError error_at(BuildInput input, const Box& box, int level, double tolerance) {
  struct Tally {
    double most = 0, cells = 0, over = 0;
  };
  const CellRect cells = cells_over(input.lattice, level, box);
  const std::vector<CellBlock> blocks = blocks_to_measure(cells);
  const double spacing = input.lattice.spacing(level);
  std::vector<Tally> tallies(blocks.size());
  tbb::parallel_for(size_t{0}, blocks.size(), [&](size_t k) {
    ErrorModel model(input, spacing / 64);
    const auto& errors = model.measure(level, blocks[k], INFINITY);
    for_each_bit(blocks[k].mask, [&](int bit) {
      const CellError& error = errors[bit];
      tallies[k].cells += error.has_terrain ? 1 : 0;
      tallies[k].over += error.height > tolerance ? 1 : 0;
      tallies[k].most = std::max(tallies[k].most, error.height);
    });
  });
  Tally sum;
  for (const Tally& t : tallies) {
    sum = {std::max(sum.most, t.most), sum.cells + t.cells, sum.over + t.over};
  }
  return {spacing,
          static_cast<uint64_t>(CellRect{cells.x0, cells.y0, cells.x1 + 1, cells.y1 + 1}.area()),
          sum.most, sum.over / std::max(sum.cells, 1.0),
          cells.coarsened(kCellBlockShift).area() > kMostPatches};
}

}  // namespace

ZoneSurvey survey_zone(BuildInput input, const ZoneSpec& zone) {
  ZoneSurvey survey;
  const Box all = input.source.bounds();
  if (!overlap(all, zone.bounds)) return survey;
  const Box box = overlap_of(all, zone.bounds);
  for (const Source* part : input.source.parts()) {
    const auto under = [&](const Detail& detail) { return overlap(detail.box, box); };
    if (std::ranges::any_of(part->details(), under)) survey.sources.push_back(part->name());
  }
  survey_contents(input, box, survey);

  TerrainSettings unzoned = input.settings;
  unzoned.zones.clear();
  Reporter quiet;
  survey.advice = subdivide({input.source, input.lattice, unzoned}, box, quiet);
  if (survey.advice.zones.empty()) return survey;
  const int own = input.lattice.level_for(zone.spacing);
  const int coarsest = std::max(own, survey.advice.zones.front().level);
  const int finest = std::min(own, survey.advice.zones.back().level);
  for (int level = coarsest; level >= finest; --level) {
    survey.errors.push_back(error_at(input, box, level, survey.advice.tolerance));
  }
  return survey;
}

}  // namespace underfoot
