#include "compiler/readers/mesh/part_names.hpp"

#include <fmt/format.h>
#include <underfoot/underfoot.h>

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/material_names.hpp"
#include "compiler/readers/materials.hpp"

namespace underfoot::mesh {
namespace {

/// A name, and what it calls for.
struct DecidingName {
  std::string_view name;
  NameMatch match;
};

/// Remembers each name, because instances repeat a few of them many times. The parts must outlive
/// it.
class PartNames {
 public:
  explicit PartNames(const std::vector<Material>& materials) : words_(materials) {}

  std::optional<DecidingName> deciding_name(const Part& part) {
    std::optional<DecidingName> found = look_up(part.material);
    // A texture's folders say where the project lies, and nothing about the surface.
    const auto texture =
        look_up(std::string_view(part.texture).substr(part.texture.find_last_of("/\\") + 1));
    // A road with a texture of gravel is gravel.
    const bool has_only_a_use =
        found && found->match.material != kNoMaterial && !found->match.is_substance;
    if (!found || (has_only_a_use && texture && texture->match.is_substance &&
                   texture->match.material != kNoMaterial))
      found = texture;
    for (size_t k = part.names.size(); !found && k-- > 0;) found = look_up(part.names[k]);
    return found;
  }

  bool has_name_of_paint(const Part& part) {
    const auto is_paint = [&](const std::string& name) {
      const std::optional<DecidingName> found = look_up(name);
      return found && found->match.is_paint;
    };
    return is_paint(part.material) || std::ranges::any_of(part.names, is_paint);
  }

 private:
  std::optional<DecidingName> look_up(std::string_view name) {
    const auto [known, is_new] = known_.try_emplace(name);
    if (is_new) known->second = words_.match(name);
    const std::optional<NameMatch> match = known->second;
    if (!match) return std::nullopt;
    return DecidingName{name, *match};
  }

  MaterialNames words_;
  std::unordered_map<std::string_view, std::optional<NameMatch>> known_;
};

/// Exporters make up a "default" material for faces that have none.
bool is_named_by_hand(const std::string& material) {
  return !material.empty() && !lower_case(material).starts_with("default");
}

std::string first_names(const std::set<std::string_view>& names, size_t most) {
  std::vector<std::string> shown;
  for (const std::string_view name : names) {
    if (shown.size() < most) shown.push_back(excerpt(name));
  }
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

}  // namespace

std::vector<size_t> add_materials_by_name(const std::vector<Part>& parts,
                                          const std::vector<bool>& wanted,
                                          const std::vector<Material>& materials,
                                          const std::string& file, bool is_road,
                                          std::vector<uint16_t>& ids, Reporter& reporter) {
  constexpr size_t kMatchesShown = 6, kOthersShown = 12;
  PartNames names(materials);
  std::map<uint16_t, std::set<std::string_view>> matched;
  std::set<std::string_view> others;
  std::vector<size_t> nameless;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!wanted[i] || ids[i] != kNoMaterial) continue;
    const std::optional<DecidingName> found = names.deciding_name(parts[i]);
    if (found && found->match.material != kNoMaterial) {
      ids[i] = found->match.material;
      matched[ids[i]].insert(found->name);
      continue;
    }
    if (!found && is_road) {
      ids[i] = UF_MATERIAL_ASPHALT;
      nameless.push_back(i);
      continue;
    }
    if (is_named_by_hand(parts[i].material)) others.insert(parts[i].material);
    if (!parts[i].code.empty()) others.insert(parts[i].code);
  }
  std::vector<std::string> matches;
  matches.reserve(matched.size());
  for (const auto& [id, its_names] : matched)
    matches.push_back(materials[id].name + " for " + first_names(its_names, kMatchesShown));
  if (!matches.empty()) {
    reporter.note(fmt::format("{}: going by names, took {}; `materials` changes that", file,
                              fmt::join(matches, "; ")));
  }
  if (!others.empty()) {
    reporter.note(fmt::format(
        "{}: faces of {} take the land cover's material, or dirt; `materials` maps them", file,
        first_names(others, kOthersShown)));
  }
  if (!nameless.empty()) {
    reporter.note(file +
                  ": is fitted as a road, so faces whose names give no material are asphalt; "
                  "`material` or `materials` changes that");
  }
  return nameless;
}

std::vector<NamedAs> what_parts_are_named_as(const std::vector<Part>& parts) {
  PartNames names(builtin_materials());
  std::vector<NamedAs> all;
  all.reserve(parts.size());
  for (const Part& part : parts) {
    const std::optional<DecidingName> found = names.deciding_name(part);
    const bool has_material = found && found->match.material != kNoMaterial;
    all.push_back(names.has_name_of_paint(part) ? NamedAs::paint
                  : has_material                ? NamedAs::ground
                                                : NamedAs::nothing);
  }
  return all;
}

}  // namespace underfoot::mesh
