// Any bytes are a list of points, or are refused with a message that names the file.

#include "base/error.hpp"
#include "compiler/geo/points_file.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const MemoryFile file(text_of(data, size));
  try {
    PointReader reader(file.path());
    size_t points = 0;
    for (PointRow point; reader.next(point);) ++points;
    insist(points <= size / 3, "a point takes at least three bytes");
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with(file.path()), "a refusal names the file");
  }
  return 0;
}
