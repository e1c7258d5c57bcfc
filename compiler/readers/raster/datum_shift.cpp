#include "compiler/readers/raster/datum_shift.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text/strings.hpp"

namespace underfoot {
namespace {

/// A geoid bends by well under a millimetre over this many metres.
constexpr double kNodeSpacing = 100;
constexpr double kMostNodesAlong = 257;

/// Formats spell a datum's name with blanks or with underscores, and in either case.
bool on_one_datum(const Crs& a, const Crs& b) {
  const auto plain = [](const Crs& crs) {
    std::string name = lower_case(crs.vertical_datum());
    std::ranges::replace(name, '_', ' ');
    return name;
  };
  return plain(a) == plain(b);
}

bool above_like_ellipsoids(const Crs& a, const Crs& b) {
  const auto radius = [](const Crs& crs) {
    return OSRGetSemiMinor(crs.handle_with_heights().get(), nullptr);
  };
  return a.has_ellipsoidal_heights() && b.has_ellipsoidal_heights() &&
         std::abs(radius(a) - radius(b)) < 1e-3;
}

/// Metres from the file's datum to that of `target` at each node. Empty if PROJ cannot tell.
std::vector<double> shifts_at_nodes(const RasterFile& file, int side, const Crs& target) {
  const Operation transform =
      known_operation(file.crs.handle_with_heights().get(), target.handle_with_heights().get());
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
  // A shift of exactly zero everywhere means that PROJ has left the heights out, unless the datums
  // can agree, as WGS 84 and ETRS89 do.
  const bool zero = std::ranges::all_of(z, [](double v) { return std::abs(v) < 1e-6; });
  if (zero && !above_like_ellipsoids(file.crs, target)) return {};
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
  Crs& database = opening.crs;
  std::set<std::string> converted;
  for (RasterFile& file : files) {
    const std::string& datum = file.crs.vertical_datum();
    if (datum.empty()) continue;
    if (database.vertical_datum().empty()) database.take_heights_of(file.crs, true);
    if (spec.has_own_level()) continue;
    if (!on_one_datum(file.crs, database)) {
      file.shift = shift_of(file, database);
      const std::string start =
          fmt::format("{}: its heights are above {}, and the database's above {}",
                      file.path.string(), datum, database.vertical_datum());
      if (!file.shift && !database.has_provisional_heights()) {
        throw Error(fmt::format(
            "{}; PROJ knows no shift between them here, or lacks the grid for it, so install that "
            "with projsync, or {}set z_offset (--z-offset) to the difference, which may be 0",
            start, files.size() > 1 ? "give such tiles a source of their own and " : ""));
      }
      // The user has set the level of every source so far, so this one may keep its own.
      if (!file.shift) database.take_heights_of(file.crs, false);
      if (file.shift && converted.insert(datum).second) {
        opening.reporter.note(fmt::format("{}, so they are converted, by about {:+.2f} m", start,
                                          file.shift->at(file.columns / 2, file.rows / 2)));
      }
    }
    database.settle_heights();
  }
  return !converted.empty();
}

}  // namespace underfoot
