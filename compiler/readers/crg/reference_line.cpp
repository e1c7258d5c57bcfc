#include "compiler/readers/crg/reference_line.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace underfoot::crg {
namespace {

/// Cosines of the sharpest turn from one segment to the next, and between the ends of a lap.
constexpr double kSharpestTurn = -0.5;
constexpr double kClosingTurn = 0.5;

/// The nodes that `steps[1...]` lead to from `start`. Given an `end`, each node is drawn towards
/// where it would lie if counted back from there, with a weight that starts `lag` nodes late.
template <class Value>
std::vector<Value> integrate(const std::vector<Value>& steps, Value start, std::optional<Value> end,
                             size_t lag) {
  const size_t last = steps.size() - 1;
  std::vector<Value> nodes(steps.size());
  if (end) {
    nodes[last] = *end;
    for (size_t i = last; i > 0; --i) nodes[i - 1] = nodes[i] - steps[i];
  }
  nodes[0] = start;
  for (size_t i = 1; i <= last; ++i) {
    const double weight = end ? static_cast<double>(i - lag) / static_cast<double>(last) : 0;
    const Value forward = nodes[i - 1] + steps[i];
    nodes[i] = forward + (nodes[i] - forward) * weight;
  }
  if (end) nodes[last] = *end;
  return nodes;
}

std::vector<Point> plan_of(const RoadFile& road, size_t rows, const std::vector<double>& phi,
                           double increment, const Keys& modifiers, Reporter& reporter) {
  const Keys& keys = road.header.road;
  const double start_phi = keys.get("reference_line_start_phi", 0);
  const double curvature = modifiers.get("scale_curvature", 1);
  const Point start{keys.get("reference_line_start_x", 0), keys.get("reference_line_start_y", 0)};
  std::vector<Point> steps(rows);
  Point reached = start;
  for (size_t i = 1; i < rows; ++i) {
    const double heading = phi.empty() ? start_phi : start_phi + (phi[i] - start_phi) * curvature;
    steps[i] = Point{std::cos(heading), std::sin(heading)} * increment;
    reached = reached + steps[i];
  }
  const auto x = keys.find("reference_line_end_x"), y = keys.find("reference_line_end_y");
  if (!x || !y || phi.empty() || curvature != 1 || increment != road.increment) {
    return integrate<Point>(steps, start, std::nullopt, 0);
  }
  const double miss = length_of(Point{*x, *y} - reached);
  if (miss > increment * (1 + 0.01 * static_cast<double>(rows))) {
    reporter.warn(
        fmt::format("{}: the headings lead {:.3g} m wide of REFERENCE_LINE_END_X and _Y, "
                    "and the road is bent to end there; remove those keys if they are wrong",
                    road.name, miss));
  }
  return integrate<Point>(steps, start, Point{*x, *y}, 0);
}

std::vector<double> profile_of(const RoadFile& road, size_t rows, std::vector<double> slope,
                               double increment, const Keys& modifiers) {
  const Keys& keys = road.header.road;
  const double start_slope = keys.get("reference_line_start_s", 0);
  const double scale = modifiers.get("scale_slope", 1);
  const bool corrected =
      (!slope.empty() || start_slope != 0) && scale == 1 && increment == road.increment;
  slope.resize(rows, start_slope);
  for (double& step : slope) step *= scale * increment;
  return integrate<double>(slope, keys.get("reference_line_start_z", 0),
                           corrected ? keys.find("reference_line_end_z") : std::nullopt, 1);
}

void set_directions(std::vector<Node>& nodes, const std::string& file) {
  for (size_t i = 0, last = nodes.size() - 1; i <= last; ++i) {
    const Point at = nodes[i].at;
    const Point in = i > 0 ? at - nodes[i - 1].at : nodes[1].at - at;
    const Point out = i < last ? nodes[i + 1].at - at : in;
    nodes[i].along = unit(in + out);
    nodes[i].per_length = 1 / length_of(out);
    if (!(dot(unit(in), unit(out)) > kSharpestTurn && dot(nodes[i].along, unit(in)) > 0.1 &&
          dot(nodes[i].along, unit(out)) > 0.1)) {
      throw Error(Fault::format,
                  fmt::format("{}: data row {}: the reference line stops or doubles back; check "
                              "that phi is in radians, and the start and end points",
                              file, i + 1));
    }
  }
}

}  // namespace

double positive_scale(const Keys& modifiers, const std::string& key) {
  const double scale = modifiers.get(key, 1);
  if (scale < 1e-3 || scale > 1e3) modifiers.refuse(key, "a factor from 0.001 to 1000");
  return scale;
}

ReferenceLine make_reference_line(const RoadFile& road, size_t rows, const LineChannels& channels,
                                  const Keys& modifiers, Reporter& reporter) {
  ReferenceLine line;
  line.increment = road.increment * positive_scale(modifiers, "scale_length");
  const auto plan = plan_of(road, rows, channels.phi, line.increment, modifiers, reporter);
  const auto profile = profile_of(road, rows, channels.slope, line.increment, modifiers);
  const double start_banking = road.header.road.get("reference_line_start_b", 0);
  const double banking_scale = modifiers.get("scale_banking", 1);
  line.nodes.reserve(rows + 1);
  for (size_t i = 0; i < rows; ++i) {
    const double banking = channels.banking.empty() ? start_banking : channels.banking[i];
    line.nodes.push_back({plan[i], {}, profile[i], banking * banking_scale});
  }
  set_directions(line.nodes, road.name);
  return line;
}

Point ReferenceLine::mitre(size_t node, size_t segment) const {
  const Point forward = (nodes[segment + 1].at - nodes[segment].at) * nodes[segment].per_length;
  return left_of(nodes[node].along) * (1 / dot(nodes[node].along, forward));
}

Point ReferenceLine::point(size_t segment, double t, double v) const {
  const Point from = nodes[segment].at + mitre(segment, segment) * v;
  const Point to = nodes[segment + 1].at + mitre(segment + 1, segment) * v;
  return from + (to - from) * t;
}

void ReferenceLine::move(Point from, Point to, double angle, double rise) {
  const double cos = std::cos(angle), sin = std::sin(angle);
  const auto turned = [&](Point p) { return p * cos + left_of(p) * sin; };
  for (Node& node : nodes) {
    node.at = to + turned(node.at - from);
    node.along = turned(node.along);
    node.z += rise;
  }
}

bool ReferenceLine::close(double longest_gap) {
  Node &first = nodes.front(), &last = nodes.back();
  const Point gap = first.at - last.at;
  const double length = length_of(gap);
  if (nodes.size() < 4 || dot(first.along, last.along) <= kClosingTurn) return false;
  if (length < increment / 10) {
    // The ends meet, but their square cuts would leave a wedge open on the outside.
    first.along = last.along = unit(first.along + last.along);
    last.at = first.at;
    Node& before = nodes[nodes.size() - 2];
    before.per_length = 1 / length_of(last.at - before.at);
    return true;
  }
  const double aligned = std::min(dot(gap, first.along), dot(gap, last.along));
  if (length > longest_gap || aligned <= kClosingTurn * length) return false;
  last.per_length = 1 / length;
  nodes.push_back(Node(first));
  return true;
}

}  // namespace underfoot::crg
