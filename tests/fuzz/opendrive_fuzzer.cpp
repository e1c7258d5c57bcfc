// Any bytes are an OpenDRIVE network with finite heights, or are refused with Error.

#include <cmath>

#include "base/error.hpp"
#include "compiler/readers/materials.hpp"
#include "compiler/readers/opendrive/network_reader.hpp"
#include "compiler/readers/opendrive/opendrive_source.hpp"
#include "compiler/readers/read_guard.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

namespace {

/// A few digits can make a network that is sound, but that takes minutes to lay out.
bool is_small(const opendrive::Network& network) {
  double length = 0;
  for (const opendrive::Road& road : network.roads) length += road.along.high - road.along.low;
  return length < 300 && network.objects.size() < 100;
}

void sample_beside_lines(const Source& source) {
  const Box box = source.bounds();
  insist(std::isfinite(box.width()) && std::isfinite(box.height()), "its bounds are finite");
  insist(!source.details().empty(), "a network says where it is");
  std::vector<Point> points;
  source.add_landmarks(box, 32, points);
  Columns columns;
  source.sample(points, columns);
  insist(columns.size() == points.size(), "every point has a column");
  for (const Surface& surface : columns.all()) {
    insist(
        std::isfinite(surface.z) && std::isfinite(surface.field->height_at({box.xmin, box.ymin})),
        "its heights are finite, also past its rim");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const ReadGuard guard([](const std::filesystem::path&) { throw Error("no file is read"); });
  try {
    Reporter silent;
    const TerrainSettings settings;
    Opening opening{settings, builtin_materials(), silent, {}};
    opendrive::Network network =
        opendrive::read_network("town.xodr", std::string(text_of(data, size)));
    if (is_small(network))
      sample_beside_lines(*open_network(std::move(network), {}, opening).source);
  } catch (const Error& error) {
    insist(*error.what() != '\0', "a refusal has a message");
  }
  return 0;
}
