#include "base/text/suggestion.hpp"

#include <algorithm>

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

}  // namespace

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
  const std::string typed = lower_case(name.substr(0, 100));
  size_t nearest = typed.size() / 3 + 2;
  std::string best, all;
  for (const std::string& candidate : known) {
    const bool extends = typed.size() >= 3 && candidate.starts_with(typed);
    const size_t distance = extends ? 1 : edit_distance(typed, lower_case(candidate));
    if (distance < nearest && distance < typed.size()) {
      nearest = distance;
      best = candidate;
    }
    all += (all.empty() ? "" : ", ") + candidate;
  }
  return best.empty() ? "use one of: " + all : "did you mean \"" + best + "\"?";
}

}  // namespace underfoot
