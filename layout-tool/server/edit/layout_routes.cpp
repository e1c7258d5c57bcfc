#include <algorithm>
#include <climits>
#include <cmath>
#include <map>

#include "base/text/strings.hpp"
#include "compiler/layout/layout_keys.hpp"
#include "compiler/layout/toml_text.hpp"
#include "compiler/readers/landcover/legend.hpp"
#include "compiler/readers/materials.hpp"
#include "layout-tool/server/edit/edit_routes.hpp"

namespace underfoot::tool {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestFolder = 4;
constexpr size_t kMostFiles = 2000, kMostEntries = 50'000;

Json json_of(const Setting& setting) {
  if (setting.kind == Setting::Kind::text || setting.kind == Setting::Kind::other) {
    return setting.content;
  }
  if (setting.kind == Setting::Kind::number) {
    return std::isfinite(setting.value) ? Json(setting.value) : Json(toml_text(setting.value));
  }
  const bool is_table = setting.kind == Setting::Kind::table;
  Json json = is_table ? Json::object() : Json::array();
  for (const Setting& child : setting.children) {
    is_table ? json.set(child.key, json_of(child)) : json.push(json_of(child));
  }
  return json;
}

/// By its name alone. Empty for a file that is no input.
std::string kind_of_file(const fs::path& path) {
  static const std::map<std::string, std::vector<std::string>> kExtensions{
      {"layout", {".toml"}},
      {"raster",
       {".tif", ".tiff", ".img", ".asc", ".hgt", ".vrt", ".dem", ".dt0", ".dt1", ".dt2", ".bil",
        ".grd", ".bt", ".jp2", ".png", ".bmp", ".r16", ".raw"}},
      {"points", {".xyz", ".csv", ".tsv", ".pts"}},
      {"vector", {".shp", ".gpkg", ".geojson", ".fgb"}},
      {"archive", {".zip", ".gz", ".tar", ".tgz"}}};
  SourceSpec spec;
  spec.path = path;
  const std::string& source = kind_of(spec).name;
  if (source != "raster" && source != "world") return source;
  for (const auto& [kind, extensions] : kExtensions) {
    if (std::count(extensions.begin(), extensions.end(), lower_case(path.extension().string()))) {
      return kind;
    }
  }
  return "";
}

/// The inputs in the folder, the shallowest first.
Json list_files(const Session& session) {
  Json files = Json::array();
  size_t listed = 0, entries = 0;
  std::vector<fs::path> folders{session.folder()};
  for (int depth = 0; depth <= kDeepestFolder; ++depth) {
    std::vector<fs::directory_entry> found;
    std::error_code ignored;
    for (const fs::path& folder : std::exchange(folders, {})) {
      for (fs::directory_iterator at(folder, ignored);
           at != fs::directory_iterator() && ++entries < kMostEntries; at.increment(ignored)) {
        if (!at->path().filename().string().starts_with('.')) found.push_back(*at);
      }
    }
    std::sort(found.begin(), found.end());
    for (const fs::directory_entry& entry : found) {
      const bool is_link = entry.is_symlink(ignored);
      if (is_link && !session.fence().holds(entry)) continue;
      if (!is_link && entry.is_directory(ignored)) folders.push_back(entry);
      const std::string kind = entry.is_regular_file(ignored) ? kind_of_file(entry) : "";
      if (kind.empty() || ++listed > kMostFiles) continue;
      files.push(Json::object({{"name", session.name_of(entry)},
                               {"kind", kind},
                               {"bytes", uint64_t{entry.file_size(ignored)}}}));
    }
  }
  return Json::object(
      {{"files", std::move(files)}, {"complete", listed <= kMostFiles && entries < kMostEntries}});
}

Json vocabulary() {
  Json materials = Json::array(), units = Json::array();
  for (const Material& material : material_table({})) {
    if (!material.name.empty()) materials.push(material.name);
  }
  std::vector<double> sizes;
  for (const LengthUnit& unit : length_units()) {
    if (std::count(sizes.begin(), sizes.end(), unit.metres) == 0) units.push(unit.name);
    sizes.push_back(unit.metres);
  }
  return Json::object({{"materials", std::move(materials)},
                       {"units", std::move(units)},
                       {"legends", Json::array_of(legend_names())},
                       {"combine", Json::array_of(kCombineNames)},
                       {"surfaces", Json::array_of(kSurfaceNames)}});
}

Json whole_state(Session& session) {
  Json state = session.state(true);
  state.set("jobs", session.jobs().unreported());
  if (const auto revision = session.revision()) state.set("document", json_of(revision->document));
  return state;
}

}  // namespace

void add_layout_routes(Routes& routes, Session& session) {
  routes.get("api/vocabulary", [](const Request&) { return vocabulary(); });
  routes.get("api/files", [&session](const Request&) { return list_files(session); });
  routes.get("api/state", [&session](const Request&) { return session.state(false); });
  routes.get("api/layout", [&session](const Request&) { return whole_state(session); });
  routes.post("api/open", [&session](const Request& request) {
    session.open(request["name"].text());
    return whole_state(session);
  });
  routes.post("api/edit", [&session](const Request& request) {
    session.edit(request["revision"].integer_in(0, INT_MAX), request["document"]);
    return session.state(true);
  });
  routes.post("api/save", [&session](const Request& request) {
    const Setting* accepted = request.arguments.find("overwrite");
    const std::optional<std::string> conflict = session.save(
        request["revision"].integer_in(0, INT_MAX), accepted != nullptr ? accepted->text() : "",
        request.arguments.find("apart") != nullptr);
    Json state = session.state(false);
    state.set("conflict", conflict);
    return state;
  });
}

}  // namespace underfoot::tool
