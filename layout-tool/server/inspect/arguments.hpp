// Places in a request.
#pragma once

#include "base/settings/setting.hpp"
#include "format/lattice.hpp"

namespace underfoot::tool {

inline Box box_of(const Setting& setting) {
  const std::vector<double> numbers = setting.numbers(4, 4, "[xmin, ymin, xmax, ymax]");
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

}  // namespace underfoot::tool
