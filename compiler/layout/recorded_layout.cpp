#include "compiler/layout/recorded_layout.hpp"

#include <algorithm>

namespace underfoot {
namespace {

bool has_flag(const InputFlags& flags, const std::string& name) {
  return std::ranges::count(flags, name, &InputFlags::value_type::first) > 0;
}

}  // namespace

std::string recorded_layout_text(const Layout& layout) {
  Layout recorded;
  recorded.surface = layout.surface;
  recorded.tolerance = layout.tolerance;
  recorded.max_slope = layout.max_slope;
  recorded.clearance = layout.clearance;
  recorded.spacing = layout.spacing;
  if (layout.sources.size() != 1 || layout.sources.front().course) return layout_text(recorded, {});
  recorded.sources = layout.sources;
  recorded.landcover = layout.landcover;
  recorded.materials = layout.materials;
  return layout_text(recorded, layout.sources.front().path.parent_path(), true);
}

Layout with_recorded_keys(Layout layout, const InputFlags& flags, std::string_view recorded) {
  const Layout record = parse_layout(recorded, layout.file);
  layout.surface = record.surface;
  if (!layout.tolerance) layout.tolerance = record.tolerance;
  if (!has_flag(flags, "max_slope")) layout.max_slope = record.max_slope;
  if (!has_flag(flags, "clearance")) layout.clearance = record.clearance;
  if (!has_flag(flags, "spacing")) layout.spacing = record.spacing;
  return layout;
}

Layout read_input_as_recorded(const std::filesystem::path& path, const InputFlags& flags,
                              std::string_view recorded) {
  Layout layout = with_recorded_keys(read_input(path, flags), flags, recorded);
  const Layout record = parse_layout(recorded, path);

  // Flags for the source stand for all of its keys, so that a user can leave a recorded one out.
  const auto describes_source = [&](const InputKey& key) {
    return !key.for_layouts && has_flag(flags, key.name);
  };
  const bool is_one_source = layout.sources.size() == 1 && layout.sources.front().path == path;
  if (!is_one_source || record.sources.empty() ||
      std::ranges::any_of(input_keys(), describes_source))
    return layout;
  layout.sources = record.sources;
  layout.sources.front().path = path;
  layout.landcover = record.landcover;
  layout.materials = record.materials;
  return layout;
}

}  // namespace underfoot
