#include "cli/tools/query/exact_answers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "format/lattice.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

/// Each wait costs a round of the loader, and each page of a disc costs its decoding whether a
/// point lies in it or not. A radius of this many pages balances the two.
constexpr double kDiscPages = 6;
constexpr double kWaitSeconds = 10;
/// Other cursors can take a page's slot between the wait and the query.
constexpr int kRetries = 3;
/// In blocking mode, a group this small is not worth ordering further.
constexpr size_t kSmallGroup = 16;

/// A point's place in the list, and where its page is: the nearest spot on the terrain.
struct Visit {
  Point at;
  size_t index;
};

Box box_around(std::span<const Visit> visits) {
  const auto box_of = [](Point p) { return Box{p.x, p.y, p.x, p.y}; };
  Box box = box_of(visits.front().at);
  for (const Visit& visit : visits) box = box.joined(box_of(visit.at));
  return box;
}

double usual_page_width(const uf_info& info) {
  if (info.pages == 0) return info.base_spacing * kPageCells;
  const double area = (info.bounds[2] - info.bounds[0]) * (info.bounds[3] - info.bounds[1]);
  return std::sqrt(area / static_cast<double>(info.pages));
}

class Tour {
 public:
  Tour(const uf::Terrain& terrain, std::span<const PointRow> points)
      : points_(points),
        cursor_(terrain.cursor()),
        info_(terrain.info()),
        waits_(info_.mode != UF_MODE_BLOCKING && terrain.health().all_resident == 0),
        widest_(kDiscPages * usual_page_width(info_)),
        radius_(widest_) {}

  ExactAnswers run() {
    answers_.samples.resize(points_.size());
    std::vector<Visit> visits;
    visits.reserve(points_.size());
    for (size_t i = 0; i < points_.size(); ++i) {
      if (std::isfinite(points_[i].x) && std::isfinite(points_[i].y)) {
        visits.push_back({nearest_on_terrain(points_[i]), i});
      } else {
        ask(i);
      }
    }
    if (!visits.empty()) visit_all(visits);
    if (answers_.coarse > 0 && answers_.cause.empty()) {
      answers_.cause = info_.mode == UF_MODE_BLOCKING
                           ? "a page is damaged or unreadable; `underfoot verify` names it"
                           : "pages were evicted as they came; give the terrain more memory";
    }
    return std::move(answers_);
  }

 private:
  Point nearest_on_terrain(const PointRow& point) const {
    return {std::clamp(point.x, info_.bounds[0], info_.bounds[2]),
            std::clamp(point.y, info_.bounds[1], info_.bounds[3])};
  }

  /// Halves the group until a disc around it can be resident.
  void visit_all(std::span<Visit> group) {
    const Box box = box_around(group);
    const bool divisible = box.width() > 0 || box.height() > 0;
    const bool together = waits_ ? load(box) : group.size() <= kSmallGroup;
    if (together || !divisible) {
      for (const Visit& visit : group) answer(visit, together);
      return;
    }
    const bool by_x = box.width() > box.height();
    const double low = by_x ? box.xmin : box.ymin, high = by_x ? box.xmax : box.ymax;
    const double middle = std::max(std::midpoint(low, high), std::nextafter(low, high));
    const auto is_low = [=](const Visit& v) { return (by_x ? v.at.x : v.at.y) < middle; };
    const size_t lows = std::partition(group.begin(), group.end(), is_low) - group.begin();
    visit_all(group.first(lows));
    visit_all(group.subspan(lows));
  }

  /// Keeps `radius_` near the largest disc that this cursor's share of the memory holds here.
  bool load(const Box& box) {
    const double radius = std::hypot(box.width(), box.height()) / 2;
    if (radius > radius_) return false;
    const double x = std::midpoint(box.xmin, box.xmax), y = std::midpoint(box.ymin, box.ymax);
    // Standing still, so that the loader does not take the jumps for a vehicle's motion.
    cursor_.hint(x, y, 0, 0);
    const uf_result result = uf_cursor_wait(cursor_.get(), x, y, radius, kWaitSeconds);
    if (result == UF_OK) {
      radius_ = std::min(widest_, radius_ * 1.05);
      return true;
    }
    if (result == UF_ERR_MEMORY && radius > 0) {
      radius_ = radius * 0.75;
      return false;
    }
    answers_.cause = uf_last_error();
    if (result != UF_ERR_BAD_PAGE && result != UF_ERR_MEMORY) waits_ = false;
    return false;
  }

  void answer(const Visit& visit, bool loaded) {
    const Box spot{visit.at.x, visit.at.y, visit.at.x, visit.at.y};
    bool coarse = ask(visit.index);
    for (int retry = 0; coarse && loaded && waits_ && retry < kRetries && load(spot); ++retry) {
      coarse = ask(visit.index);
    }
    if (coarse) ++answers_.coarse;
  }

  /// Returns whether the answer is coarse.
  bool ask(size_t index) {
    const PointRow& point = points_[index];
    answers_.samples[index] = cursor_.query(point.x, point.y, point.z);
    return (answers_.samples[index].status & UF_COARSE) != 0;
  }

  std::span<const PointRow> points_;
  uf::Cursor cursor_;
  uf_info info_;
  bool waits_;  ///< False once waiting is known to be useless.
  double widest_, radius_;
  ExactAnswers answers_;
};

}  // namespace

ExactAnswers exact_answers(const uf::Terrain& terrain, std::span<const PointRow> points) {
  return Tour(terrain, points).run();
}

}  // namespace underfoot
