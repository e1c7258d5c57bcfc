#include "runtime/query/ray_earthworks.hpp"

namespace underfoot {

namespace {

/// Another piece of a berm takes over once its share of the rise is this much greater.
constexpr double kShareTolerance = 1e-9;

/// How far a line goes from `start` before it leaves the square of the index that it enters there.
struct SquareAhead {
  int64_t i, j;
  double length;

  SquareAhead(Point start, Point step) noexcept
      : i(earthwork_square(start.x + step.x * kLeastStretch)),
        j(earthwork_square(start.y + step.y * kLeastStretch)) {
    const Point corner =
        Point{static_cast<double>(i), static_cast<double>(j)} * kEarthworkSquareMetres;
    // A line along the square's side must not fall out of it by rounding.
    const Box box = Box{corner.x, corner.y, corner.x + kEarthworkSquareMetres,
                        corner.y + kEarthworkSquareMetres}
                        .grown(kLeastStretch);
    length = std::max(LineSpan{}.within(box, start, step).to, kLeastStretch);
  }
};

/// Shortens `length` to where the line next enters or leaves the part, or passes one of its ends.
/// Returns whether it starts inside.
bool stop_at_change(const EarthworkPart& part, Point start, Point step, double& length) noexcept {
  const auto stop_at = [&](double distance) {
    if (distance > kLeastStretch) length = std::min(length, distance);
  };
  const LineSpan inside = part.span_of(start, step);
  if (inside.empty() || inside.to <= kLeastStretch) return false;
  stop_at(inside.from), stop_at(inside.to);
  if (inside.from > kLeastStretch) return false;
  const Point way = part.run();
  if (dot(way, way) >= EarthworkPart::kPoint) {
    const LineSpan beside =
        LineSpan{}.between(dot(start - part.from, way), dot(step, way), 0, dot(way, way));
    stop_at(beside.from), stop_at(beside.to);
  }
  return true;
}

/// 1 - (d / reach)^2 along a line on which the part has no change, if the line is inside it.
std::optional<Polynomial<2>> share_along(const EarthworkPart& part, Point start, Point step,
                                         double length) noexcept {
  const Point middle = start + step * (length / 2), way = part.run();
  const Point at_middle = part.offset_of(middle);
  const double squared_reach = part.reach * part.reach;
  if (!(dot(at_middle, at_middle) < squared_reach)) return {};
  const double along = dot(middle - part.from, way), whole = dot(way, way);
  const bool is_beside = whole >= EarthworkPart::kPoint && along > 0 && along < whole;
  const Point rate = is_beside ? step - way * (dot(step, way) / whole) : step;
  const Point offset = at_middle - rate * (length / 2);
  return Polynomial<2>{1 - dot(offset, offset) / squared_reach,
                       -2 * dot(offset, rate) / squared_reach, -dot(rate, rate) / squared_reach};
}

/// The share that is greatest at the start. Shortens `length` to where another takes over.
Polynomial<2> greatest_share(std::span<const Polynomial<2>> shares, double& length) noexcept {
  const Polynomial<2> best = *std::ranges::max_element(shares);
  for (const Polynomial<2>& other : shares) {
    const Polynomial<2> lead{best[0] - other[0] + kShareTolerance, (best[1] - other[1]) * length,
                             (best[2] - other[2]) * length * length};
    if (lead[0] > std::abs(lead[1]) + std::abs(lead[2])) continue;
    length = std::max(length * first_root(lead).value_or(1), std::min(length, kLeastStretch));
  }
  return best;
}

}  // namespace

EarthworkStretch earthworks_under(const EarthworkTable& table, const PlanLine& line, Stretch wanted,
                                  double end) noexcept {
  EarthworkStretch out{{wanted.from, wanted.from}};
  for (uint32_t squares = 0; squares < kEarthworkSquares; ++squares) {
    const Point start = line.at(out.stretch.to);
    const SquareAhead square(start, line.step);
    double length = std::min(square.length, end - out.stretch.to);
    const double whole_length = length;
    bool is_inside = false;
    out.parts_read += table.for_each_part(square.i, square.j, [&](const auto& part, bool) {
      is_inside |= stop_at_change(part, start, line.step, length);
    });
    if (is_inside && squares > 0) break;
    if (is_inside) {
      std::array<Polynomial<2>, kMaxPartsInSquare> shares;
      size_t count = 0;
      table.for_each_part(square.i, square.j, [&](const EarthworkPart& part, bool ends_earthwork) {
        if (const auto share = share_along(part, start, line.step, length))
          shares[count++] = *share;
        if (!ends_earthwork || count == 0) return;
        const Polynomial<2> share =
            greatest_share({shares.data(), std::exchange(count, 0)}, length);
        for (size_t a = 0; a < share.size(); ++a) {
          for (size_t b = 0; b < share.size(); ++b)
            out.rise[a + b] += part.rise * share[a] * share[b];
        }
      });
    }
    out.moves = is_inside;
    out.stretch.to = length >= end - out.stretch.to ? end : out.stretch.to + length;
    if (is_inside || length < whole_length || out.stretch.to >= wanted.to ||
        out.parts_read >= kMaxPartsInSquare) {
      break;
    }
  }
  return out;
}

}  // namespace underfoot
