#include "compiler/readers/cloud/filtered_store.hpp"

#include "compiler/readers/cloud/ground_filter.hpp"

namespace underfoot::cloud {
namespace {

void filter_square(const PointStore& store, Steps steps, const SpotBox& square,
                   const PointSink& sink) {
  std::vector<CloudPoint> points;
  store.gather(square, kWater | kDeck, points);
  sink(points);
  points.clear();
  if (store.gather(square, kGround | kOther, points, 0)) return;
  points.clear();
  store.gather(square.grown(steps.count(kGroundFilterReach)), kGround | kOther | kWater, points);
  std::vector<FilterPoint> in_metres;
  in_metres.reserve(points.size());
  for (const CloudPoint& p : points)
    in_metres.push_back({steps.metres(p.at.x), steps.metres(p.at.y), p.z * kHeightStep});
  const std::vector<uint8_t> is_ground = find_ground(in_metres);
  size_t kept = 0;
  for (size_t k = 0; k < points.size(); ++k) {
    const CloudPoint p = points[k];
    if (is_ground[k] != 0 && p.kind != kWater && square.contains(p.at))
      points[kept++] = {p.at, p.z, kGround};
  }
  sink(std::span(points).first(kept));
}

}  // namespace

int64_t filter_side(Steps steps, double pitch) {
  return steps.count(std::clamp(1024 * pitch, 128.0, 512.0));
}

std::shared_ptr<const PointStore> filtered_store(std::shared_ptr<const PointStore> store,
                                                 Steps steps, const std::vector<SpotBox>& squares,
                                                 const std::string& name) {
  const auto read = [store = std::move(store), steps, squares](size_t tile, const PointSink& sink) {
    filter_square(*store, steps, squares[tile], sink);
  };
  return std::make_shared<PointStore>(squares, read, name);
}

}  // namespace underfoot::cloud
