#include "compiler/readers/mesh/standing.hpp"

#include <algorithm>

#include "compiler/source/cracks.hpp"
#include "format/convex.hpp"
#include "format/provenance.hpp"

namespace underfoot::mesh {
namespace {

/// Faces this close are one surface: coordinates that have been floats agree no better.
constexpr double kCoincident = 1e-3;
/// Of faces this close, the last in the file shows.
constexpr double kSamePlane = 1e-4;
constexpr int kSurveyPoints = 16384;

/// Calls `visit(face, point, area that it stands for)` for points spread evenly over the faces.
template <class Visit>
void survey(const Faces& faces, Visit&& visit) {
  double total = 0;
  for (const Face& face : faces.all()) total += face.area();
  const double share = total / kSurveyPoints;
  double reached = 0;
  int count = 0;
  for (const Face& face : faces.all()) {
    for (reached += face.area(); count < kSurveyPoints && (count + 0.5) * share < reached;
         ++count) {
      // Multiples of these two irrational numbers fill a square evenly.
      const double s = std::fmod((count + 1) * 0.7548776662466927, 1);
      const double t = std::fmod((count + 1) * 0.5698402909980532, 1);
      visit(face, s + t > 1 ? face.at(1 - s, 1 - t) : face.at(s, t), share);
    }
  }
}

/// 1 if the surface of `hits[i]` looks up, -1 if it looks down, 0 if it is drawn from both sides.
int facing_of(const std::vector<Hit>& hits, size_t i) {
  const bool up = hits[i].face->up;
  const bool both = std::any_of(hits.begin(), hits.end(), [&](const Hit& other) {
    return std::abs(other.z - hits[i].z) <= kCoincident && other.face->up != up;
  });
  return both ? 0 : up ? 1 : -1;
}

/// The verdicts on one column.
class ColumnJudge {
 public:
  ColumnJudge(const StandingRules& rules, std::vector<Hit>& hits, Neighbourhood* around)
      : rules_(rules), hits_(hits), around_(around) {}

  void run() {
    merge_coincident();
    for (size_t i = 0; i < hits_.size(); ++i) hits_[i].verdict = verdict_on(i);
    if (!rules_.tunnel) keep_steep_ground();
  }

 private:
  void merge_coincident() {
    const auto rank = [&](const Hit& hit) {
      return (hit.face->steep ? 0 : 2) + (rules_.looks_up(hit) ? 1 : 0);
    };
    size_t last = 0;
    for (size_t i = 1; i < hits_.size(); ++i) {
      const Hit& hit = hits_[i];
      Hit& kept = hits_[last];
      if (!is_within(hit, kept, kCoincident, around_)) {
        hits_[++last] = hit;
      } else if (rank(hit) != rank(kept)) {
        if (rank(hit) > rank(kept)) kept = hit;
      } else if (!is_within(hit, kept, kSamePlane, around_) || hit.face->order > kept.face->order) {
        kept = hit;
      }
    }
    hits_.resize(last + 1);
  }

  bool has_room(const Hit& floor, const Hit& ceiling) const {
    return is_above(ceiling, floor, rules_.clearance - kRimTolerance, around_);
  }

  /// The first hit from `i` on that looks up, or null.
  const Hit* next_looking_up(size_t i) const {
    while (i < hits_.size() && !rules_.looks_up(hits_[i])) ++i;
    return i < hits_.size() ? &hits_[i] : nullptr;
  }

  bool is_underside(size_t i) const {
    return !rules_.looks_up(hits_[i]) && (rules_.tunnel || next_looking_up(i) != nullptr);
  }

  Verdict verdict_on(size_t i) const {
    const bool top = i + 1 == hits_.size();
    if (rules_.tunnel && top && i > 0 && has_room(hits_.front(), hits_[i])) return Verdict::roof;
    if (hits_[i].face->steep) return Verdict::steep;
    if (is_underside(i)) return Verdict::underside;
    return is_covered(i) ? Verdict::covered : Verdict::floor;
  }

  /// Whether a hit has less than the clearance under something with a gentle top. A steep face
  /// covers nothing, so a road runs on under a barrier's flank. In a tunnel it does, because that
  /// is how far the bore is opened.
  bool is_covered(size_t i) const {
    for (size_t above = i + 1; above < hits_.size() && !has_room(hits_[i], hits_[above]); ++above) {
      const Hit* top = next_looking_up(above);
      if (rules_.tunnel || (!hits_[above].face->steep && (top == nullptr || !top->face->steep)))
        return true;
    }
    return false;
  }

  /// A wheel would fall through a steep face that has no floor under it, and through a bank whose
  /// floor is far below.
  void keep_steep_ground() {
    const Hit* kept = nullptr;
    for (size_t i = hits_.size(); i-- > 0;) {
      Hit& hit = hits_[i];
      if (hit.verdict != Verdict::steep || is_underside(i)) continue;
      const auto under = std::span(hits_).first(i);
      const auto floor =
          std::ranges::find(under.rbegin(), under.rend(), Verdict::floor, &Hit::verdict);
      if (floor != under.rend() && !(hit.face->bank && has_room(*floor, hit))) continue;
      if (is_covered(i) || (kept != nullptr && !has_room(hit, *kept))) continue;
      hit.verdict = Verdict::floor;
      kept = &hit;
    }
  }

  const StandingRules& rules_;
  std::vector<Hit>& hits_;
  Neighbourhood* around_;
};

/// Where a steep face ends on a floor: 1 at its foot, 2 at its top, and 0 elsewhere.
int floor_beyond(const Faces& faces, const Face& face, int side, std::vector<Hit>& hits) {
  const Vec3 &a = face.corners[side], &b = face.corners[(side + 1) % 3], middle = along(a, b, 0.5);
  const double per_length = 1 / std::hypot(b.x - a.x, b.y - a.y);
  const Point out{(b.y - a.y) * per_length, (a.x - b.x) * per_length};
  faces.find_hits({middle.x + out.x * kLeastTolerance, middle.y + out.y * kLeastTolerance}, hits);
  const auto is_floor = [&](const Hit& hit) {
    return !hit.face->steep && hit.face->up == face.up && std::abs(hit.z - middle.z) <= kCrackWidth;
  };
  if (std::ranges::none_of(hits, is_floor)) return 0;
  return face.plane.dzdx * out.x + face.plane.dzdy * out.y < 0 ? 1 : 2;
}

}  // namespace

void StandingRules::judge(std::vector<Hit>& hits, Neighbourhood* around) const {
  if (!hits.empty()) ColumnJudge(*this, hits, around).run();
}

void mark_banks(Faces& faces, const StandingRules& rules) {
  const std::span<Face> all = faces.all();
  std::vector<bool> seen(all.size());
  std::vector<uint32_t> slope;
  std::vector<Hit> hits;
  for (uint32_t seed = 0; seed < all.size(); ++seed) {
    if (seen[seed] || !all[seed].steep || all[seed].wall || all[seed].up == rules.inside_out)
      continue;
    seen[seed] = true;
    slope.assign(1, seed);
    int ends = 0;
    for (size_t k = 0; k < slope.size(); ++k) {
      const Face& face = all[slope[k]];
      for (int side = 0; side < 3; ++side) {
        const uint32_t next = face.across[side];
        if (next == kNoFace || !all[next].steep) {
          ends |= floor_beyond(faces, face, side, hits);
        } else if (!seen[next]) {
          seen[next] = true;
          slope.push_back(next);
        }
      }
    }
    for (const uint32_t id : slope) all[id].bank = ends == 3;
  }
}

bool is_inside_out(const Faces& faces, bool tunnel) {
  std::vector<Hit> hits;
  double up = 0;
  survey(faces, [&](const Face&, Point p, double area) {
    faces.find_hits(p, hits);
    if (hits.empty()) return;
    // A thin tube is meant to be seen from within, so its floor says which way is up. One with
    // thick walls is met four times, and an open slab twice within its thickness.
    const bool thin_tube = tunnel && hits.size() % 4 != 0 &&
                           hits.back().z - hits.front().z > StandingRules().clearance;
    // The point could have been sampled from any face over it, so its weight is shared among them.
    up +=
        area / static_cast<double>(hits.size()) * facing_of(hits, thin_tube ? 0 : hits.size() - 1);
  });
  return up < 0;
}

AreaReport measure_areas(const Faces& faces, const StandingRules& rules) {
  AreaReport report;
  std::vector<Hit> hits;
  survey(faces, [&](const Face& face, Point p, double area) {
    faces.find_hits(p, hits);
    rules.judge(hits, nullptr);
    const auto own =
        std::find_if(hits.begin(), hits.end(), [&](const Hit& hit) { return hit.face == &face; });
    const Verdict verdict = own == hits.end() ? Verdict::covered : own->verdict;
    (verdict == Verdict::floor     ? report.floor
     : verdict == Verdict::steep   ? report.steep
     : verdict == Verdict::covered ? report.covered
                                   : report.underside) += area;
  });
  return report;
}

}  // namespace underfoot::mesh
