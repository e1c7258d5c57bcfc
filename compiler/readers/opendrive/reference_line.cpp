#include "compiler/readers/opendrive/reference_line.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "base/error.hpp"

namespace underfoot::opendrive {
namespace {

using Piece = ReferenceLine::Piece;

/// A piece is within these, unless it is shorter than kShortestRecord.
constexpr double kLongestPiece = 10, kMostPieceTurn = 0.05, kMostPieceError = 2e-5;
/// In radians. A ramp that winds up forty storeys turns less.
constexpr double kMostGeometryTurn = 300;

/// A point of a geometry, in the frame of its start.
struct Node {
  double p = 0, arc = 0;
  Point at, ahead;
};

Point velocity_of(const Geometry& g, double p) {
  if (g.kind != Geometry::Kind::spiral) return {g.u.slope_at(p), g.v.slope_at(p)};
  const double change = (g.last_curvature - g.first_curvature) / g.length;
  return heading_of(p * (g.first_curvature + change * p / 2));
}

Point direction_of(const Geometry& g, double p) {
  Point velocity = velocity_of(g, p);
  // A parametric cubic may stand still at an end.
  if (length_of(velocity) * g.last_p < 1e-9)
    velocity = velocity_of(g, p + (p < g.last_p / 2 ? 1e-6 : -1e-6) * g.last_p);
  const double speed = length_of(velocity);
  return speed > 0 ? velocity * (1 / speed) : Point{1, 0};
}

/// By Gauss-Legendre quadrature, which unlike Fresnel's integrals holds for any two curvatures.
Node advanced(const Geometry& g, Node node, double p) {
  constexpr std::array<std::pair<double, double>, 5> kRule{
      {{-0.906179845938664, 0.236926885056189},
       {-0.538469310105683, 0.478628670499366},
       {0, 0.568888888888889},
       {0.538469310105683, 0.478628670499366},
       {0.906179845938664, 0.236926885056189}}};
  const double half = (p - node.p) / 2;
  for (const auto& [place, weight] : kRule) {
    const Point velocity = velocity_of(g, node.p + half * (1 + place));
    node.at = node.at + velocity * (weight * half);
    node.arc += length_of(velocity) * weight * half;
  }
  return {p, node.arc, node.at, direction_of(g, p)};
}

/// Hermite's cubic between two nodes, where one metre of arc is `stretch` of s.
Piece piece_between(const Node& from, const Node& to, double stretch) {
  const double length = (to.arc - from.arc) * stretch;
  const Point chord = (to.at - from.at) * (1 / length);
  const Point first = from.ahead * (1 / stretch), last = to.ahead * (1 / stretch);
  return {from.arc * stretch, from.at, first, (chord * 3 - first * 2 - last) * (1 / length),
          (first + last - chord * 2) * (1 / (length * length))};
}

Point point_on(const Piece& piece, double s) {
  const double x = s - piece.start;
  return piece.a + (piece.b + (piece.c + piece.d * x) * x) * x;
}

bool is_one_piece(const Node& from, const Node& middle, const Node& to) {
  if (to.arc - from.arc < kShortestRecord) return true;
  return to.arc - from.arc <= kLongestPiece &&
         turn_between(from.ahead, middle.ahead) + turn_between(middle.ahead, to.ahead) <=
             kMostPieceTurn &&
         length_of(point_on(piece_between(from, to, 1), middle.arc) - middle.at) <= kMostPieceError;
}

/// A poly3's last node may lie past its length.
std::vector<Node> nodes_of(const Geometry& g) {
  std::vector<Node> nodes{{0, 0, {g.u.a, g.v.a}, direction_of(g, 0)}};
  Node last = nodes.back();
  double step = g.last_p, turn = 0;
  // A step of whole turns ends in the direction that it began in, and could pass for straight.
  const double curvature = std::max(std::abs(g.first_curvature), std::abs(g.last_curvature));
  while (step * curvature > 2) step /= 2;
  while (last.p < g.last_p && !(g.kind == Geometry::Kind::poly3 && last.arc >= g.length)) {
    const double p = std::min(last.p + step, g.last_p);
    const Node middle = advanced(g, last, (last.p + p) / 2), next = advanced(g, middle, p);
    // A ramp may wind round many times, but not at a radius of under a metre.
    const bool curls = turn > std::clamp(last.arc, 2 * std::numbers::pi, kMostGeometryTurn);
    if (p == last.p || curls || last.arc > 2 * g.length + 10) {
      throw Error(Fault::format, g.where +
                                     ": <geometry>: it curls up, or runs far past its "
                                     "length, as no road does; check its coefficients");
    }
    if (!is_one_piece(last, middle, next)) {
      step /= 2;
      continue;
    }
    turn += turn_between(last.ahead, next.ahead);
    if (next.arc - nodes.back().arc > 1e-6) nodes.push_back(next);
    last = next;
    step *= 1.5;
  }
  return nodes;
}

/// The pieces of a geometry in the file's frame, where `arc` metres of it take up `room` of s.
std::vector<Piece> pieces_of(const Geometry& g, const std::vector<Node>& nodes, double arc,
                             double room) {
  const Point ahead = heading_of(g.heading);
  std::vector<Piece> pieces;
  for (size_t k = 1; k < nodes.size() && nodes[k - 1].arc < arc; ++k) {
    const Piece own = piece_between(nodes[k - 1], nodes[k], room / arc);
    pieces.push_back({g.start + own.start, g.origin + turned_to(ahead, own.a),
                      turned_to(ahead, own.b), turned_to(ahead, own.c), turned_to(ahead, own.d)});
  }
  return pieces;
}

}  // namespace

double arc_length_of(const Geometry& geometry, double last_p) {
  constexpr int kSteps = 16;
  Node node;
  for (int k = 1; k <= kSteps; ++k) node = advanced(geometry, node, last_p * k / kSteps);
  return node.arc;
}

ReferenceLine::ReferenceLine(std::vector<Geometry> geometries, Doubts& doubts) {
  constexpr double kRounding = 0.01;
  constexpr const char* kWrongStart =
      "s is not the sum of the lengths of the geometries; each is fitted to the s that it has";
  std::erase_if(geometries, [](const Geometry& g) {
    return g.length < kShortestRecord || nodes_of(g).back().arc < kShortestRecord;
  });
  if (geometries.size() > 1 && std::ranges::all_of(geometries, [&](const Geometry& g) {
        return g.start == geometries.front().start;
      })) {
    doubts.add(geometries[1].where, "every geometry has the same s, so their lengths are summed");
    for (size_t k = 1; k < geometries.size(); ++k)
      geometries[k].start = geometries[k - 1].start + geometries[k - 1].length;
  }
  settle(geometries);
  for (size_t k = 0; k < geometries.size(); ++k) {
    const Geometry& g = geometries[k];
    const Geometry* next = k + 1 < geometries.size() ? &geometries[k + 1] : nullptr;
    const std::vector<Node> nodes = nodes_of(g);
    const double arc = g.kind == Geometry::Kind::param_poly3 ? nodes.back().arc : g.length;
    end_ = next != nullptr ? next->start : g.start + g.length;
    const double room = end_ - g.start;
    if (room > 2 * g.length + kLongestPiece) {
      throw Error(Fault::format,
                  g.where + ": <geometry>: the next one's s lies far past its end; correct that s");
    }
    std::vector<Piece> own = pieces_of(g, nodes, arc, room);
    if (next != nullptr && room < g.length - kShortestRecord) {
      // Either the next geometry cuts this one short, or its s is wrong. Its origin tells which.
      std::vector<Piece> cut = pieces_of(g, nodes, arc * room / g.length, room);
      const auto gap = [&](const Piece& last) {
        return length_of(point_on(last, end_) - next->origin);
      };
      if (gap(cut.back()) < gap(own.back())) own = std::move(cut);
    }
    if (std::abs(room - g.length) > kRounding) doubts.add(g.where, kWrongStart);
    joints_.push_back(g.start);
    pieces_.insert(pieces_.end(), own.begin(), own.end());
  }
}

std::vector<double> ReferenceLine::nodes() const {
  std::vector<double> starts;
  starts.reserve(pieces_.size());
  for (const Piece& piece : pieces_) starts.push_back(piece.start);
  return starts;
}

Pose ReferenceLine::pose_at(double s) const {
  const double on = std::clamp(s, start(), end_);
  const Piece& piece = std::ranges::upper_bound(pieces_, on, {}, &Piece::start)[-1];
  const double x = on - piece.start;
  const Point velocity = piece.b + (piece.c * 2 + piece.d * (3 * x)) * x;
  const double speed = length_of(velocity);
  if (speed < 1e-9) return {point_on(piece, on), {1, 0}};
  const double per_speed = 1 / speed;
  const Point ahead = velocity * per_speed;
  return {point_on(piece, on) + ahead * (s - on), ahead,
          cross(ahead, piece.c * 2 + piece.d * (6 * x)) * per_speed * per_speed, speed};
}

}  // namespace underfoot::opendrive
