// The faults of a file that are read through.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/reporter.hpp"

namespace underfoot::opendrive {

/// An exporter makes one mistake on every road, so each cause is told once, with one place.
class Doubts {
 public:
  /// The place that is told is the first with the greatest `size`. Its `detail` follows the cause.
  void add(const std::string& where, const std::string& cause, const std::string& detail = "",
           double size = 0) {
    const auto known = std::ranges::find(all_, cause, &Doubt::cause);
    if (known == all_.end()) return all_.push_back({cause, where, where, detail, size});
    if (known->last != where) known->last = where, ++known->others;
    if (size > known->size) known->told = where, known->detail = detail, known->size = size;
  }

  void report(Reporter& reporter) const {
    for (const Doubt& doubt : all_) {
      const std::string others = doubt.others == 0 ? "" : fmt::format(" and {} more", doubt.others);
      reporter.warn(fmt::format("{}{}: {}{}", doubt.told, others, doubt.cause, doubt.detail));
    }
  }

 private:
  struct Doubt {
    std::string cause, told, last, detail;
    double size = 0;
    size_t others = 0;
  };
  std::vector<Doubt> all_;
};

}  // namespace underfoot::opendrive
