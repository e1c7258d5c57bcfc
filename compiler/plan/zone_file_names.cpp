// Makes names for files from the names of zones.
#include <set>

#include "base/text/strings.hpp"
#include "compiler/plan/zone_survey.hpp"

namespace underfoot {
namespace {

std::string safe_stem(const std::string& name) {
  constexpr size_t kMostBytes = 100;
  std::string stem;
  for (const unsigned char c : name) {
    const bool continues_letter = (c & 0xC0) == 0x80;
    if (stem.size() >= kMostBytes && !continues_letter) break;
    const bool plain = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    if (plain || c >= 0x80 || (!stem.empty() && (c == '-' || c == '_'))) {
      stem += static_cast<char>(c);
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  while (stem.ends_with('_')) stem.pop_back();
  return stem;
}

}  // namespace

std::vector<std::string> zone_file_names(const std::vector<ZoneSpec>& zones) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const ZoneSpec& zone : zones) {
    const std::string number = std::to_string(names.size() + 1);
    std::string name = safe_stem(zone.name);
    if (name.empty()) name = "zone-" + number;
    while (!taken.insert(lower_case(name)).second) name += "-" + number;
    names.push_back(name);
  }
  return names;
}

}  // namespace underfoot
