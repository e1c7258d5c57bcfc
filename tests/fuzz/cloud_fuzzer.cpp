// Any bytes are a LAS file whose points can be triangulated, or are refused with Error.

#include <cmath>

#include "base/error.hpp"
#include "compiler/readers/cloud/blocks.hpp"
#include "compiler/readers/cloud/las_crs.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::cloud;
using namespace underfoot::testing;

namespace {

/// The stored integers stand for steps, so that repeated and collinear points are easy to find.
void triangulate(const std::vector<CloudPoint>& points) {
  Extent all;
  for (const CloudPoint& p : points) all.add(p);
  const auto store = std::make_shared<PointStore>(
      std::vector{all.box}, [&](size_t, const PointSink& sink) { sink(points); }, "points");
  const Blocks blocks(store, {.steps = {}, .pitch = 0.0625, .max_edge = 5}, {all.box});
  std::shared_ptr<const Block> last;
  for (const CloudPoint& p : std::span(points).first(std::min<size_t>(points.size(), 16))) {
    const Block& block = blocks.at(p.at, last);
    const std::optional<Facet> facet = block.ground ? block.ground->find(p.at).facet : std::nullopt;
    insist(!facet || p.kind == kDeck || facet->height_at(p.at) <= p.z * kHeightStep + 1e-9,
           "the ground is above none of its points");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const MemoryFile file(text_of(data, size));
    const LasHeader header = read_las_header(file.path());
    insist(std::isfinite(read_declared_crs(header.projection).z_unit), "a unit is a number");
    // LASzip's own code is not built for fuzzing.
    if (header.is_compressed) return 0;
    std::vector<CloudPoint> points;
    read_las_points(header, [&](std::span<const LasPoint> batch) {
      for (const LasPoint& p : batch)
        points.push_back({{p.xyz[0], p.xyz[1]}, p.xyz[2] / 4, Kinds(1 << p.point_class % 3)});
    });
    insist(points.size() == header.count, "every point is read");
    if (!points.empty()) triangulate(points);
  } catch (const Error& error) {
    insist(*error.what() != '\0', "a refusal has a message");
  }
  return 0;
}
