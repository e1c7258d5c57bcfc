#include "compiler/readers/cloud/smrf_corrections.hpp"

#include <algorithm>
#include <array>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <span>

#include "compiler/readers/cloud/smrf_grid.hpp"

namespace underfoot::smrf {

namespace {

// Lengths are in cells. The values lie in the middle of a wide range that gives much the same error
// on the ISPRS samples.
constexpr int kNeighbours = 8;
constexpr int kFurthestNeighbour = 10;
constexpr float kSmoothStep = 0.25F, kSmoothSlope = 0.15F;
constexpr float kLowestWall = 2;
constexpr float kSpikeHeight = 0.3F;
constexpr float kPlaneStep = 0.3F, kPlaneSlope = 0.7F;
constexpr float kRegrowthStep = 0.15F, kRegrowthSlope = 0.1F;
/// More rounds would let the ground grow out along the decks of bridges.
constexpr int kRegrowthRounds = 4;

struct Neighbour {
  uint32_t index;
  float distance;
};

/// The nearest first.
struct Neighbours {
  std::array<Neighbour, kNeighbours> nearest{};
  int count = 0;

  const Neighbour* begin() const { return nearest.data(); }
  const Neighbour* end() const { return nearest.data() + count; }
  bool has_room_at(float distance) const {
    return count < kNeighbours || distance < nearest.back().distance;
  }
  void add(Neighbour neighbour) {
    int at = count < kNeighbours ? count++ : kNeighbours - 1;
    for (; at > 0 && neighbour.distance < nearest[at - 1].distance; --at) {
      nearest[at] = nearest[at - 1];
    }
    nearest[at] = neighbour;
  }
};

/// Weighted least squares for z = height + along_x x + along_y y.
class PlaneFit {
 public:
  struct Plane {
    float height, along_x, along_y;
  };

  void add(const Candidate& point, const Candidate& origin, float weight) {
    const double x = point.x - origin.x, y = point.y - origin.y, z = point.z - origin.z;
    w_ += weight, x_ += weight * x, y_ += weight * y, z_ += weight * z;
    xx_ += weight * x * x, xy_ += weight * x * y, yy_ += weight * y * y;
    xz_ += weight * x * z, yz_ += weight * y * z;
  }

  /// `damping` pulls the slopes towards zero, which settles them where the points lie in a line.
  Plane best(double damping) const {
    const double x = x_ / w_, y = y_ / w_, z = z_ / w_;
    const Plane slopes = solve(xx_ - x * x_ + damping, xy_ - x * y_, yy_ - y * y_ + damping,
                               xz_ - x * z_, yz_ - y * z_);
    return {float(z - slopes.along_x * x - slopes.along_y * y), slopes.along_x, slopes.along_y};
  }
  Plane through_origin(double damping) const {
    return solve(xx_ + damping, xy_, yy_ + damping, xz_, yz_);
  }

 private:
  static Plane solve(double xx, double xy, double yy, double xz, double yz) {
    const double determinant = xx * yy - xy * xy;
    return {0, float((xz * yy - yz * xy) / determinant), float((yz * xx - xz * xy) / determinant)};
  }

  double w_ = 0, x_ = 0, y_ = 0, z_ = 0, xx_ = 0, xy_ = 0, yy_ = 0, xz_ = 0, yz_ = 0;
};

class Corrector {
 public:
  Corrector(std::span<Candidate> candidates, int columns, int rows)
      : candidates_(candidates),
        columns_(columns),
        rows_(rows),
        by_cell_(size_t(columns) * rows, kNone) {
    for (uint32_t at = 0; at < candidates.size(); ++at) by_cell_[candidates[at].cell] = at;
    neighbours_.reserve(candidates.size());
    for (const Candidate& point : candidates) neighbours_.push_back(neighbours_of(point, false));
  }

  /// Joins the candidates into smooth surfaces. One is a roof if the openings cut most of it, or if
  /// most of its outline is the top of a wall.
  void drop_roofs() {
    const auto count = uint32_t(candidates_.size());
    boost::disjoint_sets_with_storage<> surfaces(count);
    for (uint32_t at = 0; at < count; ++at) {
      for (const Neighbour& other : neighbours_[at]) {
        if (is_smooth(at, other, kSmoothStep, kSmoothSlope)) surfaces.union_set(at, other.index);
      }
    }
    struct Tally {
      uint32_t ground = 0, cut = 0, walls = 0, other_outline = 0;
    };
    std::vector<Tally> tallies(count);
    for (uint32_t at = 0; at < count; ++at) {
      const size_t surface = surfaces.find_set(at);
      Tally& tally = tallies[surface];
      ++(candidates_[at].is_ground ? tally.ground : tally.cut);
      for (const Neighbour& other : neighbours_[at]) {
        if (surfaces.find_set(other.index) == surface) continue;
        const float drop = candidates_[at].z - candidates_[other.index].z;
        ++(drop > kLowestWall ? tally.walls : tally.other_outline);
      }
    }
    // The survey's own rim is no wall. It counts as much as a wall's top, where each point has
    // three neighbours below it.
    for (const uint32_t at : rim()) tallies[surfaces.find_set(at)].other_outline += 3;
    for (uint32_t at = 0; at < count; ++at) {
      const Tally& tally = tallies[surfaces.find_set(at)];
      if (tally.cut > tally.ground || tally.walls > 2 * tally.other_outline) {
        candidates_[at].is_ground = false;
      }
    }
  }

  /// Drops the ground that stands above the plane of the ground around it.
  void drop_spikes() {
    std::vector<Candidate*> spikes;
    for (Candidate& point : candidates_) {
      if (!point.is_ground) continue;
      const Neighbours around = neighbours_of(point, true);
      if (around.count < kNeighbours) continue;
      PlaneFit fit;
      for (const auto [index, distance] : around) {
        fit.add(candidates_[index], point, 1 / (1 + distance));
      }
      const auto [height, along_x, along_y] = fit.best(0.01);
      const float slope = std::sqrt(along_x * along_x + along_y * along_y);
      if (-height > kSpikeHeight + slope) spikes.push_back(&point);
    }
    for (Candidate* spike : spikes) spike->is_ground = false;
  }

  /// Takes back each point that continues the planes of two of its neighbours on the ground.
  void regrow() {
    std::vector<Candidate*> regrown;
    for (uint32_t at = 0; at < candidates_.size(); ++at) {
      Candidate& point = candidates_[at];
      if (point.is_ground) continue;
      int agreeing = 0;
      for (const auto [index, distance] : neighbours_[at]) {
        const Candidate& other = candidates_[index];
        if (!other.is_ground) continue;
        const PlaneFit::Plane plane = ground_plane_at(index);
        const float expected =
            other.z + plane.along_x * (point.x - other.x) + plane.along_y * (point.y - other.y);
        agreeing += std::abs(point.z - expected) < kRegrowthStep + kRegrowthSlope * distance;
      }
      if (agreeing >= 2) regrown.push_back(&point);
    }
    for (Candidate* point : regrown) point->is_ground = true;
  }

 private:
  static constexpr uint32_t kNone = ~0U;

  /// Searches square rings of cells, until no further ring can hold a nearer point.
  Neighbours neighbours_of(const Candidate& point, bool only_ground) const {
    const int column = int(point.cell % columns_), row = int(point.cell / columns_);
    Neighbours found;
    for (int ring = 1; ring <= kFurthestNeighbour && found.has_room_at(float(ring - 1)); ++ring) {
      for_each_in_ring(columns_, rows_, column, row, ring, [&](size_t cell) {
        const uint32_t index = by_cell_[cell];
        if (index == kNone || (only_ground && !candidates_[index].is_ground)) return;
        const float dx = candidates_[index].x - point.x, dy = candidates_[index].y - point.y;
        const float distance = std::sqrt(dx * dx + dy * dy);
        if (found.has_room_at(distance)) found.add({index, distance});
      });
    }
    return found;
  }

  bool is_smooth(uint32_t at, Neighbour other, float step, float slope) const {
    return std::abs(candidates_[other.index].z - candidates_[at].z) < step + slope * other.distance;
  }

  /// The first and the last candidate of each row and of each column.
  std::vector<uint32_t> rim() const {
    std::vector<uint32_t> first(rows_ + columns_, kNone), last = first;
    for (uint32_t at = 0; at < candidates_.size(); ++at) {
      const uint32_t cell = candidates_[at].cell;
      for (const uint32_t line : {cell / columns_, rows_ + cell % columns_}) {
        first[line] = std::min(first[line], at);
        last[line] = at;
      }
    }
    first.insert(first.end(), last.begin(), last.end());
    std::erase(first, kNone);
    return first;
  }

  PlaneFit::Plane ground_plane_at(uint32_t at) const {
    PlaneFit fit;
    for (const Neighbour& other : neighbours_[at]) {
      if (candidates_[other.index].is_ground && is_smooth(at, other, kPlaneStep, kPlaneSlope)) {
        fit.add(candidates_[other.index], candidates_[at], 1);
      }
    }
    return fit.through_origin(1);
  }

  std::span<Candidate> candidates_;
  int columns_, rows_;
  std::vector<uint32_t> by_cell_;
  std::vector<Neighbours> neighbours_;
};

}  // namespace

void correct_verdicts(std::vector<Candidate>& candidates, int columns, int rows) {
  Corrector corrector(candidates, columns, rows);
  corrector.drop_roofs();
  corrector.drop_spikes();
  for (int round = 0; round < kRegrowthRounds; ++round) corrector.regrow();
}

}  // namespace underfoot::smrf
