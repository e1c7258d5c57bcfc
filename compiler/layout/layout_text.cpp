// Writes a layout as TOML.
#include <fmt/core.h>

#include <algorithm>

#include "compiler/layout/layout_file.hpp"
#include "compiler/layout/layout_keys.hpp"
#include "compiler/layout/toml_text.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

template <class Value>
std::string toml(const Value& value) {
  return toml_text(value);
}

std::string toml(int number) {
  return std::to_string(number);
}

template <class Items>
std::string toml_list(const Items& items) {
  std::string out;
  for (const auto& item : items) out += (out.empty() ? "" : ", ") + toml(item);
  return "[" + out + "]";
}

template <class Pairs>
std::string toml_table(const Pairs& pairs) {
  std::string out;
  for (const auto& [key, value] : pairs) {
    out += (out.empty() ? "" : ", ") + toml(key) + " = " + toml(value);
  }
  return "{ " + out + " }";
}

std::string toml_unit(double metres) {
  for (const LengthUnit& unit : length_units()) {
    if (unit.metres == metres) return toml(unit.name);
  }
  return toml(metres);
}

/// Absolute, and with links followed if the system can follow them: a name may be too long, or lie
/// in a folder that is closed to this user.
fs::path resolved(const fs::path& folder) {
  std::error_code failed;
  fs::path real = fs::weakly_canonical(fs::absolute(folder), failed);
  if (failed) return fs::absolute(folder).lexically_normal();
  return real;
}

class Writer {
 public:
  Writer(const fs::path& folder, bool always_relative)
      : folder_(resolved(folder.empty() ? "." : folder)), always_relative_(always_relative) {}

  std::string write(const Layout& layout) {
    const Layout usual;
    put("crs", layout.crs);
    put("spacing", layout.spacing);
    if (layout.origin != usual.origin) line("origin", toml_list(layout.origin));
    if (layout.surface != usual.surface) {
      line("surface", toml(kSurfaceNames[static_cast<size_t>(layout.surface)]));
    }
    put("tolerance", layout.tolerance);
    put("min_spacing", layout.min_spacing);
    if (layout.max_slope != usual.max_slope) line("max_slope", toml(layout.max_slope));
    if (layout.clearance != usual.clearance) line("clearance", toml(layout.clearance));
    for (const SourceSpec& source : layout.sources) write(source);
    for (const LandCoverSpec& cover : layout.landcover) write(cover);
    for (const MaterialSpec& material : layout.materials) write(material);
    for (const RiverSpec& river : layout.rivers) write(river);
    write_hazards(layout);
    for (const ZoneSpec& zone : layout.zones) write(zone);
    return std::move(text_);
  }

 private:
  void write(const SourceSpec& source) {
    heading("[[source]]");
    source.course ? write(*source.course) : put_path(source.path);
    if (const auto& box = source.bounds) {
      line("bounds", toml_list(std::array{box->xmin, box->ymin, box->xmax, box->ymax}));
    }
    put("crs", source.crs);
    put("band", source.band);
    put("nodata", source.nodata);
    if (source.size) line("size", toml_list(*source.size));
    if (source.z_range) line("z_range", toml_list(*source.z_range));
    if (source.z_limits) line("z_limits", toml_list(*source.z_limits));
    if (source.pixels) line("pixels", toml_list(*source.pixels));
    put("byte_order", source.byte_order);
    put("encoding", source.encoding);
    put("ground", source.ground);
    put("max_edge", source.max_edge);
    if (source.units) line("units", toml_unit(*source.units));
    if (source.z_units) line("z_units", toml_unit(*source.z_units));
    put("z_offset", source.z_offset);
    if (source.up) line("up", toml(std::string(1, *source.up)));
    if (const auto& at = source.place) {
      line("place", fmt::format("{{ x = {}, y = {}, {}yaw_deg = {} }}", toml(at->x), toml(at->y),
                                at->has_z ? "z = " + toml(at->z) + ", " : "", toml(at->yaw_deg)));
    }
    if (source.combine) line("combine", toml(kCombineNames[static_cast<size_t>(*source.combine)]));
    put("side_slope", source.side_slope);
    put("max_fill", source.max_fill);
    put("smoothing", source.smoothing);
    if (!source.include.empty()) line("include", toml_list(source.include));
    if (!source.exclude.empty()) line("exclude", toml_list(source.exclude));
    put("material", source.material);
    if (!source.materials.empty()) line("materials", toml_table(source.materials));
    if (!source.lower_paint) line("lower_paint", "false");
    put("max_slope", source.max_slope);
    put("clearance", source.clearance);
    put("spacing", source.spacing);
  }

  void write(const CourseSpec& course) {
    line("course", toml(course.kind));
    if (course.road_class) line("class", toml(std::string(1, *course.road_class)));
    put("seed", course.seed);
    for (const auto& [key, value] : course.dimensions) line(key, toml(value));
  }

  void write(const LandCoverSpec& cover) {
    heading("[[landcover]]");
    put_path(cover.path);
    put("crs", cover.crs);
    put("band", cover.band);
    put("layer", cover.layer);
    put("field", cover.field);
    put("material", cover.material);
    put("legend", cover.legend);
    if (!cover.legend && !cover.classes.empty()) line("legend", toml_table(cover.classes));
  }

  void write(const MaterialSpec& material) {
    heading("[[material]]");
    line("name", toml(material.name));
    put("like", material.like);
    for (const auto& [key, value] : material.values) line(key, toml(value));
  }

  void write_hazards(const Layout& layout) {
    if (layout.hazards && layout.drainage && !layout.hazard_spacing && !layout.catchment_km2)
      return;
    heading("[hazards]");
    if (!layout.hazards) line("enabled", "false");
    put("spacing", layout.hazard_spacing);
    if (!layout.drainage) line("drainage", "false");
    put("catchment_km2", layout.catchment_km2);
  }

  void write(const RiverSpec& river) {
    heading("[[river]]");
    put_path(river.path);
    put("layer", river.layer);
    put("crs", river.crs);
  }

  void write(const ZoneSpec& zone) {
    heading("[[zone]]");
    if (!zone.name.empty()) line("name", toml(zone.name));
    const Box& box = zone.bounds;
    line("bounds", toml_list(std::array{box.xmin, box.ymin, box.xmax, box.ymax}));
    line("spacing", toml(zone.spacing));
  }

  void heading(const char* name) {
    text_ += fmt::format("{}{}\n", text_.empty() ? "" : "\n", name);
  }
  void line(const std::string& key, const std::string& value) {
    text_ += key + " = " + value + "\n";
  }
  template <class Value>
  void put(const std::string& key, const std::optional<Value>& value) {
    if (value) line(key, toml(*value));
  }

  /// Relative, unless the two share nothing but the root. A link keeps its own name.
  void put_path(const fs::path& path) {
    const fs::path whole = resolved(fs::absolute(path).parent_path()) / path.filename();
    const bool related = folder_.has_relative_path() && whole.has_relative_path() &&
                         *whole.relative_path().begin() == *folder_.relative_path().begin();
    line("path",
         toml((related || always_relative_ ? whole.lexically_relative(folder_) : whole).string()));
  }

  fs::path folder_;
  bool always_relative_;
  std::string text_;
};

}  // namespace

std::string layout_text(const Layout& layout, const fs::path& folder, bool always_relative) {
  return Writer(folder, always_relative).write(layout);
}

}  // namespace underfoot
