#include "runtime/loader/reach.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace underfoot {

namespace {

/// What tyres can do in any direction, in m/s^2.
constexpr double kAcceleration = 8;
/// A box around a slanting path holds several times the pages that are in reach.
constexpr size_t kPagesExaminedPerNeed = 8;
constexpr size_t kMostPagesExamined = 1 << 17;
/// Lets the nearest of the pages under a vehicle go first.
constexpr double kSecondsPerMetre = 1e-4;
/// Covers the rounding of a position, and the tolerance by which a point just beyond the rim counts
/// as inside.
constexpr double kSlack = 1e-5;

double length(double x, double y) {
  return std::sqrt(x * x + y * y);
}

/// The path is the ray along the velocity; leaving it takes time, as does travelling along it.
class TimeOfNeed {
 public:
  TimeOfNeed(const Motion& motion, double radius)
      : position_(motion.position),
        speed_(length(motion.velocity.x, motion.velocity.y)),
        heading_(speed_ > 0 ? Point{motion.velocity.x / speed_, motion.velocity.y / speed_}
                            : Point{}),
        radius_(radius) {}

  double operator()(const Box& box) const {
    const double distance = distance_to(box, position_);
    const double gap = std::max(0.0, distance - radius_);
    const double from_rest = std::sqrt(2 * gap / kAcceleration);
    const double dx = (box.xmin + box.xmax) / 2 - position_.x;
    const double dy = (box.ymin + box.ymax) / 2 - position_.y;
    const double ex = std::abs(heading_.x) / 2, ey = std::abs(heading_.y) / 2;
    const double ahead = dx * heading_.x + dy * heading_.y + box.width() * ex + box.height() * ey;
    double seconds = from_rest;
    if (ahead > 0) {
      const double aside = std::abs(dx * heading_.y - dy * heading_.x) - box.width() * ey -
                           box.height() * ex - radius_;
      const double along =
          2 * gap / (speed_ + std::sqrt(speed_ * speed_ + 2 * kAcceleration * gap));
      seconds = std::max(along, std::sqrt(2 * std::max(0.0, aside) / kAcceleration));
    }
    return seconds + distance * kSecondsPerMetre;
  }

 private:
  Point position_;
  double speed_;
  Point heading_;
  double radius_;
};

Box box_of_reach(const Motion& motion, double seconds, double radius) {
  const Point start = motion.position;
  const Point end{start.x + motion.velocity.x * seconds, start.y + motion.velocity.y * seconds};
  return Box{start.x, start.y, start.x, start.y}
      .joined({end.x, end.y, end.x, end.y})
      .grown(radius + kAcceleration * seconds * seconds / 2);
}

/// Leaves the soonest need of each page, soonest first. Zones of one level can share a page.
void sort_needs(std::vector<Need>& needs) {
  std::sort(needs.begin(), needs.end(), [](const Need& a, const Need& b) {
    return a.key != b.key ? a.key < b.key : a.seconds < b.seconds;
  });
  const auto same_page = [](const Need& a, const Need& b) { return a.key == b.key; };
  needs.erase(std::unique(needs.begin(), needs.end(), same_page), needs.end());
  std::sort(needs.begin(), needs.end(),
            [](const Need& a, const Need& b) { return a.seconds < b.seconds; });
}

}  // namespace

double distance_to(const Box& box, Point point) {
  return length(std::max({box.xmin - point.x, 0.0, point.x - box.xmax}),
                std::max({box.ymin - point.y, 0.0, point.y - box.ymax}));
}

ReachFinder::ReachFinder(const TerrainView& view)
    : view_(view),
      scale_(PositionScale::of(view.header->lattice, view.header->finest_level)),
      visited_(view.zones.size()) {}

std::vector<Need> ReachFinder::ahead_of(const Motion& motion, double horizon, size_t limit) {
  std::vector<Need> needs{{page_at(motion.position), 0}};
  const size_t most = std::min(kPagesExaminedPerNeed * limit, kMostPagesExamined);
  double radius = kVehicleRadius;
  for (int attempt = 0; !gather(motion.position, box_of_reach(motion, horizon, radius), most);
       ++attempt) {
    // So many pages could not be held anyway, so shorten the horizon, and in the end narrow the box
    // too.
    if (attempt == 64) return needs;
    horizon *= 0.75;
    if (horizon < 0.25) radius *= 0.75;
  }
  const TimeOfNeed time_of_need(motion, radius);
  for_each_gathered_page([&](PageKey key, const Box& box) {
    const double seconds = time_of_need(box);
    if (seconds <= horizon + radius * kSecondsPerMetre) needs.push_back({key.packed(), seconds});
  });
  sort_needs(needs);
  needs.resize(std::min(needs.size(), limit));
  return needs;
}

std::optional<std::vector<uint64_t>> ReachFinder::within(const Disc& disc, size_t limit) {
  const Point centre = disc.centre;
  const double radius = disc.radius + kSlack;
  if (!gather(centre, Box{centre.x, centre.y, centre.x, centre.y}.grown(radius),
              kPagesExaminedPerNeed * limit)) {
    return std::nullopt;
  }
  // A point beyond the rim is answered from the nearest point on it, which is no further from the
  // nearest point to the centre.
  const Box bounds = view_.header->lattice.box(view_.header->finest_level, view_.header->extent);
  const Point nearest{std::clamp(centre.x, bounds.xmin, bounds.xmax),
                      std::clamp(centre.y, bounds.ymin, bounds.ymax)};
  std::vector<Need> needs{{page_at(centre), 0}};
  for_each_gathered_page([&](PageKey key, const Box& box) {
    const double distance = distance_to(box, nearest);
    if (distance <= radius) needs.push_back({key.packed(), distance});
  });
  sort_needs(needs);
  std::vector<uint64_t> keys(needs.size());
  std::transform(needs.begin(), needs.end(), keys.begin(), [](const Need& n) { return n.key; });
  return keys;
}

bool ReachFinder::gather(Point start, const Box& box, size_t most) {
  const CellRect cells = cells_of(box), first = cells_of({start.x, start.y, start.x, start.y});
  size_t pages = 0;
  pieces_.clear();
  ++walk_;
  const auto visit = [&](uint32_t id) {
    const ZoneRecord& zone = view_.zones[id];
    const CellRect part = zone.rect.clipped(cells);
    if (part.empty() || std::exchange(visited_[id], walk_) == walk_) return;
    pieces_.push_back(
        {&zone, part.coarsened(zone.level - view_.header->finest_level + kPageShift)});
    pages += pieces_.back().pages.area();
  };
  visit(find_zone(view_.zone_nodes.data(), first.x0, first.y0));
  for (size_t next = 0; next < pieces_.size() && pages <= most; ++next) {
    for (const Side side : {kTop, kBottom, kLeft, kRight}) {
      for (const uint32_t id : view_.neighbours_of(*pieces_[next].zone, side)) visit(id);
    }
  }
  return pages <= most;
}

template <class Visit>
void ReachFinder::for_each_gathered_page(Visit&& visit) const {
  const Lattice& lattice = view_.header->lattice;
  for (const auto& [zone, pages] : pieces_) {
    const Box bounds = lattice.box(view_.header->finest_level, zone->rect);
    const double side = lattice.spacing(zone->level + kPageShift);
    for (int32_t j = pages.y0; j < pages.y1; ++j) {
      for (int32_t i = pages.x0; i < pages.x1; ++i) {
        const double x = lattice.origin.x + i * side, y = lattice.origin.y + j * side;
        visit(PageKey{zone->level, i, j},
              Box{std::max(x, bounds.xmin), std::max(y, bounds.ymin),
                  std::min(x + side, bounds.xmax), std::min(y + side, bounds.ymax)});
      }
    }
  }
}

uint64_t ReachFinder::page_at(Point point) const {
  const CellRect cell = cells_of({point.x, point.y, point.x, point.y});
  const int level = view_.zones[find_zone(view_.zone_nodes.data(), cell.x0, cell.y0)].level;
  const CellRect page = cell.coarsened(level - view_.header->finest_level + kPageShift);
  return PageKey{level, page.x0, page.y0}.packed();
}

CellRect ReachFinder::cells_of(const Box& box) const {
  const CellRect& extent = view_.header->extent;
  const Point low = scale_.cells(box.xmin, box.ymin), high = scale_.cells(box.xmax, box.ymax);
  const auto cell = [](double at, int32_t first, int32_t end) {
    return static_cast<int32_t>(std::clamp<double>(std::floor(at), first, end - 1));
  };
  return {cell(low.x, extent.x0, extent.x1), cell(low.y, extent.y0, extent.y1),
          cell(high.x, extent.x0, extent.x1) + 1, cell(high.y, extent.y0, extent.y1) + 1};
}

}  // namespace underfoot
