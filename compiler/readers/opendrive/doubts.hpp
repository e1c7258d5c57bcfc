// The faults of a file that are read through.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/reporter.hpp"

namespace underfoot::opendrive {

/// An exporter makes one mistake on every road, so each cause is told once, with its first place.
class Doubts {
 public:
  void add(const std::string& where, const std::string& cause) {
    const auto known = std::ranges::find(all_, cause, &Doubt::cause);
    if (known == all_.end()) return all_.push_back({cause, where, where});
    if (known->last != where) known->last = where, ++known->others;
  }

  void report(Reporter& reporter) const {
    for (const Doubt& doubt : all_) {
      const std::string others = doubt.others == 0 ? "" : fmt::format(" and {} more", doubt.others);
      reporter.warn(fmt::format("{}{}: {}", doubt.first, others, doubt.cause));
    }
  }

 private:
  struct Doubt {
    std::string cause, first, last;
    size_t others = 0;
  };
  std::vector<Doubt> all_;
};

}  // namespace underfoot::opendrive
