// underfoot info: what a database holds.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "format/database.hpp"
#include "format/deck_network.hpp"
#include "format/hazard_parts.hpp"

namespace underfoot::cli {
namespace {

/// Beyond this, the text gives only the totals for each spacing.
constexpr size_t kMostZonesListed = 12;

const char* surface_name(SurfaceKind surface) {
  return surface == SurfaceKind::smooth ? "smooth" : "linear";
}

Json zones_json(const TerrainDescription& terrain) {
  Json list = Json::array();
  for (size_t id = 0; id < terrain.zones.size(); ++id) {
    const Zone& zone = terrain.zones[id];
    list.push(Json::object({{"id", id},
                            {"name", zone.name},
                            {"bounds", terrain.bounds(zone)},
                            {"spacing", terrain.lattice.spacing(zone.level)},
                            {"top", Json::array_of(zone.neighbours[kTop])},
                            {"bottom", Json::array_of(zone.neighbours[kBottom])},
                            {"left", Json::array_of(zone.neighbours[kLeft])},
                            {"right", Json::array_of(zone.neighbours[kRight])}}));
  }
  return list;
}

Json materials_json(const TerrainDescription& terrain) {
  Json list = Json::array();
  for (size_t id = 0; id < terrain.materials.size(); ++id) {
    const Material& material = terrain.materials[id];
    if (material.name.empty()) continue;
    list.push(Json::object({{"id", id},
                            {"name", material.name},
                            {"friction", material.friction},
                            {"friction_wet", material.friction_wet},
                            {"rolling_resistance", material.rolling_resistance},
                            {"vegetation", material.vegetation}}));
  }
  return list;
}

uint64_t hazard_bytes(const Database& database) {
  uint64_t bytes = 0;
  for (const PartTag tag : {kHazardHeadPart, kLeavesPart, kRiversPart, kFullHeadPart,
                            kFullLeavesPart, kSteppedHeightsPart, kDeckPart}) {
    if (database.part_bytes(tag) > 0) bytes += database.part_bytes(tag) + sizeof(PartEntry);
  }
  return bytes;
}

Json tree_json(const Database& database) {
  const HazardHead head = read_hazard_head(database);
  if (head.grid.empty()) return {};
  const Lattice& lattice = database.terrain().lattice;
  return Json::object({{"spacing", lattice.spacing(head.grid.level)},
                       {"bounds", lattice.box(head.grid.level, head.grid.cells)},
                       {"columns", head.grid.columns()},
                       {"rows", head.grid.rows()},
                       {"river_leaves", head.river_leaves},
                       {"bytes", hazard_bytes(database)}});
}

std::string tree_text(const Database& database) {
  const HazardHead head = read_hazard_head(database);
  if (head.grid.empty()) return "no tree, so no floods, fires or routes";
  const double share = 100.0 * head.river_leaves / head.grid.cells.area();
  return fmt::format("{} x {} leaves of {:.6g} m, {}, {}", head.grid.columns(), head.grid.rows(),
                     database.terrain().lattice.spacing(head.grid.level),
                     share > 0 ? fmt::format("{:.3g} % of them river", share) : "no rivers",
                     size_text(hazard_bytes(database)));
}

Json database_json(const Database& database) {
  const TerrainDescription& terrain = database.terrain();
  const std::optional<Provenance> provenance = database.provenance();
  const auto if_bounded = [&](Json value) { return terrain.endless() ? Json() : std::move(value); };
  return Json::object(
      {{"crs", terrain.crs.empty() ? Json() : Json(terrain.crs)},
       {"origin", Json::array_of(terrain.frame_origin)},
       {"bounds", if_bounded(terrain.bounds())},
       {"heights", if_bounded(Json::array_of(std::array{database.lowest(), database.highest()}))},
       {"lattice_origin", terrain.lattice.origin},
       {"base_spacing", terrain.lattice.base_spacing},
       {"surface", surface_name(terrain.surface)},
       {"tolerance", provenance ? Json(provenance->tolerance) : Json()},
       {"endless", terrain.endless()},
       {"content_hash", database.content_hash()},
       {"bytes", database.file_bytes()},
       {"pages", if_bounded(database.pages().size())},
       {"posts", if_bounded(terrain.count_posts())},
       {"hazards", tree_json(database)},
       {"materials", materials_json(terrain)},
       {"zones", if_bounded(zones_json(terrain))}});
}

/// A CRS with no EPSG code is a page of WKT, which opens with its name.
std::string crs_text(const std::string& crs) {
  if (crs.empty()) return "none (a local frame)";
  const size_t open = crs.find('"');
  const size_t close = open == std::string::npos ? open : crs.find('"', open + 1);
  if (close == std::string::npos) return crs;
  return crs.substr(open + 1, close - open - 1) + " (--json has its WKT)";
}

std::string box_text(const Box& box) {
  return fmt::format("x {:.12g} to {:.12g}, y {:.12g} to {:.12g}", box.xmin, box.xmax, box.ymin,
                     box.ymax);
}

std::string material_names(const TerrainDescription& terrain) {
  constexpr size_t kMostNames = 24;
  std::vector<std::string_view> names;
  for (const Material& material : terrain.materials) {
    if (!material.name.empty()) names.emplace_back(material.name);
  }
  const size_t more = names.size() - std::min(names.size(), kMostNames);
  names.resize(names.size() - more);
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more == 0 ? "" : fmt::format(" and {} more", more));
}

void print_zones(const TerrainDescription& terrain) {
  struct Total {
    size_t zones = 0;
    double area = 0;
  };
  std::map<int, Total, std::greater<>> levels;
  for (const Zone& zone : terrain.zones) {
    const Box box = terrain.bounds(zone);
    ++levels[zone.level].zones;
    levels[zone.level].area += box.width() * box.height();
  }
  const double area = terrain.bounds().width() * terrain.bounds().height();
  print("\n{:>12} {:>8} {:>10}\n", "spacing (m)", "zones", "area (%)");
  for (const auto& [level, total] : levels) {
    print("{:>12.6g} {:>8} {:>10.3g}\n", terrain.lattice.spacing(level), total.zones,
          100 * total.area / area);
  }

  if (terrain.zones.size() > kMostZonesListed) return print("\n--json lists every zone.\n");
  print("\n{:>4} {:>12}  {}\n", "zone", "spacing (m)", "name and bounds");
  for (size_t id = 0; id < terrain.zones.size(); ++id) {
    const Zone& zone = terrain.zones[id];
    print("{:>4} {:>12.6g}  {}: {}\n", id, terrain.lattice.spacing(zone.level),
          printable(zone.name), box_text(terrain.bounds(zone)));
  }
}

void print_database(const Database& database) {
  const TerrainDescription& terrain = database.terrain();
  print_row("file",
            fmt::format("{}, {}", database.path().string(), size_text(database.file_bytes())));
  print_row("content", database.content_hash());
  print_row("crs", crs_text(terrain.crs));
  print_row("origin", fmt::format("{}", fmt::join(terrain.frame_origin, ", ")));
  print_row("surface", fmt::format("{}, base spacing {:.6g} m", surface_name(terrain.surface),
                                   terrain.lattice.base_spacing));
  print_row("materials", material_names(terrain));
  if (terrain.endless()) return print_row("bounds", "none (an endless world)");

  const Box bounds = terrain.bounds();
  print_row("bounds", fmt::format("{} ({:.6g} x {:.6g} m)", box_text(bounds), bounds.width(),
                                  bounds.height()));
  print_row("heights", fmt::format("{:.3f} to {:.3f} m", database.lowest(), database.highest()));
  const std::optional<Provenance> provenance = database.provenance();
  print_row("tolerance", provenance ? fmt::format("{:g} m", provenance->tolerance)
                                    : "not recorded; compile it again to measure it");
  print_row("size", fmt::format("{}, {}, {}", counted(terrain.zones.size(), "zone"),
                                counted(database.pages().size(), "page"),
                                counted(terrain.count_posts(), "post")));
  print_row("hazards", tree_text(database));
  print_zones(terrain);
}

class Info : public Command {
  void declare(Syntax& syntax) override {
    syntax.positional("FILE", file_, "A compiled terrain (.ufdb)").required();
    syntax.flag("--json", json_, "Print one JSON object, with every zone and its neighbours");
    syntax.example("underfoot info site.ufdb");
  }

  ExitStatus run() override {
    const Database database(file_);
    if (json_) {
      print_json(database_json(database));
    } else {
      print_database(database);
    }
    return ExitStatus::done;
  }

  std::filesystem::path file_;
  bool json_ = false;
};

const Registration<Info> kInfo(Topic::inspect, "info", "Describe a compiled terrain");

}  // namespace
}  // namespace underfoot::cli
