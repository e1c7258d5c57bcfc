#include "compiler/readers/material_names.hpp"

#include <underfoot/underfoot.h>

#include <algorithm>
#include <climits>
#include <numeric>

#include "base/settings/setting.hpp"
#include "base/text/strings.hpp"
#include "compiler/readers/data_files.hpp"
#include "compiler/readers/materials.hpp"

namespace underfoot {
namespace {

constexpr int kOwnMaterialRank = -1, kFillerRank = INT_MAX;
constexpr size_t kMostWordsJoined = 4, kLongestCompound = 40;

/// In lower case. A byte beyond ASCII counts as a small letter.
std::vector<std::string> words_in_name(std::string_view name) {
  const auto is_capital = [&](size_t i) { return name[i] >= 'A' && name[i] <= 'Z'; };
  const auto is_small = [&](size_t i) {
    return i < name.size() && ((name[i] >= 'a' && name[i] <= 'z') || (name[i] & 0x80) != 0);
  };
  std::vector<std::string> words;
  for (size_t first = 0, end = 0; first < name.size(); first = std::max(end, first + 1)) {
    end = first;
    // The last capital of a run belongs to the small letters after it, as in SMRoad.
    while (end < name.size() && is_capital(end) && (end == first || !is_small(end + 1))) ++end;
    while (is_small(end)) ++end;
    if (end > first) words.push_back(lower_case(name.substr(first, end - first)));
  }
  return words;
}

std::string run_together(std::span<const std::string> words) {
  return std::accumulate(words.begin(), words.end(), std::string());
}

bool is_negation(const std::string& word) {
  return word == "no" || word == "non" || word == "without";
}

}  // namespace

MaterialNames::MaterialNames(const std::vector<Material>& materials) {
  static const Setting kTable =
      parse_toml(data_files().at("material_names.toml"), "data/material_names.toml");
  for (size_t k = 0; k < materials.size(); ++k) {
    const std::string& name = materials[k].name;
    const auto id = static_cast<uint16_t>(k);
    if (name.empty()) continue;
    by_whole_name_.emplace(lower_case(name), id);
    // Words have no digits, so they could not tell asphalt_2 from asphalt.
    if (id >= UF_MATERIAL_FIRST_CUSTOM && name.find_first_of("0123456789") == std::string::npos)
      by_word_.emplace(run_together(words_in_name(name)), Meaning{kOwnMaterialRank, {id, true}});
  }
  int rank = 0;
  for (const Setting& table : kTable.require("rank").children) {
    const auto flag = [&](const char* key) {
      return table.find(key) != nullptr && table.require(key).boolean();
    };
    for (const Setting& list : table.children) {
      if (list.kind != Setting::Kind::list) continue;
      const uint16_t id =
          list.key == "none" ? kNoMaterial : find_material(materials, list.key, list.where);
      const Meaning meaning{rank,
                            {id, flag("is_substance"), flag("is_paint")},
                            flag("only_alone"),
                            flag("may_name_road"),
                            flag("is_road")};
      for (const Setting& word : list.children) by_word_.emplace(word.text(), meaning);
    }
    ++rank;
  }
  for (const Setting& word : kTable.require("fillers").children)
    by_word_.emplace(word.text(), Meaning{kFillerRank, {}});
}

const MaterialNames::Meaning* MaterialNames::meaning_of(std::string_view word) const {
  for (const std::string_view plural : {"", "s", "es"}) {
    if (!word.ends_with(plural)) continue;
    const auto found = by_word_.find(std::string(word.substr(0, word.size() - plural.size())));
    if (found != by_word_.end()) return &found->second;
  }
  return nullptr;
}

/// The known words that make up all of `word`, longest first, or else `word` itself.
std::vector<std::string> MaterialNames::taken_apart(const std::string& word) const {
  if (word.size() > kLongestCompound) return {word};
  // Where a known word that starts here ends, if the rest is known too. Otherwise 0.
  std::vector<size_t> ends(word.size());
  for (size_t first = word.size(); first-- > 0;) {
    for (size_t end = word.size(); end > first && ends[first] == 0; --end) {
      if ((end == word.size() || ends[end] != 0) &&
          meaning_of(std::string_view(word).substr(first, end - first)) != nullptr)
        ends[first] = end;
    }
  }
  if (ends[0] == 0) return {word};
  std::vector<std::string> parts;
  for (size_t first = 0; first < word.size(); first = ends[first])
    parts.push_back(word.substr(first, ends[first] - first));
  return parts;
}

std::optional<NameMatch> MaterialNames::match(std::string_view name) const {
  const auto whole = by_whole_name_.find(lower_case(trimmed(name)));
  if (whole != by_whole_name_.end()) return NameMatch{whole->second, true};
  std::vector<std::string> words;
  for (const std::string& word : words_in_name(name)) {
    for (std::string& part : taken_apart(word)) words.push_back(std::move(part));
  }
  std::vector<const Meaning*> meanings;
  bool has_unknown_word = false;
  for (size_t first = 0, count = 0; first < words.size(); first += count) {
    const Meaning* meaning = nullptr;
    count = std::min(kMostWordsJoined, words.size() - first) + 1;
    while (meaning == nullptr && count > 1)
      meaning = meaning_of(run_together(std::span(words).subspan(first, --count)));
    has_unknown_word |= meaning == nullptr && words[first].size() > 2;
    const bool is_denied = (first > 0 && is_negation(words[first - 1])) ||
                           (first + count < words.size() && words[first + count] == "free");
    if (meaning != nullptr && !is_denied) meanings.push_back(meaning);
  }
  // In English the last noun says what a thing is, and those before it say what kind.
  const Meaning* best = nullptr;
  bool road_follows = false;
  for (size_t k = meanings.size(); k-- > 0;) {
    const Meaning* meaning = meanings[k];
    if (meaning->may_name_road && road_follows) continue;
    road_follows |= meaning->is_road;
    if (meaning->rank < (best == nullptr ? kFillerRank : best->rank)) best = meaning;
  }
  if (best == nullptr || (best->only_alone && has_unknown_word)) return std::nullopt;
  return best->match;
}

}  // namespace underfoot
