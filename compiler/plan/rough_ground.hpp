// Rough ground: places that stay over the tolerance at the finest spacing allowed.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "base/geometry.hpp"
#include "base/json/json.hpp"

namespace underfoot {

/// Neighbouring rough cells, as one.
struct RoughPlace {
  Point at;          ///< Where it is worst.
  double error = 0;  ///< There.
  Box bounds;
  double area = 0;  ///< Of its cells.
};

/// As `scan` reports them.
Json rough_places_json(std::span<const RoughPlace> places);

/// Gathers rough cells in squares, so that memory follows their extent and not their number. The
/// result does not depend on the order of add() and merge(), but for the last bits of `area`.
class RoughMap {
 public:
  /// Cells that are closer than `gap` are one place.
  explicit RoughMap(double gap) : gap_(gap) {}

  void add(Point at, double error, double area);
  void merge(const RoughMap& other);

  /// The largest first.
  std::vector<RoughPlace> places() const;

 private:
  using Square = std::pair<int64_t, int64_t>;

  void add(const Square& square, const RoughPlace& place);

  double gap_;
  std::map<Square, RoughPlace> squares_;
};

}  // namespace underfoot
