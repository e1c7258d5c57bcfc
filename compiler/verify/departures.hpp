// Where a database rightly differs from its sources.
#pragma once

#include <array>
#include <string_view>

#include "base/geometry.hpp"

namespace underfoot {

enum class Departure { steep, covered, underside, displaced, crack, inexact, paint };

inline constexpr std::array<std::string_view, 7> kDepartureNames{
    "steep", "covered", "underside", "displaced", "crack", "inexact", "paint"};

struct DepartureReport {
  double area = 0;  ///< In plan, estimated from the samples that are spread evenly.
  bool found = false;
  /// The place where the source and the nearest surface of the database are furthest apart.
  Point at;
  double height = 0;

  void merge(const DepartureReport& other) {
    area += other.area;
    if (other.found && (!found || other.height > height))
      found = true, at = other.at, height = other.height;
  }
};

/// By Departure.
using Departures = std::array<DepartureReport, kDepartureNames.size()>;

}  // namespace underfoot
