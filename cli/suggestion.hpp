// The nearest known word to a misspelt one.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

namespace underfoot::cli {

inline size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// "; did you mean 'x'?", or nothing if no known word is close.
inline std::string did_you_mean(const std::string& word, const std::vector<std::string>& known) {
  std::string suggestion;
  size_t least = 2 + word.size() / 3;
  for (const std::string& candidate : known) {
    const size_t distance = edit_distance(word, candidate);
    if (distance >= least) continue;
    least = distance;
    suggestion = "; did you mean '" + candidate + "'?";
  }
  return suggestion;
}

}  // namespace underfoot::cli
