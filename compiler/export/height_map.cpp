// A 16-bit height map for a game engine, and the figures that place it.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "compiler/export/export_area.hpp"
#include "compiler/export/file_pair.hpp"
#include "compiler/export/formats.hpp"
#include "compiler/export/top_heights.hpp"
#include "compiler/readback/raster_files.hpp"

namespace underfoot {
namespace {

using Figures = nlohmann::ordered_json;

constexpr double kWhite = 65535;
constexpr const char* kGenerator = "Underfoot";

/// A pixel stands for the height `black + step * value`, in the export's frame.
struct HeightScale {
  double black, step;
};

/// The highest post is always white, because Gazebo scales a map by its brightest pixel. If there
/// are voids, they alone are black.
HeightScale scale_of(const TopHeights& posts, double frame_z) {
  constexpr double kFlat = 1e-3, kRangeIfFlat = 1;
  const double range = posts.high - posts.low < kFlat ? kRangeIfFlat : posts.high - posts.low;
  const double step = range / (posts.voids > 0 ? kWhite - 1 : kWhite);
  return {posts.datum + posts.high - frame_z - kWhite * step, step};
}

std::vector<uint16_t> grey_pixels(const TopHeights& posts, double step) {
  std::vector<uint16_t> pixels(posts.heights.size());
  std::ranges::transform(posts.heights, pixels.begin(), [&](double height) {
    return static_cast<uint16_t>(
        std::isnan(height) ? 0 : std::lround(kWhite - (posts.high - height) / step));
  });
  return pixels;
}

/// Unreal counts centimetres, with x east and y south. At a z scale of 1, a step is 1/128 cm, and
/// the value 32768 is at the actor's own height.
Figures unreal_figures(const RasterGrid& grid, const Box& box, HeightScale scale) {
  return {
      {"location", {100 * box.xmin, 0 - 100 * box.ymax, 100 * (scale.black + 32768 * scale.step)}},
      {"scale", {100 * grid.spacing, 100 * grid.row_spacing(), 100 * 128 * scale.step}}};
}

/// Unity has y up and z north. It takes a file's first row for the south, and divides by 65536.
Figures unity_figures(const RasterGrid& grid, const Box& box, HeightScale scale) {
  return {{"depth", "Bit 16"},
          {"resolution", grid.columns},
          {"byte_order", "Windows"},
          {"flip_vertically", true},
          {"terrain_size", {box.width(), 65536 * scale.step, box.height()}},
          {"position", {box.xmin, scale.black, box.ymin}}};
}

Figures gazebo_figures(const Box& box, HeightScale scale) {
  return {{"size", {box.width(), box.height(), kWhite * scale.step}},
          {"pos", {(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2, scale.black}}};
}

Figures figures_of(const ExportJob& job, const TopHeights& posts, HeightScale scale) {
  const RasterGrid& grid = posts.grid;
  const Box box = job.in_frame(grid.bounds());
  const Vec3 origin = job.origin();
  // Unity would crop a map of another size, or pad it, without a word.
  const bool is_power =
      grid.columns == grid.rows && std::has_single_bit(static_cast<unsigned>(grid.columns - 1));
  const bool suits_unity = is_power && grid.columns >= 33 && grid.columns <= 4097;
  const auto needs = [](const char* size) { return Figures{{"needs", size}}; };
  return {
      {"generator", kGenerator},
      {"file", job.output.filename().string()},
      // Unreal reads these three itself, and spells the last one so.
      {"width", grid.columns},
      {"height", grid.rows},
      {"bbp", 16},
      {"first_pixel", "north-west"},
      {"frame", job.options.local ? "local" : "terrain"},
      {"origin", {origin.x, origin.y, origin.z}},
      {"crs", job.crs().empty() ? Figures() : Figures(job.crs())},
      {"bounds", {box.xmin, box.ymin, box.xmax, box.ymax}},
      {"size", {box.width(), box.height()}},
      {"spacing", {grid.spacing, grid.row_spacing()}},
      {"z_range", {scale.black, scale.black + kWhite * scale.step}},
      {"z_step", scale.step},
      {"nodata", posts.voids > 0 ? Figures(0) : Figures()},
      {"unreal", unreal_figures(grid, box, scale)},
      {"unity", suits_unity ? unity_figures(grid, box, scale)
                            : needs("--pixels N,N with N = 2^n + 1, from 33 to 4097")},
      {"gazebo", is_power ? gazebo_figures(box, scale) : needs("--pixels N,N with N = 2^n + 1")}};
}

/// What an earlier export wrote to `path`, or null. Throws Error if that is someone else's file.
Figures earlier_figures(const std::filesystem::path& path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown) || std::filesystem::is_empty(path, unknown))
    return {};
  std::string text(1 << 16, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  Figures old = Figures::parse(text, nullptr, false);
  if (!old.is_object() || old["generator"] != kGenerator || !old["file"].is_string()) {
    throw Error(path.string() +
                ": was not made by `export`, and would be lost; move it, or name another output");
  }
  return old;
}

/// site.png and site.r16 share site.json.
void warn_if_shared(const ExportJob& job, const std::filesystem::path& path, Figures old,
                    const Figures& now) {
  if (old.is_null() || old["file"] == now["file"]) return;
  const std::filesystem::path other = path.parent_path() / old["file"].get<std::string>();
  old["file"] = now["file"];
  if (std::error_code unknown; old == now || !std::filesystem::exists(other, unknown)) return;
  job.reporter.warn(fmt::format("{}: no longer describes {}; export that again, under another name",
                                path.string(), other.string()));
}

}  // namespace

ExportResult export_height_map(const ExportJob& job) {
  const auto figures_path = std::filesystem::path(job.output).replace_extension(".json");
  ReplacingFile file(job.output), figures_file(figures_path);
  const Figures old = earlier_figures(figures_path);

  const TopHeights posts(job, ExportArea(job).grid(kUsualPixels, kMaxTopHeights));
  const RasterGrid& grid = posts.grid;
  const HeightScale scale = scale_of(posts, job.origin().z);
  const std::vector<uint16_t> pixels = grey_pixels(posts, scale.step);
  if (format_of(job.output) == ".png") {
    write_grey_png(file, job.output, grid.columns, grid.rows, pixels);
  } else {
    static_assert(std::endian::native == std::endian::little);
    file.append(pixels.data(), std::span(pixels).size_bytes());
  }
  const Figures figures = figures_of(job, posts, scale);
  figures_file.append(figures.dump(2, ' ', false, Figures::error_handler_t::replace) + "\n");
  commit_pair(file, figures_file);

  ExportResult result{job.in_frame(grid.bounds()), grid.spacing, grid.columns, grid.rows,
                      grid.row_spacing()};
  result.companion = figures_path;
  warn_if_shared(job, figures_path, old, figures);
  job.warn_if_far_for_floats(result.bounds);
  if (posts.voids > 0) {
    job.reporter.warn(
        fmt::format("{}: {} of its {} pixels have no terrain; they are 0, which an engine draws as "
                    "the lowest ground",
                    job.output.string(), posts.voids, pixels.size()));
  }
  return result;
}

}  // namespace underfoot
