#include "compiler/readers/raster/datum_shift.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace underfoot {
namespace {

/// A geoid bends by well under a millimetre over this many metres.
constexpr double kNodeSpacing = 100;
constexpr double kMostNodesAlong = 257;

/// Metres from the file's datum to that of `target` at each node. Empty if PROJ cannot tell.
std::vector<double> shifts_at_nodes(const RasterFile& file, int side, const Crs& target) {
  // Without its geoid grid, PROJ would fall back on a "ballpark" shift of 0.
  OGRCoordinateTransformationOptionsH options = OCTNewCoordinateTransformationOptions();
  OCTCoordinateTransformationOptionsSetBallparkAllowed(options, FALSE);
  const gdal::Handle<OCTDestroyCoordinateTransformation> transform(OCTNewCoordinateTransformationEx(
      file.crs.handle_with_heights().get(), target.handle_with_heights().get(), options));
  OCTDestroyCoordinateTransformationOptions(options);
  if (!transform) return {};

  std::vector<double> x, y;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i) {
      const Point p =
          (*file.grid)({(file.columns - 1.0) * i / (side - 1), (file.rows - 1.0) * j / (side - 1)});
      x.push_back(p.x);
      y.push_back(p.y);
    }
  }
  std::vector<double> z(x.size());
  std::vector<int> done(x.size());
  OCTTransformEx(transform.get(), side * side, x.data(), y.data(), z.data(), done.data());
  const double unit = target.vertical_unit() != 0 ? target.vertical_unit() : 1;
  for (size_t i = 0; i < z.size(); ++i) {
    if (done[i] == 0 || !std::isfinite(z[i])) return {};
    z[i] *= target.has_depths() ? -unit : unit;
  }
  // A shift of exactly zero everywhere means that PROJ does not know how the two datums differ.
  if (std::all_of(z.begin(), z.end(), [](double v) { return std::abs(v) < 1e-6; })) return {};
  return z;
}

std::shared_ptr<const DatumShift> shift_of(const RasterFile& file, const Crs& target) {
  const double pixel = std::sqrt(std::abs(file.grid->determinant())) * file.crs.unit();
  const double nodes = std::max(file.columns, file.rows) * pixel / kNodeSpacing + 2;
  const int side = static_cast<int>(std::min(nodes, kMostNodesAlong));
  std::vector<double> metres = shifts_at_nodes(file, side, target);
  return metres.empty() ? nullptr : std::make_shared<DatumShift>(file, side, std::move(metres));
}

}  // namespace

DatumShift::DatumShift(const RasterFile& file, int side, std::vector<double> metres)
    : side_(side),
      nodes_per_pixel_{(side - 1.0) / std::max(1, file.columns - 1),
                       (side - 1.0) / std::max(1, file.rows - 1)},
      metres_(std::move(metres)) {}

double DatumShift::at(int column, int row) const {
  const double u = column * nodes_per_pixel_.x, v = row * nodes_per_pixel_.y;
  const int i = std::min(static_cast<int>(u), side_ - 2);
  const int j = std::min(static_cast<int>(v), side_ - 2);
  const double* near = &metres_[j * side_ + i];
  const double* far = near + side_;
  return std::lerp(std::lerp(near[0], near[1], u - i), std::lerp(far[0], far[1], u - i), v - j);
}

bool shift_datums(std::vector<RasterFile>& files, const SourceSpec& spec, Opening& opening) {
  const bool set_by_user = spec.z_offset != 0 || (spec.place && spec.place->z != 0);
  // The first file on each datum that was converted, and on each that was not.
  std::map<std::pair<std::string, bool>, const RasterFile*> examples;
  for (RasterFile& file : files) {
    const std::string& datum = file.crs.vertical_datum();
    if (datum.empty()) continue;
    if (opening.crs.vertical_datum().empty()) opening.crs.take_heights_of(file.crs);
    if (datum == opening.crs.vertical_datum() || set_by_user) continue;
    file.shift = shift_of(file, opening.crs);
    examples.try_emplace({datum, file.shift != nullptr}, &file);
  }
  for (const auto& [kind, file] : examples) {
    const std::string start =
        fmt::format("{}: its heights are above {}, and the database's above {}",
                    file->path.string(), kind.first, opening.crs.vertical_datum());
    if (file->shift) {
      opening.reporter.note(fmt::format("{}, so they are converted, by about {:+.2f} m", start,
                                        file->shift->at(file->columns / 2, file->rows / 2)));
    } else {
      opening.reporter.warn(fmt::format(
          "{}; PROJ has no grid here to convert them, so install it, or {}set z_offset to the "
          "difference",
          start, files.size() > 1 ? "give such tiles a source of their own and " : ""));
    }
  }
  return std::any_of(files.begin(), files.end(), [](const RasterFile& f) { return !!f.shift; });
}

}  // namespace underfoot
