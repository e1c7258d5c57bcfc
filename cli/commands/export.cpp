// underfoot export: the compiled surface, for GIS, visual systems and other simulators.

#include "compiler/export/export.hpp"

#include "base/error.hpp"
#include "base/text/cells.hpp"
#include "base/text/strings.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/overwrite.hpp"
#include "cli/points_argument.hpp"
#include "cli/terminal_reporter.hpp"
#include "compiler/readback/open_terrain.hpp"

namespace underfoot::cli {
namespace {

class Export : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "The extension of OUT chooses the format:\n"
        "  .tif        the top surface as a GeoTIFF whose pixel centres are posts\n"
        "  .png        shaded relief with the zones drawn on it, or with --heightmap as .r16\n"
        "  .obj, .glb  every level as a mesh with no cracks\n"
        "  .r16, .raw  a 16-bit height map, with its scale and place in a .json beside it\n"
        "  .xml        a MuJoCo model, with its height field in a .hfield beside it\n"
        "  .crg        the ground along --path, as OpenCRG\n"
        "With --events or --attach, the GeoTIFF has the bands water_depth and burned, the picture\n"
        "shows the water and the burned ground, and heights have the craters and berms.");
    syntax.positional("FILE", file_, "A compiled terrain (.ufdb)").required();
    syntax.option("-o,--output", "OUT", output_, "The file to write").required();
    syntax
        .action("--frame", "FRAME", "terrain (default), or local: from the layout's origin",
                [this](const std::string& word) { options_.local = word == "local"; })
        .one_of({"terrain", "local"});
    syntax.option("--bounds", "XMIN,YMIN,XMAX,YMAX", options_.bounds,
                  "Only this part; an endless world needs it");
    syntax
        .option("--spacing", "M", options_.spacing,
                "The size of a pixel or a cell (default: what suits the terrain)")
        .positive();
    syntax.action("--pixels", "W,H", "The exact size of a height map, height field or GeoTIFF",
                  [this](const std::string& text) { take_pixels(text); });
    syntax.flag("--heightmap", options_.height_map, "Write a .png as a 16-bit height map");
    syntax.action("--bands", "NAMES",
                  "Of a GeoTIFF: height, material, friction, slope, water_depth, burned",
                  [this](const std::string& text) { options_.bands = list_of(text); });
    syntax.option("--path", "FILE", path_, "What a road follows: CSV, GeoJSON or GPX");
    syntax.option("--width", "M", options_.width, "Of a road (default 4)").positive();
    syntax.option("--events", "FILE", options_.events,
                  "Apply the events of a scenario or a journal");
    syntax.option("--time", "S", options_.time, "Seconds into the events (default: their end)");
    syntax.option("--attach", "NAME", options_.server,
                  "Apply the events that this server of FILE has now");
    syntax.flag("--json", json_, "Print one JSON object");
    declare_point_file(syntax, coordinates_);
    syntax.example("underfoot export site.ufdb -o site.png");
    syntax.example("underfoot export site.ufdb -o ford.glb --bounds 0,0,200,100");
    syntax.example("underfoot export site.ufdb -o site.r16 --pixels 1009,1009 --frame local");
    syntax.example("underfoot export site.ufdb -o lap.crg --path lap.csv --width 6");
    syntax.example("underfoot export site.ufdb --events storm.toml --time 600 -o flood.tif");
  }

  static std::vector<std::string> list_of(const std::string& text) {
    std::vector<std::string> items;
    if (!split_cells(text, ',', items) || items.empty()) items = {text};
    for (std::string& item : items) item = lower_case(trimmed(item));
    return items;
  }

  /// Also takes 513x513, and 513 for a square.
  void take_pixels(const std::string& text) {
    std::string with_comma = lower_case(text);
    std::ranges::replace(with_comma, 'x', ',');
    const std::vector<std::string> sides = list_of(with_comma);
    if (sides.size() > 2) throw Error(fmt::format("'{}' is not a size such as 513,513", text));
    auto& [columns, rows] = options_.pixels.emplace();
    parse_value(sides.front(), columns);
    parse_value(sides.back(), rows);
  }

  ExitStatus run() override {
    if (options_.time && options_.events.empty()) {
      throw Error("--time: there are no events to play; give --events FILE");
    }
    if (!options_.events.empty() && !options_.server.empty()) {
      throw Error("--events and --attach each give the floods and fires; keep one");
    }
    TerminalReporter reporter;
    take_path(reporter);
    const ExportResult result = export_terrain(file_, output_, options_, reporter);
    reporter.wipe();
    if (json_) {
      print_json(result_json(result));
    } else {
      print("{}: {}\n", printable(output_.string()), printable(result_text(result)));
    }
    return ExitStatus::done;
  }

  void take_path(Reporter& reporter) {
    if (path_.empty()) {
      if (coordinates_.latlon || !coordinates_.crs.empty() || !coordinates_.track.empty() ||
          coordinates_.use_heights) {
        throw Error(
            "--latlon, --crs, --track and --heights say how to read --path, which is not given");
      }
      return;
    }
    refuse_to_overwrite(path_, output_);
    const TerrainFrame frame = frame_of(OpenTerrain(file_).handle());
    coordinates_.may_be_local = options_.local;
    for (const PointRow& point : read_terrain_path(path_, coordinates_, frame, reporter)) {
      options_.path.push_back({point.x, point.y, point.z});
    }
    options_.path_name = path_.string();
  }

  std::string result_text(const ExportResult& result) const {
    if (result.triangles > 0) {
      return fmt::format("{} vertices, {}", result.vertices, counted(result.triangles, "triangle"));
    }
    std::string text = fmt::format("{:.6g}", result.spacing);
    if (const std::string between_rows = fmt::format("{:.6g}", result.row_spacing);
        between_rows != text) {
      text += " x " + between_rows;
    }
    if (result.format == ExportFormat::road) {
      text = fmt::format("{:.6g} x {:.6g} m in cells of {} m", (result.rows - 1) * result.spacing,
                         (result.columns - 1) * result.spacing, text);
    } else {
      text = fmt::format("{} x {} {} of {} m", result.columns, result.rows,
                         result.format == ExportFormat::mujoco ? "posts" : "pixels", text);
    }
    if (result.error) text += fmt::format(", up to {:.4f} m off the terrain", *result.error);
    if (!result.companion.empty()) text += ", with " + result.companion.string();
    if (options_.has_events()) {
      text += fmt::format("; {:.4g} km2 flooded, {:.4g} km2 burned", result.flooded_area / 1e6,
                          result.burned_area / 1e6);
    }
    return text;
  }

  Json result_json(const ExportResult& result) const {
    Json json = Json::object({{"output", output_.string()},
                              {"bounds", result.bounds},
                              {"spacing", result.spacing > 0 ? Json(result.spacing) : Json()}});
    if (result.triangles > 0) {
      json.set("vertices", result.vertices);
      json.set("triangles", result.triangles);
    } else {
      json.set("columns", result.columns);
      json.set("rows", result.rows);
      json.set("row_spacing", result.row_spacing);
    }
    if (!result.companion.empty()) json.set("companion", result.companion.string());
    if (result.error) json.set("error", result.error);
    if (options_.has_events()) {
      json.set("flooded_area", result.flooded_area);
      json.set("burned_area", result.burned_area);
    }
    return json;
  }

  std::filesystem::path file_, output_, path_;
  ExportOptions options_;
  PointOptions coordinates_;
  bool json_ = false;
};

const Registration<Export> kExport(Topic::inspect, "export",
                                   "Write a terrain for GIS, game engines and other simulators");

}  // namespace
}  // namespace underfoot::cli
