// Any bytes are an OpenCRG road with finite heights, or are refused with Error.

#include <cmath>

#include "base/error.hpp"
#include "compiler/readers/crg/crg_source.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

namespace {

void sample_widely(const Source& road) {
  const Box box = road.bounds();
  insist(std::isfinite(box.width()) && std::isfinite(box.height()), "a road's bounds are finite");
  insist(!road.details().empty(), "a road says where it is");
  std::vector<Point> points;
  road.add_landmarks(box, 32, points);
  for (int j = -1; j <= 5; ++j) {
    for (int i = -1; i <= 5; ++i) {
      points.push_back({box.xmin + box.width() * i / 4, box.ymin + box.height() * j / 4});
    }
  }
  Columns columns;
  road.sample(points, columns);
  insist(columns.size() == points.size(), "every point has a column");
  for (const Surface& surface : columns.all()) {
    insist(std::isfinite(surface.z), "a road's height is finite");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    Reporter silent;
    sample_widely(*parse_road(text_of(data, size), silent));
  } catch (const Error& error) {
    insist(*error.what() != '\0', "a refusal has a message");
  }
  return 0;
}
