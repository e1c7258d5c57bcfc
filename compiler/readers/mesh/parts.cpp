#include "compiler/readers/mesh/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/source/surface.hpp"

namespace underfoot::mesh {
namespace {

constexpr size_t kNamesShown = 12;

bool matches(const std::string& pattern, const Part& part) {
  const auto fits = [&](const std::string& name) {
    return !name.empty() && (name == pattern || os::matches(pattern, name, os::Match::any_case));
  };
  return fits(part.material) || fits(part.code) ||
         std::any_of(part.names.begin(), part.names.end(), fits);
}

/// What a pattern could have matched, material names first.
std::string names_hint(const std::vector<Part>& parts) {
  std::set<std::string_view> seen{""};
  std::vector<std::string> shown;
  const auto show = [&](std::string_view name) {
    if (shown.size() <= kNamesShown && seen.insert(name).second) shown.push_back(excerpt(name));
  };
  for (const Part& part : parts) show(part.material);
  for (const Part& part : parts) show(part.code);
  for (const Part& part : parts) std::for_each(part.names.begin(), part.names.end(), show);
  if (shown.empty()) return "the file names nothing";
  if (shown.size() > kNamesShown) shown.back() = "and more";
  return fmt::format("the file has {}", fmt::join(shown, ", "));
}

/// Calls `visit` with the number of each part that `pattern` matches.
template <class Visit>
void for_each_match(const std::vector<Part>& parts, const std::string& pattern, const char* key,
                    const SourceSpec& spec, Reporter& reporter, Visit&& visit) {
  bool matched = false;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!matches(pattern, parts[i])) continue;
    matched = true;
    visit(i);
  }
  if (!matched) {
    reporter.warn(fmt::format("{}: {} pattern {} matches nothing; {}", spec.path.string(), key,
                              excerpt(pattern), names_hint(parts)));
  }
}

/// A file that is missing may be a tree or a tile of ground, and only the user knows which.
void check_missing(const std::vector<Part>& parts, const std::vector<bool>& wanted,
                   const SourceSpec& spec, Reporter& reporter) {
  std::set<std::string> needed, told;
  const Part* first = nullptr;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    const auto excludes = [&](const std::string& pattern) { return matches(pattern, part); };
    if (part.missing.empty() || std::any_of(spec.exclude.begin(), spec.exclude.end(), excludes)) {
      continue;
    }
    if (wanted[i]) {
      if (first == nullptr) first = &part;
      needed.insert(excerpt(part.names.empty() ? "" : part.names.back()));
    } else if (told.size() < kNamesShown && told.insert(part.missing).second) {
      reporter.warn(part.missing + "; supply it if it has anything that `include` should match");
    }
  }
  if (first == nullptr) return;
  std::vector<std::string> shown(needed.begin(), needed.end());
  if (shown.size() > kNamesShown) {
    shown.resize(kNamesShown);
    shown.push_back(fmt::format("and {} more", needed.size() - kNamesShown));
  }
  throw Error(Fault::io, fmt::format("{}; supply what is missing, or `exclude` it: {}",
                                     first->missing, fmt::join(shown, ", ")));
}

void check_refusals(const std::vector<Part>& parts, const std::vector<bool>& wanted) {
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!wanted[i] || parts[i].refusal.empty()) continue;
    throw Error(Fault::format, parts[i].refusal + ", or `exclude` it");
  }
}

}  // namespace

std::vector<bool> choose_parts(const std::vector<Part>& parts, const SourceSpec& spec,
                               Reporter& reporter) {
  std::vector<bool> wanted(parts.size(), spec.include.empty());
  for (const std::string& pattern : spec.include) {
    for_each_match(parts, pattern, "include", spec, reporter, [&](size_t i) { wanted[i] = true; });
  }
  for (const std::string& pattern : spec.exclude) {
    for_each_match(parts, pattern, "exclude", spec, reporter, [&](size_t i) { wanted[i] = false; });
  }
  if (!parts.empty() && std::find(wanted.begin(), wanted.end(), true) == wanted.end()) {
    throw Error(fmt::format("{}: include and exclude leave nothing of it; {}", spec.path.string(),
                            names_hint(parts)));
  }
  check_missing(parts, wanted, spec, reporter);
  check_refusals(parts, wanted);
  return wanted;
}

std::vector<uint16_t> given_materials(const std::vector<Part>& parts, const SourceSpec& spec,
                                      const std::vector<Material>& materials, Reporter& reporter) {
  const std::string where = spec.where.empty() ? spec.path.string() : spec.where;
  std::vector<uint16_t> ids(parts.size(), kNoMaterial);
  for (const auto& [pattern, name] : spec.materials) {
    const uint16_t id = find_material(materials, name, where);
    for_each_match(parts, pattern, "materials", spec, reporter, [&](size_t i) {
      if (ids[i] == kNoMaterial) ids[i] = id;
    });
  }
  if (spec.material) {
    std::replace(ids.begin(), ids.end(), kNoMaterial,
                 find_material(materials, *spec.material, where));
  }
  return ids;
}

}  // namespace underfoot::mesh
