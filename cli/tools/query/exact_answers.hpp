// Answers any number of scattered points exactly, however little of the terrain is resident.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/geo/points_file.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {

struct ExactAnswers {
  std::vector<uf_sample> samples;  ///< In the order of the points.
  size_t coarse = 0;               ///< Their pages are damaged, or no loader would bring them.
  std::string cause;               ///< Why, if any is coarse.
};

/// Visits the points place by place, so that each page is loaded about once. A point's z is its
/// reference height. Takes one cursor, and throws uf::Error if none is free.
ExactAnswers exact_answers(const uf::Terrain& terrain, std::span<const PointRow> points);

}  // namespace underfoot
