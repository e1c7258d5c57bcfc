#include "compiler/plan/zoning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <tuple>

#include "base/error.hpp"
#include "compiler/geo/hull.hpp"
#include "compiler/plan/adjacency.hpp"
#include "compiler/plan/tiling.hpp"

namespace underfoot {
namespace {

/// The most levels below the finest zone that the rim is placed to.
constexpr int kRimLevels = 10;
constexpr double kLeastRimStep = 1e-4;
/// Gaps get about this many cells across the terrain.
constexpr double kGapCells = 256;

/// A request that lies over the terrain, cut to its bounds.
struct Request : ZoneRequest {
  const ZoneSpec* spec = nullptr;  ///< Null if automatic.
};

/// Lattice::level_for(), for any positive spacing: one far past the limits stays past them.
int level_of(const Lattice& lattice, double spacing) {
  return lattice.level_for(
      std::clamp(spacing, lattice.spacing(8 * kMinLevel), lattice.spacing(8 * kMaxLevel)));
}

/// `box` in cells of a level, snapped outward, but not for the last digits of a typed number.
Box snapped(const Lattice& lattice, int level, const Box& box) {
  const double step = lattice.spacing(level), slack = std::min(1e-7 / step, 1e-3);
  const double x0 = std::floor((box.xmin - lattice.origin.x) / step + slack);
  const double y0 = std::floor((box.ymin - lattice.origin.y) / step + slack);
  return {x0, y0, std::max(x0 + 1, std::ceil((box.xmax - lattice.origin.x) / step - slack)),
          std::max(y0 + 1, std::ceil((box.ymax - lattice.origin.y) / step - slack))};
}

Box scaled(const Box& box, int shift) {
  return {std::ldexp(box.xmin, shift), std::ldexp(box.ymin, shift), std::ldexp(box.xmax, shift),
          std::ldexp(box.ymax, shift)};
}

CellRect whole_cells(const Box& box) {
  return {static_cast<int32_t>(box.xmin), static_cast<int32_t>(box.ymin),
          static_cast<int32_t>(box.xmax), static_cast<int32_t>(box.ymax)};
}

class Planner {
 public:
  Planner(BuildInput input, const std::vector<ZoneRequest>& automatic)
      : input_(input), lattice_(input.lattice), bounds_(input.source.bounds()) {
    if (!(bounds_.width() > 0 && bounds_.height() > 0) ||
        !std::isfinite(bounds_.width() + bounds_.height())) {
      throw Error(fmt::format("{}: the sources cover no area; a terrain needs at least 2 x 2 posts",
                              input.settings.file.string()));
    }
    for (const ZoneRequest& request : automatic) add(request, nullptr);
    for (const ZoneSpec& zone : input.settings.zones) {
      add({zone.name, zone.bounds, level_of(lattice_, zone.spacing)}, &zone);
    }
    choose_levels();
  }

  TerrainDescription plan() {
    TerrainDescription terrain;
    terrain.frame_origin = input_.settings.origin;
    terrain.lattice = lattice_;
    terrain.finest_level = unit_level_;
    terrain.surface = input_.settings.surface;

    const std::vector<Tile> tiles = cut();
    for (const Tile& tile : tiles) {
      terrain.zones.push_back({label(tile).name, label(tile).level, tile.rect, {}});
    }
    check_pages(terrain, tiles);
    link_neighbours(terrain.zones);
    return terrain;
  }

 private:
  void add(const ZoneRequest& request, const ZoneSpec* spec) {
    if (!overlap(request.box, bounds_)) return;
    requests_.push_back({{request.name, overlap_of(request.box, bounds_), request.level}, spec});
  }

  const Request& label(const Tile& tile) const {
    return tile.label < requests_.size() ? requests_[tile.label] : gap_;
  }

  [[noreturn]] void refuse(const Request& request, const std::string& cause,
                           std::string_view way = "raise") const {
    const TerrainSettings& layout = input_.settings;
    const bool by_user = request.spec != nullptr;
    const bool scanned = !by_user && (layout.tolerance || layout.min_spacing);
    const std::string name = request.name.empty() ? "" : " '" + request.name + "'";
    throw Error(fmt::format("{}:{}{}: a spacing of {:g} m {}; {} {}",
                            by_user ? request.spec->where : layout.file.string(),
                            by_user ? " zone" : "", name, lattice_.spacing(request.level), cause,
                            way, scanned ? "`min_spacing` or `tolerance`" : "its `spacing`"));
  }

  double cells_from_origin(int level) const {
    const Box cells = snapped(lattice_, level, bounds_);
    return std::max({-cells.xmin, -cells.ymin, cells.xmax, cells.ymax});
  }

  void check_levels(const Request& finest, const Request& coarsest) const {
    if (cells_from_origin(finest.level) > kMaxCellsFromOrigin) {
      refuse(finest, fmt::format("puts the rim of this {:g} x {:g} m terrain {:.3g} cells from the "
                                 "lattice's origin, and the limit is {}",
                                 bounds_.width(), bounds_.height(), cells_from_origin(finest.level),
                                 kMaxCellsFromOrigin));
    }
    if (finest.level < kMinLevel) {
      refuse(finest, fmt::format("is below 2^{} of the base spacing", kMinLevel));
    }
    if (coarsest.level > kMaxLevel) {
      refuse(coarsest, fmt::format("is over 2^{} times the base spacing", kMaxLevel), "lower");
    }
    if (coarsest.level - finest.level > kMaxLevelSpan) {
      refuse(coarsest,
             fmt::format("is over 2^{} times the {:g} m of '{}'", kMaxLevelSpan,
                         lattice_.spacing(finest.level), finest.name),
             "lower");
    }
  }

  /// Chooses the level of the gaps, and the level that rectangles are counted in.
  void choose_levels() {
    gap_.name = kGapZoneName;
    gap_.level = level_of(lattice_, std::max(bounds_.width(), bounds_.height()) / kGapCells);
    const auto by_level = [](const Request& a, const Request& b) { return a.level < b.level; };
    const auto ends = std::minmax_element(requests_.begin(), requests_.end(), by_level);
    const Request& finest = requests_.empty() ? gap_ : *ends.first;
    const Request& coarsest = requests_.empty() ? gap_ : *ends.second;
    check_levels(finest, coarsest);
    unit_level_ = finest.level;
    gap_.level = std::min(
        {std::max(gap_.level, coarsest.level + 1), unit_level_ + kMaxLevelSpan, kMaxLevel});

    // A mesh is exact in coarse cells, yet the hazard tree's leaves should have the base spacing.
    const auto is_mesh = [](const Detail& detail) {
      return detail.kind == Detail::Kind::triangles;
    };
    if (unit_level_ > 0 && gap_.level <= kMaxLevelSpan &&
        cells_from_origin(0) <= kMaxCellsFromOrigin &&
        std::ranges::any_of(input_.source.details(), is_mesh)) {
      unit_level_ = 0;
    }

    // Smaller units let the rim cut through cells, so that the terrain ends where the data does.
    const int lowest = std::max({unit_level_ - kRimLevels, gap_.level - kMaxLevelSpan, kMinLevel});
    for (int level = unit_level_ - 1; level >= lowest; --level) {
      if (cells_from_origin(level) > kMaxCellsFromOrigin) break;
      if (lattice_.spacing(level) < kLeastRimStep) break;
      const Box before = scaled(snapped(lattice_, unit_level_, bounds_), unit_level_ - level);
      if (whole_cells(before) != whole_cells(snapped(lattice_, level, bounds_)))
        unit_level_ = level;
    }
  }

  /// Finest first. At one level a margin yields to what was asked for, and an earlier request to a
  /// later one. A label is the first request of that name and level.
  std::vector<Claim> ranked_claims(const Box& extent) const {
    using Rank = std::tuple<int, bool, size_t>;
    std::vector<std::pair<Rank, Claim>> ranked;
    std::map<std::pair<std::string_view, int>, uint32_t> labels;
    for (uint32_t index = 0; index < requests_.size(); ++index) {
      const Request& request = requests_[index];
      const uint32_t id = labels.try_emplace({request.name, request.level}, index).first->second;
      const bool by_user = request.spec != nullptr;
      for (const bool margin : {false, true}) {
        const Box cells = snapped(lattice_, request.level, request.box)
                              .grown(margin ? margin_cells(input_.settings.surface) : 0);
        const Box units = overlap_of(scaled(cells, request.level - unit_level_), extent);
        ranked.push_back({{request.level, margin, requests_.size() - index},
                          {whole_cells(units), id, by_user, by_user && !margin}});
      }
    }
    std::sort(ranked.begin(), ranked.end(),
              [](const auto& a, const auto& b) { return a.first < b.first; });
    std::vector<Claim> claims;
    claims.reserve(ranked.size());
    for (const auto& entry : ranked) claims.push_back(entry.second);
    return claims;
  }

  std::vector<Tile> cut() const {
    const Box extent = snapped(lattice_, unit_level_, bounds_);
    auto tiles = cut_tiles(whole_cells(extent), ranked_claims(extent),
                           static_cast<uint32_t>(requests_.size()), kMaxZones);
    if (!tiles) {
      throw Error(fmt::format(
          "{}: {} rectangles cut the terrain into more than {} zones; draw fewer, or raise "
          "`tolerance` or `min_spacing`",
          input_.settings.file.string(), requests_.size(), kMaxZones));
    }
    return std::move(*tiles);
  }

  /// Lists the pages only where a bound on their number does not settle it.
  void check_pages(const TerrainDescription& terrain, const std::vector<Tile>& tiles) const {
    double at_least = 0, at_most = 0;
    std::vector<double> share(requests_.size() + 1);
    for (size_t id = 0; id < tiles.size(); ++id) {
      const Zone& zone = terrain.zones[id];
      const int shift = zone.level - unit_level_ + kPageShift;
      const double pages = std::ldexp(static_cast<double>(zone.rect.area()), -2 * shift);
      at_least += pages;
      at_most += static_cast<double>(zone.rect.coarsened(shift).area());
      share[tiles[id].label] += pages;
    }
    if (at_most <= kMaxPages) return;
    const double pages =
        at_least > kMaxPages ? at_least : static_cast<double>(terrain.page_keys().size());
    if (pages <= kMaxPages) return;
    const auto largest = std::max_element(share.begin(), share.end()) - share.begin();
    refuse(label({{}, static_cast<uint32_t>(largest)}),
           fmt::format("makes {:.0f} pages ({:.3g} posts), and the limit is {}", pages,
                       pages * kPageCells * kPageCells, kMaxPages));
  }

  BuildInput input_;
  Lattice lattice_;
  Box bounds_;
  std::vector<Request> requests_;
  Request gap_;
  int unit_level_ = 0;
};

}  // namespace

std::vector<ZoneRequest> source_zones(BuildInput input) {
  std::vector<ZoneRequest> requests;
  for (const Source* part : input.source.parts()) {
    for (const Detail& detail : part->details()) {
      if (const auto spacing = detail.zone_spacing()) {
        requests.push_back({part->name(), detail.box, level_of(input.lattice, *spacing)});
      }
    }
  }
  return requests;
}

TerrainDescription plan_terrain(BuildInput input, const std::vector<ZoneRequest>& automatic) {
  return Planner(input, automatic).plan();
}

void warn_of_idle_zones(BuildInput input, Reporter& reporter) {
  const Box data = input.source.bounds();
  const std::vector<const Source*> parts = input.source.parts();
  for (const ZoneSpec& zone : input.settings.zones) {
    const auto under = [&](const Source* part) { return overlap(part->bounds(), zone.bounds); };
    if (std::ranges::any_of(parts, under)) continue;
    reporter.warn(fmt::format(
        "{}: zone '{}' lies over no source; its `bounds` are [xmin, ymin, xmax, ymax] in the "
        "terrain's coordinates, where the data spans [{:.2f}, {:.2f}, {:.2f}, {:.2f}]",
        zone.where, zone.name, data.xmin, data.ymin, data.xmax, data.ymax));
  }
}

}  // namespace underfoot
