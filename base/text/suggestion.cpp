#include "base/text/suggestion.hpp"

#include <algorithm>
#include <cstdint>

#include "base/text/strings.hpp"

namespace underfoot {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours.
size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> d(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        d[i][j] = i + j;
        continue;
      }
      d[i][j] =
          std::min({d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
      }
    }
  }
  return d.back().back();
}

/// The hyphens before an option's name would make any two options look alike.
std::string letters_of(std::string_view name) {
  return lower_case(name.substr(std::min(name.find_first_not_of('-'), name.size())));
}

}  // namespace

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
  const std::string typed = letters_of(name.substr(0, 100));
  size_t nearest = SIZE_MAX;
  std::string best, all;
  for (const std::string& candidate : known) {
    const std::string letters = letters_of(candidate);
    const bool extends =
        typed.size() >= 3 && letters.size() > typed.size() && letters.starts_with(typed);
    const size_t distance = extends ? 1 : edit_distance(typed, letters);
    // With more than a third of it changed, a word is another word and no slip of the hand.
    if (distance < nearest && 3 * distance <= std::max(typed.size(), letters.size())) {
      nearest = distance;
      best = candidate;
    }
    all += (all.empty() ? "" : ", ") + candidate;
  }
  return best.empty() ? "use one of: " + all : "did you mean \"" + best + "\"?";
}

}  // namespace underfoot
