#include "compiler/readers/opendrive/blend_finder.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>

#include "format/convex.hpp"
#include "format/provenance.hpp"

namespace underfoot::opendrive {
namespace {

/// In metres. Roads that overlap by less than this only meet.
constexpr double kLeastOverlap = 0.2;

class BlendFinder {
 public:
  BlendFinder(const Network& network, const LaneMap& map, double level)
      : network_(network),
        map_(map),
        level_(level),
        is_member_(map.spans().size()),
        worst_of_(map.spans().size()),
        groups_(map.spans().size()) {
    for (const Junction& junction : network.junctions) {
      if (junction.grid) gridded_[junction.id] = &junction;
    }
    for (const Run& run : map.runs()) {
      std::vector<bool>& own = carriageways_.emplace_back();
      for (const LanePart& part : run.lanes) own.push_back(is_carriageway(part.lane()));
    }
  }

  Blends find() {
    std::map<std::string, uint32_t> first_of_junction;
    for (size_t k = 0; k < map_.runs().size(); ++k) {
      const Span& span = *map_.runs()[k].span;
      const std::string& junction = span.road().junction;
      probe(k);
      if (junction.empty() || (std::ranges::count(carriageways_[k], true) == 0 && !grid_of(span)))
        continue;
      is_member_[span.id()] = true;
      groups_.union_set(first_of_junction.emplace(junction, span.id()).first->second, span.id());
    }
    for (const auto& [spans, overlap] : overlaps_) {
      // A ramp that climbs away over another road is no mistake, and keeps its own heights.
      if (stacked_.contains({overlap.first, overlap.second})) continue;
      is_member_[spans.first] = is_member_[spans.second] = true;
      if (overlap.height > worst_of_[spans.first].height) worst_of_[spans.first] = overlap;
    }
    for (const auto& [a, b] : touches_) {
      // An elevation grid is its junction's alone.
      if (is_member_[a] && is_member_[b] && !grid_of(map_.spans()[a]) && !grid_of(map_.spans()[b]))
        groups_.union_set(a, b);
    }
    return gather();
  }

 private:
  const Junction* grid_of(const Span& span) const {
    const auto found = gridded_.find(span.road().junction);
    return found == gridded_.end() ? nullptr : found->second;
  }

  /// Looks for other carriageways inside the run's own, and just past the ends of its span.
  void probe(size_t index) {
    const Run& run = map_.runs()[index];
    const Interval road = run.span->road().along, span = run.span->along();
    for (size_t lane = 0; lane < run.lanes.size(); ++lane) {
      if (!carriageways_[index][lane]) continue;
      const auto across = [&](size_t line, int place) {
        const double inset = std::min(kLeastOverlap / std::max(run.width(line, lane), 1e-9), 0.5);
        return along(run.corner(line, lane), run.corner(line, lane + 1),
                     std::array{inset, 0.5, 1 - inset}[place]);
      };
      for (size_t line = 0; line + 1 < run.lines.size(); ++line) {
        if (run.width(line, lane) + run.width(line + 1, lane) < 2 * kLeastOverlap) continue;
        const double from = run.lines[line].s, to = run.lines[line + 1].s;
        for (double s = std::ceil(2 * from) / 2; s < to; s += 0.5) {
          if (s < road.low + kLeastOverlap || s > road.high - kLeastOverlap) continue;
          for (int place = 0; place < 3; ++place) {
            look_at(*run.span, s,
                    along(across(line, place), across(line + 1, place), (s - from) / (to - from)),
                    0);
          }
        }
      }
      for (const size_t line : {size_t{0}, run.lines.size() - 1}) {
        if (line == 0 ? run.along.low != span.low : run.along.high != span.high) continue;
        const Point out = left_of(run.lines[line].left) * (line == 0 ? 1 : -1);
        for (const double past : {0.01, 0.1, 0.5}) {
          for (int place = 0; place < 3; ++place)
            look_at(*run.span, run.lines[line].s, across(line, place) + out * past, past);
        }
      }
    }
  }

  /// `p` lies `past` the end of the span, or else inside it.
  void look_at(const Span& span, double s, Point p, double past) {
    constexpr double kSamePass = 10;
    map_.find_hits(p, hits_);
    for (const LaneMap::Hit& hit : hits_) {
      const Run& run = map_.runs()[hit.run];
      const Span& other = *run.span;
      if (&other == &span || !carriageways_[hit.run][hit.lane]) continue;
      const double height = std::abs(Patch(span).height(p) - Patch(other).height(p));
      const bool are_plain =
          past == 0 && span.road().junction.empty() && other.road().junction.empty();
      if (are_plain && height > level_) stacked_.emplace(&span.road(), &other.road());
      if (height > level_) continue;
      touches_.emplace(span.id(), other.id());
      const bool is_one_pass = &other.road() == &span.road() && s > run.along.low - kSamePass &&
                               s < run.along.high + kSamePass;
      if (height <= kLeastTolerance || is_one_pass || past > 0.01) continue;
      Disagreement& worst = are_plain ? overlaps_[{span.id(), other.id()}] : worst_of_[span.id()];
      if (height > worst.height) worst = {height, p, &span.road(), &other.road()};
    }
  }

  std::vector<Blend::Arm> arms_of(const std::set<uint32_t>& touched,
                                  const Junction* gridded) const {
    std::vector<Blend::Arm> arms;
    for (const uint32_t id : touched) {
      Blend::Arm& arm = arms.emplace_back(Blend::Arm{&map_.spans()[id]});
      const Interval along = arm.span->along();
      for (size_t k = 0; gridded != nullptr && k < gridded->transitions.size(); ++k) {
        const auto [road, s, length] = gridded->transitions[k];
        if (&network_.roads[road] == &arm.span->road() &&
            std::min(std::abs(s - along.low), std::abs(s - along.high)) < 0.01)
          arm.s = s, arm.transition = std::clamp(length, 0.0, 1000.0);
      }
    }
    return arms;
  }

  Blends gather() {
    struct Group {
      std::vector<const Span*> members;
      std::set<uint32_t> touched;
    };
    std::map<size_t, Group> groups;
    for (const Span& span : map_.spans()) {
      if (is_member_[span.id()]) groups[groups_.find_set(span.id())].members.push_back(&span);
    }
    for (const auto& [a, b] : touches_) {
      if (is_member_[a] && !is_member_[b]) groups[groups_.find_set(a)].touched.insert(b);
    }
    Blends blends;
    blends.of_span.resize(map_.spans().size());
    for (auto& [root, group] : groups) {
      const Junction* gridded = grid_of(*group.members.front());
      if (gridded != nullptr) add_joined_roads(*gridded, group.touched);
      const Blend& blend = blends.all.emplace_back(
          std::move(group.members), arms_of(group.touched, gridded), gridded, level_);
      bool disagrees = false;
      for (const Span* span : blend.members()) {
        blends.of_span[span->id()] = &blend;
        const Disagreement& own = worst_of_[span->id()];
        if (gridded != nullptr || own.height == 0) continue;
        disagrees = true;
        if (own.height > blends.worst.height) blends.worst = own;
      }
      blends.disagreeing += disagrees ? 1 : 0;
    }
    return blends;
  }

  /// Under a grid, connecting roads need have no heights, and so may not have found their arms.
  void add_joined_roads(const Junction& junction, std::set<uint32_t>& touched) const {
    for (const Junction::Transition& joint : junction.transitions) {
      for (const Span& span : map_.spans()) {
        if (&span.road() == &network_.roads[joint.road] && !is_member_[span.id()] &&
            joint.s > span.along().low - 0.01 && joint.s < span.along().high + 0.01)
          touched.insert(span.id());
      }
    }
  }

  const Network& network_;
  const LaneMap& map_;
  double level_;
  std::map<std::string, const Junction*> gridded_;
  std::vector<std::vector<bool>> carriageways_;  ///< For each lane of each run.
  std::vector<bool> is_member_;
  std::vector<Disagreement> worst_of_;
  std::set<std::pair<uint32_t, uint32_t>> touches_;
  /// Of roads that are in no junction: the spans that disagree, and the roads that become levels.
  std::map<std::pair<uint32_t, uint32_t>, Disagreement> overlaps_;
  std::set<std::pair<const Road*, const Road*>> stacked_;
  boost::disjoint_sets_with_storage<> groups_;
  std::vector<LaneMap::Hit> hits_;
};

}  // namespace

Blends find_blends(const Network& network, const LaneMap& map, double level) {
  return BlendFinder(network, map, level).find();
}

}  // namespace underfoot::opendrive
