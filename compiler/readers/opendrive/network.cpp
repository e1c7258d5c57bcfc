#include "compiler/readers/opendrive/network.hpp"

namespace underfoot::opendrive {

Frame Road::frame_at(double s) const {
  Frame frame{line.pose_at(s)};
  if (const Cubic* height = holding(elevation, s)) {
    frame.z = height->at(s);
    frame.grade = height->slope_at(s);
    frame.cos_pitch = 1 / std::sqrt(1 + frame.grade * frame.grade);
    frame.sin_pitch = frame.grade * frame.cos_pitch;
  } else {
    frame.z = held_value_at(elevation, s);
  }
  if (const double roll = value_at(superelevation, s); roll != 0)
    frame.sin_roll = std::sin(roll), frame.cos_roll = std::cos(roll);
  return frame;
}

double Road::outer_edge(const Lane& lane, double inner, double s) {
  if (lane.width.empty() && !lane.border.empty()) return held_value_at(lane.border, s);
  return inner + (lane.id > 0 ? 1 : -1) * held_value_at(lane.width, s);
}

double Road::edge_at(const LaneGroup& group, size_t count, double s) const {
  double t = value_at(lane_offset, s);
  for (size_t k = 0; k < count; ++k) {
    const double outer = outer_edge(group.lanes[k], t, s);
    t = group.lanes[k].id > 0 ? std::max(t, outer) : std::min(t, outer);
  }
  return t;
}

std::vector<double> Road::record_starts() const {
  std::vector<double> starts = line.joints();
  const auto add = [&](const auto& records) {
    for (const auto& record : records) starts.push_back(record.start);
  };
  add(elevation), add(superelevation), add(lane_offset);
  profile.add_starts(starts);
  for (const std::vector<LaneGroup>& side : sides) {
    add(side);
    for (const LaneGroup& group : side) {
      for (const Lane& lane : group.lanes)
        add(lane.width), add(lane.border), add(lane.heights), add(lane.materials);
    }
  }
  return starts;
}

}  // namespace underfoot::opendrive
