// A MuJoCo model whose one geom is a height field.
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <bit>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "compiler/export/cell_errors.hpp"
#include "compiler/export/export_area.hpp"
#include "compiler/export/file_pair.hpp"
#include "compiler/export/formats.hpp"
#include "compiler/export/road_levels.hpp"
#include "compiler/export/top_heights.hpp"

namespace underfoot {
namespace {

constexpr double kFieldTolerance = 0.01;
/// The default spacing is halved no further than these allow. MuJoCo tests a body against every
/// triangle under it, and its viewer draws them all.
constexpr double kUsualFieldPosts = 4097.0 * 4097, kFinestFieldSpacing = 0.05;
/// A field has no holes, so a void is a pit, this far below the lowest ground.
constexpr double kVoidDepth = 1;
/// The solid under the field's lowest point.
constexpr double kBaseThickness = 1;

/// How far a cell's two triangles are from `truth`, with the worse of the two diagonals.
double triangles_error(const std::array<double, 4>& z, Point probe, double truth) {
  const auto [u, v] = probe;
  const double twist = z[0] - z[1] - z[2] + z[3], error = between_corners(z, probe) - truth;
  return std::max(std::abs(error + twist * (std::min(u, v) - u * v)),
                  std::abs(error + twist * (std::max(0.0, u + v - 1) - u * v)));
}

CellErrors field_errors(const ExportJob& job, const TopHeights& posts) {
  const RasterGrid& grid = posts.grid;
  std::vector<CellErrors> strips(grid.rows / kStripRows + 1, {kFieldTolerance});
  tbb::parallel_for(0, grid.rows - 1, kStripRows, [&](int first) {
    LevelFollower ground(job.terrain);
    CellErrors errors{kFieldTolerance};
    for (int i = 0; i + 1 < grid.columns; ++i) {
      for (int row = first; row < std::min(first + kStripRows, grid.rows - 1); ++row) {
        const float* north = &posts.heights[grid.index(i, row)];
        const float* south = north + grid.columns;
        errors.add_cell(i, row, [&](Point probe) {
          const Point p =
              grid.centre(i, row) + Point{probe.x * grid.spacing, -probe.y * grid.row_spacing()};
          const double truth = ground.height_at(p, INFINITY) - posts.datum;
          return std::pair(triangles_error({north[0], north[1], south[0], south[1]}, probe, truth),
                           p);
        });
      }
    }
    strips[first / kStripRows] = errors;
  });
  CellErrors all{kFieldTolerance};
  for (const CellErrors& strip : strips) all.add(strip);
  return all;
}

/// A geom has one friction, so it is the mean of a sample.
double mean_friction(const OpenTerrain& terrain, const RasterGrid& grid) {
  const int stride = std::max(1, std::min(grid.columns, grid.rows) / 128);
  const RasterGrid sample{grid.north_west, grid.spacing * stride, (grid.columns - 1) / stride + 1,
                          (grid.rows - 1) / stride + 1, grid.aspect};
  std::vector<float> heights(sample.pixels()), frictions(sample.pixels());
  terrain.read_top(sample, heights, {.frictions = frictions});
  double sum = 0, count = 0;
  for (size_t k = 0; k < heights.size(); ++k) {
    if (!std::isnan(heights[k])) sum += frictions[k], ++count;
  }
  return count > 0 ? sum / count : 1;
}

/// MuJoCo's own format: the rows and the columns, then floats from 0 to 1, from the south-west.
void write_field(ReplacingFile& file, const TopHeights& posts, double floor, double rise) {
  static_assert(std::endian::native == std::endian::little);
  const RasterGrid& grid = posts.grid;
  const std::array<int32_t, 2> size{grid.rows, grid.columns};
  file.append(size.data(), sizeof size);
  std::vector<float> shares(grid.columns);
  for (int row = grid.rows - 1; row >= 0; --row) {
    for (int column = 0; column < grid.columns; ++column) {
      const double height = posts.heights[grid.index(column, row)];
      shares[column] = std::isnan(height) ? 0 : static_cast<float>((height - floor) / rise);
    }
    file.append(shares.data(), std::span(shares).size_bytes());
  }
}

std::string model_text(const std::filesystem::path& field_path, const Box& box, double floor,
                       double rise, double friction) {
  const auto add = [](pugi::xml_node parent, const char* name,
                      std::initializer_list<std::pair<const char*, std::string>> attributes) {
    pugi::xml_node node = parent.append_child(name);
    for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
    return node;
  };
  pugi::xml_document document;
  const pugi::xml_node model = add(document, "mujoco", {{"model", field_path.stem().string()}});
  add(add(model, "asset", {}), "hfield",
      {{"name", "terrain"},
       {"file", field_path.filename().string()},
       {"size",
        fmt::format("{} {} {} {}", box.width() / 2, box.height() / 2, rise, kBaseThickness)}});
  const pugi::xml_node world = add(model, "worldbody", {});
  add(world, "light", {{"directional", "true"}, {"dir", "1 -1 -2"}, {"castshadow", "false"}});
  add(world, "geom",
      {{"name", "terrain"},
       {"type", "hfield"},
       {"hfield", "terrain"},
       {"pos",
        fmt::format("{} {} {}", (box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2, floor)},
       {"friction", fmt::format("{:.3g}", friction)},
       {"rgba", "0.6 0.55 0.45 1"}});
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

}  // namespace

ExportResult export_mujoco_model(const ExportJob& job) {
  const auto field_path = std::filesystem::path(job.output).replace_extension(".hfield");
  ReplacingFile file(job.output), field(field_path);

  const ExportArea area(job);
  TopHeights posts(job, area.grid(kUsualFieldPosts, kMaxTopHeights));
  CellErrors errors = field_errors(job, posts);
  // Half of the tolerance is left for the contact, which is soft.
  while (!job.options.spacing && !job.options.pixels && errors.most > kFieldTolerance / 2) {
    const RasterGrid finer = area.posts(posts.grid.spacing / 2);
    if (finer.spacing < kFinestFieldSpacing ||
        static_cast<double>(finer.pixels()) > kUsualFieldPosts)
      break;
    posts = TopHeights(job, finer);
    errors = field_errors(job, posts);
  }

  const RasterGrid& grid = posts.grid;
  const Box box = job.in_frame(grid.bounds());
  const double floor = posts.low - (posts.voids > 0 ? kVoidDepth : 0);
  // MuJoCo stretches any field from its lowest value to its highest, and refuses a rise of 0.
  const double rise = posts.high > floor ? posts.high - floor : 1;
  write_field(field, posts, floor, rise);
  file.append(model_text(field_path, box, posts.datum + floor - job.origin().z, rise,
                         mean_friction(job.terrain, grid)));
  commit_pair(file, field);

  job.warn_if_far_for_floats(box);
  if (posts.voids > 0) {
    job.reporter.warn(fmt::format(
        "{}: {} of its {} posts have no terrain; they lie {:g} m below the lowest ground",
        job.output.string(), posts.voids, grid.pixels(), kVoidDepth));
  }
  if (errors.over > 0) {
    job.reporter.warn(
        fmt::format("{}: {}; a smaller --spacing, within smaller --bounds, mends all but steps",
                    job.output.string(), errors.text()));
  }
  ExportResult result{box, grid.spacing, grid.columns, grid.rows, grid.row_spacing()};
  result.companion = field_path;
  result.error = errors.most;
  return result;
}

}  // namespace underfoot
