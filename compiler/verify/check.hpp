// The outcome of one of verify's checks.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace underfoot {

struct Check {
  static constexpr size_t kMostProblems = 10;

  uint64_t examined = 0, failed = 0;
  std::vector<std::string> problems;  ///< The first few, each with its place.

  bool passed() const { return failed == 0; }
  void fail(std::string problem) {
    ++failed;
    if (problems.size() < kMostProblems) problems.push_back(std::move(problem));
  }
  void merge(const Check& later) {
    examined += later.examined;
    failed += later.failed;
    for (const std::string& problem : later.problems) {
      if (problems.size() < kMostProblems) problems.push_back(problem);
    }
  }
};

}  // namespace underfoot
