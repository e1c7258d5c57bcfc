// underfoot export: the compiled surface, for GIS and for the visual system.

#include "compiler/export/export.hpp"

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/terminal_reporter.hpp"

namespace underfoot::cli {
namespace {

class Export : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "The extension of OUT chooses the format:\n"
        "  .tif        the top surface as a GeoTIFF whose pixel centres are posts\n"
        "  .png        shaded relief with the zones drawn on it\n"
        "  .obj, .glb  every level as a mesh with no cracks\n"
        "With --events or --attach, the GeoTIFF has the bands water_depth and burned, and the\n"
        "PNG shows the water and the burned ground.");
    syntax.positional("FILE", file_, "A compiled terrain (.ufdb)").required();
    syntax.option("-o,--output", "OUT", output_, "The file to write").required();
    syntax.option("--bounds", "XMIN,YMIN,XMAX,YMAX", options_.bounds,
                  "Only this part; an endless world needs it");
    syntax
        .option("--spacing", "M", options_.spacing,
                "The size of a pixel or a mesh cell (default: from the zones)")
        .positive();
    syntax.option("--events", "FILE", options_.events,
                  "Show the floods and fires of a scenario or a journal");
    syntax.option("--time", "S", options_.time, "Seconds into the events (default: their end)");
    syntax.option("--attach", "NAME", options_.server,
                  "Show the floods and fires that this server of FILE has now");
    syntax.flag("--json", json_, "Print one JSON object");
    syntax.example("underfoot export site.ufdb -o site.png");
    syntax.example("underfoot export site.ufdb -o ford.glb --bounds 0,0,200,100");
    syntax.example("underfoot export site.ufdb --events storm.toml --time 600 -o flood.tif");
  }

  ExitStatus run() override {
    if (options_.time && options_.events.empty()) {
      throw Error("--time: there are no events to play; give --events FILE");
    }
    if (!options_.events.empty() && !options_.server.empty()) {
      throw Error("--events and --attach each give the floods and fires; keep one");
    }
    TerminalReporter reporter;
    const ExportResult result = export_terrain(file_, output_, options_, reporter);
    reporter.wipe();
    if (json_) {
      print_json(result_json(result));
    } else if (result.triangles > 0) {
      print("{}: {} vertices, {}\n", printable(output_.string()), result.vertices,
            counted(result.triangles, "triangle"));
    } else {
      print("{}: {} x {} pixels of {:.6g} m{}\n", printable(output_.string()), result.columns,
            result.rows, result.spacing,
            options_.shows_hazards()
                ? fmt::format("; {:.4g} km2 flooded, {:.4g} km2 burned", result.flooded_area / 1e6,
                              result.burned_area / 1e6)
                : "");
    }
    return ExitStatus::done;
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
    }
    if (options_.shows_hazards()) {
      json.set("flooded_area", result.flooded_area);
      json.set("burned_area", result.burned_area);
    }
    return json;
  }

  std::filesystem::path file_, output_;
  ExportOptions options_;
  bool json_ = false;
};

const Registration<Export> kExport(Topic::inspect, "export",
                                   "Write a terrain as GeoTIFF, PNG, OBJ or GLB");

}  // namespace
}  // namespace underfoot::cli
