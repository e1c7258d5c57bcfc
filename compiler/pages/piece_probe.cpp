#include "compiler/pages/piece_probe.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/pages/limits.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

/// In metres of height. A curved threshold is drawn as straight lines that keep this close to it.
constexpr double kThresholdSlack = 3e-4;

}  // namespace

bool divides(const CutLine& line, const Outline& outline, double least) {
  bool behind = false, ahead = false;
  for (const Point corner : outline) {
    const double distance = line.distance_to(corner);
    behind |= distance<-least, ahead |= distance> least;
  }
  return behind && ahead;
}

void PieceProbe::look_at(const Outline& outline) {
  outline_ = outline;
  middle_ = middle_of(outline);
  around_.box = frame_.in_metres(box_around(outline));
  around_.thresholds.clear();
  around_.flags_vary = around_.materials_vary = false;
  columns_.around = &around_;
  const Point at = frame_.in_metres(middle_);
  input_.source.sample({&at, 1}, columns_);
  if (column().size() > kMaxSheets) refuse_surfaces(input_, at);
  for (const Surface& surface : column()) check_height(input_, at, surface.z);
}

bool PieceProbe::is_uniform() const {
  const auto may_change = [&](const Threshold& one) { return one.curved || line_of(one, middle_); };
  return !around_.flags_vary && !around_.materials_vary &&
         std::ranges::none_of(around_.thresholds, may_change);
}

std::optional<CutLine> PieceProbe::line_of(const Threshold& threshold, Point at) const {
  const Point rise{threshold.gradient.x * frame_.spacing(),
                   threshold.gradient.y * frame_.spacing()};
  const double squared = rise.x * rise.x + rise.y * rise.y;
  const double reach = (around_.box.width() + around_.box.height()) / frame_.spacing();
  if (!(threshold.difference * threshold.difference < squared * reach * reach)) return std::nullopt;
  const double back = threshold.difference / squared;
  const CutLine line = frame_.line({at.x - rise.x * back, at.y - rise.y * back}, rise);
  return divides(line, outline_, kLeastCut / frame_.spacing()) ? std::optional(line) : std::nullopt;
}

std::optional<CutLine> PieceProbe::threshold_line() {
  std::optional<CutLine> nearest;
  bool any_curved = false;
  for (const Threshold& threshold : around_.thresholds) {
    any_curved |= threshold.curved;
    const auto line = threshold.curved ? std::nullopt : line_of(threshold, middle_);
    if (line && (!nearest ||
                 std::abs(line->distance_to(middle_)) < std::abs(nearest->distance_to(middle_))))
      nearest = line;
  }
  // A curved one is looked for towards each corner, and the middle of each side.
  for (size_t k = 0; any_curved && !nearest && k < 2 * outline_.size(); ++k) {
    nearest =
        curved_line_towards(along(outline_[k / 2], outline_[(k + 1) / 2 % outline_.size()], 0.5));
  }
  return nearest;
}

std::span<const Threshold> PieceProbe::thresholds_at(Point p) {
  const Point at = frame_.in_metres(p);
  other_around_.box = {at.x, at.y, at.x, at.y};
  other_around_.thresholds.clear();
  other_columns_.around = &other_around_;
  input_.source.sample({&at, 1}, other_columns_);
  return other_around_.thresholds;
}

// Two points of one piece make the same comparisons in the same order, up to the first that comes
// out differently. The line is that threshold's tangent where it passes between them.
std::optional<CutLine> PieceProbe::curved_line_towards(Point far) {
  const double length = std::hypot(far.x - middle_.x, far.y - middle_.y) * frame_.spacing();
  if (length < kLeastTolerance) return std::nullopt;
  far = along(far, middle_, kLeastTolerance / 2 / length);
  const auto agree = [](const Threshold& a, const Threshold& b) {
    return (a.difference > 0) == (b.difference > 0);
  };
  const std::span<const Threshold> there = thresholds_at(far);
  const auto [own, other] = std::ranges::mismatch(around_.thresholds, there, agree);
  if (own == around_.thresholds.end() || other == there.end() || !own->curved ||
      std::abs(other->difference) < kThresholdSlack) {
    return std::nullopt;
  }
  const size_t index = own - around_.thresholds.begin();
  Point near = middle_;
  double before = own->difference, after = other->difference;
  constexpr int kMostSteps = 12;
  for (int step = 0; step < kMostSteps; ++step) {
    const Point at = along(near, far, std::clamp(before / (before - after), 0.02, 0.98));
    const std::span<const Threshold> between = thresholds_at(at);
    if (index >= between.size()) break;
    const Threshold& found = between[index];
    if (std::abs(found.difference) < kThresholdSlack / 4) return line_of(found, at);
    if (agree(found, *own)) {
      near = at, before = found.difference;
    } else {
      far = at, after = found.difference;
    }
  }
  return std::nullopt;
}

bool PieceProbe::is_edge_between(Point a, Point b) {
  other_columns_.around = nullptr;
  input_.source.sample(std::array{frame_.in_metres(a), frame_.in_metres(b)}, other_columns_);
  const std::span<const Surface> first = other_columns_[0], second = other_columns_[1];
  return !first.empty() && !second.empty() &&
         !std::ranges::equal(first, second, &Surface::has_shape_of);
}

}  // namespace underfoot
