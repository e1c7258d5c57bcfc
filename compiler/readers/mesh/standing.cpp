#include "compiler/readers/mesh/standing.hpp"

#include <algorithm>

#include "compiler/source/cracks.hpp"

namespace underfoot::mesh {
namespace {

/// Faces this close are one surface: coordinates that have been floats agree no better.
constexpr double kCoincident = 1e-3;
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

}  // namespace

void StandingRules::merge_coincident(std::vector<Hit>& hits) const {
  const auto rank = [&](const Hit& hit) { return (hit.gentle ? 2 : 0) + (looks_up(hit) ? 1 : 0); };
  size_t last = 0;
  for (size_t i = 1; i < hits.size(); ++i) {
    const Hit& hit = hits[i];
    Hit& kept = hits[last];
    if (hit.z - kept.z > kCoincident) {
      hits[++last] = hit;
    } else if (rank(hit) != rank(kept)) {
      if (rank(hit) > rank(kept)) kept = hit;
    } else if (hit.z - kept.z > kRimTolerance || hit.face > kept.face) {
      kept = hit;  // Of faces in one plane, the one drawn last shows.
    }
  }
  if (!hits.empty()) hits.resize(last + 1);
}

Verdict StandingRules::judge(std::span<const Hit> hits, size_t i) const {
  const Hit& hit = hits[i];
  const bool top = i + 1 == hits.size();
  if (tunnel && top && i > 0 && hit.z - hits.front().z >= clearance) return Verdict::roof;
  if (!hit.gentle) return Verdict::steep;
  if (!looks_up(hit)) {
    const auto up = [&](const Hit& above) { return looks_up(above); };
    if (tunnel || std::any_of(hits.begin() + static_cast<ptrdiff_t>(i), hits.end(), up)) {
      return Verdict::underside;
    }
  }
  return is_covered(hits, i) ? Verdict::covered : Verdict::floor;
}

// Nothing would take the place of a floor that a steep face covered, so the foot of a barrier would
// be a hole in the road. In a tunnel, that is how far the bore is opened.
bool StandingRules::is_covered(std::span<const Hit> hits, size_t i) const {
  const auto up = [&](const Hit& hit) { return looks_up(hit); };
  for (auto above = hits.begin() + static_cast<ptrdiff_t>(i) + 1; above != hits.end(); ++above) {
    if (above->z - hits[i].z >= clearance - kRimTolerance) break;
    if (tunnel) return true;
    const auto top = std::find_if(above, hits.end(), up);
    if (above->gentle && (top == hits.end() || top->gentle)) return true;
  }
  return false;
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
    rules.merge_coincident(hits);
    const auto own =
        std::find_if(hits.begin(), hits.end(), [&](const Hit& hit) { return hit.face == &face; });
    const Verdict verdict =
        own == hits.end() ? Verdict::covered : rules.judge(hits, own - hits.begin());
    (verdict == Verdict::floor     ? report.floor
     : verdict == Verdict::steep   ? report.steep
     : verdict == Verdict::covered ? report.covered
                                   : report.underside) += area;
  });
  return report;
}

}  // namespace underfoot::mesh
