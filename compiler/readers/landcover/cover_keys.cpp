#include "compiler/readers/landcover/cover_keys.hpp"

#include "compiler/readers/landcover/legend.hpp"

namespace underfoot {
namespace {

void read_legend(const Setting& setting, LandCoverSpec& cover) {
  if (setting.kind == Setting::Kind::text && setting.content.find('=') == std::string::npos) {
    const std::vector<std::string> names = legend_names();
    cover.legend = names[setting.choice(names)];
    return;
  }
  for (const Setting& entry : setting.entries()) cover.classes[entry.key] = entry.text();
  if (cover.classes.empty()) setting.fail("is empty; write it as { 1 = \"asphalt\" }");
}

}  // namespace

LandCoverSpec read_land_cover(const Setting& table, const std::filesystem::path& folder) {
  table.allow_only({"path", "legend", "field", "layer", "material", "crs", "band"});
  LandCoverSpec cover;
  cover.where = table.where;
  cover.path = read_path(table.require("path"), folder);
  for (const Setting& s : table.children) {
    if (s.key == "legend") read_legend(s, cover);
    if (s.key == "field") cover.field = s.text();
    if (s.key == "layer") cover.layer = s.text();
    if (s.key == "material") cover.material = s.text();
    if (s.key == "crs") cover.crs = read_crs(s);
    if (s.key == "band") cover.band = read_band(s);
  }
  if (cover.material && (cover.field || table.find("legend") != nullptr)) {
    table.fail("has one material, and also a field or legend that would choose it; keep one");
  }
  return cover;
}

RiverSpec read_river(const Setting& table, const std::filesystem::path& folder) {
  table.allow_only({"path", "layer", "crs"});
  RiverSpec river;
  river.where = table.where;
  river.path = read_path(table.require("path"), folder);
  if (const Setting* layer = table.find("layer")) river.layer = layer->text();
  if (const Setting* crs = table.find("crs")) river.crs = read_crs(*crs);
  return river;
}

}  // namespace underfoot
