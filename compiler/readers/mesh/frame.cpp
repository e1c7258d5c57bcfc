#include "compiler/readers/mesh/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "compiler/geo/hull.hpp"

namespace underfoot::mesh {
namespace {

using PerAxis = std::array<double, 3>;

/// From here on, neighbouring floats are about a millimetre apart.
constexpr double kCoarseFloats = 8192;

/// The axis whose value is at least `lead` times that of the others.
std::optional<char> leading_axis(const PerAxis& values, double lead) {
  for (int axis = 0; axis < 3; ++axis) {
    const double others = std::max(values[(axis + 1) % 3], values[(axis + 2) % 3]);
    if (values[axis] > lead * others) return "xyz"[axis];
  }
  return std::nullopt;
}

/// Ground mostly faces along the up axis, and is thinnest along it.
struct Shape {
  PerAxis facing, thinness;
};

Shape shape_of(const Model& model, const std::vector<Triangle>& triangles) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  PerAxis area{}, low{kFar, kFar, kFar}, high{-kFar, -kFar, -kFar};
  for (const Triangle& triangle : triangles) {
    const auto corner = [&](int i) { return model.vertices[triangle.corners[i]]; };
    const Vec3 n = cross(corner(1) - corner(0), corner(2) - corner(0));
    area = {area[0] + std::abs(n.x), area[1] + std::abs(n.y), area[2] + std::abs(n.z)};
    for (const Vec3& v : {corner(0), corner(1), corner(2)}) {
      low = {std::min(low[0], v.x), std::min(low[1], v.y), std::min(low[2], v.z)};
      high = {std::max(high[0], v.x), std::max(high[1], v.y), std::max(high[2], v.z)};
    }
  }
  PerAxis thinness{};
  for (int axis = 0; axis < 3; ++axis) thinness[axis] = 1 / (high[axis] - low[axis]);
  return {area, thinness};
}

/// One sign is enough, unless the other contradicts it. Exporters put y or z up, so a mesh that
/// faces x is likelier a wall.
std::optional<char> infer_up(const Shape& shape) {
  const auto& [area, thinness] = shape;
  const std::optional<char> faces = leading_axis(area, 1.2), thin = leading_axis(thinness, 2);
  // A long, narrow ramp is thinnest across, but leaves no doubt of where it faces.
  const bool contradicted = faces && thin && faces != thin && !leading_axis(area, 3);
  const std::optional<char> up = faces ? faces : thin;
  return contradicted || up == 'x' ? std::nullopt : up;
}

/// Many programs write z up into a format that says y. A lone wall has the same shape as such a
/// terrain, so only the user can tell which it is.
void check_stated_up(char stated, const Shape& shape, const SourceSpec& spec) {
  const std::optional<char> thin = leading_axis(shape.thinness, 2);
  if (!thin || thin == stated || thin == 'x' || leading_axis(shape.facing, 1.2) != thin) return;
  throw Error(fmt::format(
      "{0}: the file says that {1} is up, but it has the shape of ground with {2} up; set up to "
      "\"{2}\" if it is, or to \"{1}\" if the file is right, as for a wall or a road beside a "
      "cliff",
      spec.path.string(), stated, *thin));
}

char choose_up(const Model& model, const std::vector<Triangle>& triangles, const SourceSpec& spec,
               Reporter& reporter) {
  if (spec.up) return *spec.up;
  const Shape shape = shape_of(model, triangles);
  if (model.up) {
    check_stated_up(*model.up, shape, spec);
    return *model.up;
  }
  const std::optional<char> up = infer_up(shape);
  if (!up) {
    throw Error(
        fmt::format("{}: the file does not say which axis is up, and its shape does not "
                    "show it; set up to \"z\" or \"y\"",
                    spec.path.string()));
  }
  reporter.note(fmt::format("{}: taking {} as up, from its shape; set up if that is wrong",
                            spec.path.string(), *up));
  return *up;
}

/// A model in inches or millimetres that is taken as metres is vast.
void check_assumed_unit(const Model& model, const std::vector<Triangle>& triangles,
                        const SourceSpec& spec, Reporter& reporter) {
  constexpr double kDoubtfulWidth = 3000, kMostWidth = 10'000, kMostHeight = 3000;
  Box box = kNoBox;
  Interval heights;
  for (const Triangle& triangle : triangles) {
    for (const uint32_t corner : triangle.corners) {
      const Vec3& v = model.vertices[corner];
      box = box.joined({v.x, v.y, v.x, v.y});
      heights.widen(v.z);
    }
  }
  const double width = std::max(box.width(), box.height()), height = heights.high - heights.low;
  const std::string size =
      fmt::format("{}: states no unit, and in metres spans {:g} x {:g} m and {:g} m of height",
                  spec.path.string(), box.width(), box.height(), height);
  const std::string doubt =
      size +
      R"(; set units (--units) to "inch", "cm", "mm" or "ft" if that is wrong, or to "m" to confirm it)";
  if (width > kMostWidth || (height > kMostHeight && !spec.z_units)) throw Error(doubt);
  width > kDoubtfulWidth ? reporter.warn(doubt) : reporter.note(size);
}

}  // namespace

void to_metres_z_up(Model& model, const std::vector<Triangle>& triangles, const SourceSpec& spec,
                    Reporter& reporter) {
  const char up = choose_up(model, triangles, spec, reporter);
  const double units = spec.units.value_or(model.units.value_or(1));
  const double z_units = spec.z_units.value_or(units);
  if (!(units > 0 && z_units > 0)) {
    throw Error(fmt::format("{}: its unit of {} m is not positive; set units", spec.path.string(),
                            std::min(units, z_units)));
  }
  const double sign = !spec.up && model.up_is_negative ? -1 : 1;
  for (Vec3& v : model.vertices) {
    const Vec3 w = up == 'y' ? Vec3{v.x, -v.z, v.y} : up == 'x' ? Vec3{-v.y, -v.z, v.x} : v;
    v = {w.x * units, w.y * units * sign, w.z * z_units * sign};
  }
  if (!spec.units && !model.units) check_assumed_unit(model, triangles, spec, reporter);
  if (const double largest = model.largest_float * units; largest >= kCoarseFloats) {
    const double grain = std::ldexp(units, std::ilogb(model.largest_float) - 23);
    reporter.warn(
        fmt::format("{}: coordinates of up to {:.0f} m have passed through 32-bit "
                    "floats, which are {:.2g} m apart there; model near the origin and "
                    "use place, or export OBJ",
                    spec.path.string(), largest, grain));
  }
}

}  // namespace underfoot::mesh
