#include "compiler/readers/opendrive/lane_materials.hpp"

#include <fmt/format.h>
#include <underfoot/underfoot.h>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/materials.hpp"

namespace underfoot::opendrive {
namespace {

constexpr double kMostFriction = 5;

int hundredths_of(double friction) {
  return static_cast<int>(std::lround(std::clamp(friction, 0.0, kMostFriction) * 100));
}

}  // namespace

uint16_t FrictionTable::find(uint16_t base, double friction) const {
  const auto found = ids_.find({base, hundredths_of(friction)});
  return found == ids_.end() ? base : found->second;
}

LaneMaterials::LaneMaterials(const SourceSpec& spec, std::vector<Material>& table)
    : spec_(spec),
      where_(spec.where.empty() ? spec.path.string() : spec.where),
      table_(table),
      names_(table),
      paving_(find_material(table, spec.material.value_or("asphalt"), where_)) {
  for (const auto& [pattern, name] : spec.materials)
    of_pattern_.push_back(find_material(table, name, where_));
}

std::optional<uint16_t> LaneMaterials::chosen_for(std::initializer_list<std::string> names) {
  for (size_t k = 0; k < of_pattern_.size(); ++k) {
    const std::string& pattern = spec_.materials[k].first;
    const auto fits = [&](const std::string& name) {
      return !name.empty() && (name == pattern || os::matches(pattern, name, os::Match::any_case));
    };
    if (std::ranges::none_of(names, fits)) continue;
    used_patterns_.insert(k);
    return of_pattern_[k];
  }
  return std::nullopt;
}

uint16_t LaneMaterials::named(const std::string& surface, uint16_t otherwise) {
  if (surface.empty()) return otherwise;
  const auto [entry, is_new] = by_surface_.emplace(surface, kNoMaterial);
  if (is_new) entry->second = names_.material_of(surface);
  return entry->second == kNoMaterial ? otherwise : entry->second;
}

uint16_t LaneMaterials::of_lane(const Lane& lane, double s, const Road& road, Doubts& doubts) {
  const Lane::Material* own = holding(lane.materials, s);
  const std::string surface = own != nullptr ? own->surface : "", type = lower_case(lane.type);
  if (const auto chosen = chosen_for({surface, lane.type})) return *chosen;
  const bool is_concrete =
      type == "sidewalk" || type == "walking" || type == "curb" || type == "median";
  const uint16_t base = named(surface, is_concrete      ? uint16_t{UF_MATERIAL_CONCRETE}
                                       : type == "rail" ? uint16_t{UF_MATERIAL_GRAVEL}
                                                        : paving_);
  if (own == nullptr || !own->friction) return base;
  if (*own->friction > 0 && *own->friction <= kMostFriction)
    return with_friction(base, *own->friction);
  doubts.add(road.where, "a lane's friction is 0, negative or over 5, so its material's is used");
  return base;
}

uint16_t LaneMaterials::of_island(const std::string& fill) {
  const std::optional<uint16_t> chosen = chosen_for({fill, "trafficIsland"});
  return chosen ? *chosen : named(fill, UF_MATERIAL_CONCRETE);
}

uint16_t LaneMaterials::with_friction(uint16_t base, double friction) {
  if (const auto added = base_of_.find(base); added != base_of_.end()) base = added->second;
  friction = std::round(friction * 1000) / 1000;
  Material material = table_[base];
  const auto wanted = static_cast<float>(friction);
  if (material.friction == wanted) return base;
  material.name = fmt::format("{}_{:g}", material.name.substr(0, 56), friction);
  material.friction_wet *= material.friction > 0 ? wanted / material.friction : 0;
  material.friction = wanted;
  size_t id = std::ranges::find(table_, material.name, &Material::name) - table_.begin();
  if (id == table_.size()) {
    id = std::max<size_t>(id, UF_MATERIAL_FIRST_CUSTOM);
    if (id >= kMaxMaterials) {
      throw Error(Fault::limit,
                  fmt::format("{}: each of its frictions needs a material, and the limit is {}; "
                              "round them, or name its lanes' materials with `materials`",
                              spec_.path.string(), kMaxMaterials - UF_MATERIAL_FIRST_CUSTOM));
    }
    table_.resize(id);
    table_.push_back(std::move(material));
  }
  base_of_.emplace(id, base);
  return static_cast<uint16_t>(id);
}

void LaneMaterials::add_frictions(uint16_t base, Interval frictions, FrictionTable& to) {
  for (int k = hundredths_of(frictions.low); k <= hundredths_of(frictions.high); ++k) {
    if (!to.ids_.contains({base, k})) to.ids_[{base, k}] = with_friction(base, k / 100.0);
  }
}

void LaneMaterials::report(Reporter& reporter) const {
  constexpr size_t kMostShown = 12;
  const std::string file = spec_.path.string();
  std::vector<std::string> matches;
  for (const auto& [surface, id] : by_surface_) {
    if (matches.size() == kMostShown) break;
    matches.push_back(
        fmt::format("{} is {}", excerpt(surface), id == kNoMaterial ? "unknown" : table_[id].name));
  }
  if (!matches.empty()) {
    reporter.note(fmt::format("{}: of its surfaces, {}; `materials` maps them", file,
                              fmt::join(matches, ", ")));
  }
  for (size_t k = 0; k < of_pattern_.size(); ++k) {
    if (used_patterns_.contains(k)) continue;
    reporter.warn(fmt::format("{}: materials pattern {} matches no lane's type or surface", file,
                              excerpt(spec_.materials[k].first)));
  }
}

}  // namespace underfoot::opendrive
