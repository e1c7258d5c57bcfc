// One surface for roads that overlap, as those of a junction do.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "compiler/geo/hull_index.hpp"
#include "compiler/readers/opendrive/span.hpp"

namespace underfoot::opendrive {

/// In metres. Slopes are taken between points this far apart.
inline constexpr double kSlopeReach = 1e-3;

/// The mean of its members' heights, each weighed by how far a point lies inside it. A member that
/// is alone somewhere keeps its height there. Const and thread-safe.
class Blend {
 public:
  /// A span that touches the members. It keeps its own heights, and the blend bends to meet them.
  struct Arm {
    const Span* span;
    /// Where the arm ends at a junction's elevation grid, and the length of its transition.
    double s = 0, transition = 0;
  };

  /// Roads that are further apart in height than `level` pass over each other. `gridded` may be
  /// null; otherwise its elevation grid stands in for the members.
  Blend(std::vector<const Span*> members, std::vector<Arm> arms, const Junction* gridded,
        double level);

  const std::vector<const Span*>& members() const { return members_; }
  const std::vector<Arm>& arms() const { return arms_; }
  /// Some members pass over others, so that no one height serves for them all.
  bool is_layered() const { return is_layered_; }

  /// `anchor` is a member, which says which level is meant. Unless is_layered(), it may be null.
  void sample_heights(std::span<const Point> points, std::span<double> heights,
                      const Span* anchor) const;

 private:
  /// pull_at() across one end of an arm, which is measured when it is first needed.
  struct EndPulls {
    std::once_flag is_known;
    double first = 0;
    std::vector<double> pulls, integrals;
  };
  struct Vote {
    const Span* span;
    double s, weight;
  };

  /// The members that have a say at `p`, or within kSlopeReach of it.
  void find_votes(Point p, const Span* anchor, std::vector<Vote>& votes) const;
  double mean_of(const std::vector<Vote>& votes, Point p, const Span* anchor) const;
  double mean_at(Point p, const Span* anchor) const;
  /// By how much the arm would lift the blend at `p`, and how much say it has there, from 0 to 1.
  std::pair<double, double> pull_of(size_t index, Point p, const Span* anchor) const;
  double pull_at(const Span& arm, double s, double left, const Span* anchor) const;
  /// The mean of pull_at() over a part of one end.
  double pull_at_end(size_t arm, size_t end, Interval left) const;
  double transition_at(const Arm& arm, Point p, Point end, double beyond) const;
  bool has_levels() const;
  double share_of_level(double difference) const;

  std::vector<const Span*> members_;
  std::vector<Arm> arms_;
  mutable std::deque<EndPulls> end_pulls_;  ///< Two for each arm.
  const Junction* gridded_;
  double level_;
  HullIndex member_index_, arm_index_;
  bool is_layered_ = false;
};

class BlendField final : public Field {
 public:
  BlendField(const Blend& blend, const Span* anchor) : blend_(blend), anchor_(anchor) {}

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    blend_.sample_heights(points, heights, anchor_);
  }

 private:
  const Blend& blend_;
  const Span* anchor_;
};

}  // namespace underfoot::opendrive
