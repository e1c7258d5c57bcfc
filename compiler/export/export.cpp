#include "compiler/export/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "compiler/export/export_area.hpp"
#include "compiler/export/formats.hpp"
#include "compiler/export/hazard_maps.hpp"
#include "compiler/export/mesh_files.hpp"
#include "compiler/readback/raster_files.hpp"
#include "compiler/readback/relief.hpp"

namespace underfoot {
namespace {

constexpr double kMaxPngPixels = 0x1p26;
constexpr double kUsualPngSide = 1600;

ExportFormat export_format_of(const std::filesystem::path& output, const ExportOptions& options) {
  using enum ExportFormat;
  const std::map<std::string, ExportFormat> formats{
      {".tif", geotiff},    {".png", options.height_map ? height_map : picture},
      {".obj", obj},        {".glb", glb},
      {".r16", height_map}, {".raw", height_map},
      {".xml", mujoco},     {".crg", road}};
  const auto found = formats.find(format_of(output));
  if (found != formats.end()) return found->second;
  throw Error(output.string() +
              ": the extension chooses the format; use .tif, .png, .obj, .glb, .r16, .raw, .xml "
              "or .crg");
}

void check_export_options(ExportFormat format, const std::filesystem::path& output,
                          const ExportOptions& options) {
  using enum ExportFormat;
  const auto refuse_if = [&](bool wrong, const char* cause) {
    if (wrong) throw Error(output.string() + ": " + cause);
  };
  const bool is_mesh = format == obj || format == glb, has_path = !options.path_name.empty();
  refuse_if(is_mesh && options.has_events(),
            "a mesh cannot show floods or fires; use .tif or .png");
  refuse_if(options.height_map && format != height_map,
            "--heightmap writes a .png, a .r16 or a .raw; use one of those");
  refuse_if(options.pixels && format == picture,
            "a picture takes no --pixels; add --heightmap for a height map, or give --spacing");
  refuse_if(options.pixels && (is_mesh || format == road),
            "--pixels is for rasters and height fields; give --spacing");
  refuse_if(options.pixels && options.spacing,
            "--pixels and --spacing each set the size; keep one");
  refuse_if(!options.bands.empty() && format != geotiff, "only a GeoTIFF has --bands; use .tif");
  refuse_if(format != road && (has_path || options.width),
            "--path and --width are for OpenCRG; use .crg, or give --bounds");
  refuse_if(format == road && !has_path, "a road follows a path; give --path FILE");
  refuse_if(format == road && options.bounds,
            "a road ends where its path does; leave out --bounds");
}

ExportResult export_picture(const ExportJob& job) {
  const ExportArea area(job);
  const Box& box = area.box();
  const double spacing =
      job.options.spacing.value_or(std::max(box.width(), box.height()) / kUsualPngSide);
  area.check_pixels(spacing, kMaxPngPixels);
  const auto pixels = [&](double length) {
    return std::max(1, static_cast<int>(std::lround(length / spacing)));
  };
  const RasterGrid grid{{box.xmin + std::min(spacing, box.width()) / 2,
                         box.ymax - std::min(spacing, box.height()) / 2},
                        spacing,
                        pixels(box.width()),
                        pixels(box.height())};
  Image image = shaded_relief(job.terrain, grid);
  if (job.options.has_events()) {
    draw_hazards(image, job.terrain, grid);
  } else if (!job.terrain.description().endless()) {
    draw_zones(image, job.terrain, grid);
  }
  write_png(job.output, image);
  return {job.in_frame(box), spacing, grid.columns, grid.rows, spacing};
}

ExportResult export_mesh(const ExportJob& job, ExportFormat format) {
  const ExportArea area(job);
  const TerrainDescription& description = job.terrain.description();
  std::optional<int> level;
  if (job.options.spacing) level = area.asked_level(kMaxMeshCells);
  SurfaceMesh mesh = build_surface_mesh(job.terrain, area.box(), level, job.reporter);
  if (mesh.vertices.empty()) {
    job.refuse("no cell within the bounds has terrain; give other --bounds or a smaller --spacing");
  }
  const Vec3 origin = job.origin();
  for (SurfaceMesh::Vertex& vertex : mesh.vertices) {
    vertex.x -= origin.x, vertex.y -= origin.y, vertex.z -= origin.z;
  }
  ExportResult result{job.in_frame(area.box()), level ? description.lattice.spacing(*level) : 0};
  result.vertices = mesh.vertices.size();
  result.triangles = mesh.triangle_count();
  if (format == ExportFormat::obj) {
    result.companion = write_obj(job.output, mesh, description);
  } else {
    write_glb(job.output, std::move(mesh), description, job.crs());
  }
  if (job.options.local) job.warn_if_far_for_floats(result.bounds);
  return result;
}

ExportResult export_as(ExportFormat format, const ExportJob& job) {
  switch (format) {
    case ExportFormat::geotiff:
      return export_geotiff(job);
    case ExportFormat::picture:
      return export_picture(job);
    case ExportFormat::height_map:
      return export_height_map(job);
    case ExportFormat::mujoco:
      return export_mujoco_model(job);
    case ExportFormat::road:
      return export_road(job);
    default:
      return export_mesh(job, format);
  }
}

}  // namespace

ExportResult export_terrain(const std::filesystem::path& database,
                            const std::filesystem::path& output, const ExportOptions& options,
                            Reporter& reporter) {
  const ExportFormat format = export_format_of(output, options);
  std::error_code missing;
  if (std::filesystem::equivalent(database, output, missing)) {
    throw Error(output.string() + ": is the terrain itself; name another file to write");
  }
  check_export_options(format, output, options);
  const OpenTerrain terrain(database);
  if (options.local && terrain.description().frame_origin == std::array<double, 3>{}) {
    reporter.note(database.string() +
                  ": was compiled with no `origin`, so its local frame is its own coordinates");
  }
  const uf_hazards hazards = options.has_events() ? apply_events(terrain, options) : uf_hazards{};
  ExportResult result = export_as(format, {terrain, output, options, reporter});
  result.format = format;
  result.flooded_area = hazards.flooded_area, result.burned_area = hazards.burned_area;
  return result;
}

}  // namespace underfoot
