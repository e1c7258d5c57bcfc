// What an OpenDRIVE file says about the surface, in the file's own frame.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/geo/hull.hpp"
#include "compiler/readers/opendrive/elevation_grid.hpp"
#include "compiler/readers/opendrive/profile.hpp"
#include "compiler/readers/opendrive/reference_line.hpp"

namespace underfoot::opendrive {

/// No projected coordinate is as large as this.
inline constexpr double kMaxCoordinate = 1e8;

/// The starts of its records count from the start of the road.
struct Lane {
  struct Height {
    double start, inner, outer;
  };
  struct Material {
    double start;
    std::string surface;
    std::optional<double> friction;
  };

  int id = 0;
  std::string type;
  bool is_level = false;
  Cubics width, border;
  std::vector<Height> heights;
  std::vector<Material> materials;
};

/// One side of a lane section.
struct LaneGroup {
  double start = 0;
  std::vector<Lane> lanes;  ///< From the centre outward.
};

/// A <CRG>.
struct CrgRecord {
  enum class Mode { attached, attached0, genuine, global };

  std::string where;
  std::filesystem::path file;
  Mode mode = Mode::attached;
  bool is_friction = false, is_opposite = false;
  bool hides_road_crg = true;           ///< Only an object's does.
  Interval along{-INFINITY, INFINITY};  ///< Of s.
  Point offset;                         ///< Of s and t, or in the global mode of x and y.
  double heading = 0, z_offset = 0, z_scale = 1;
};

/// One copy of an object that shapes the surface: a traffic island, or a patch with a CRG.
struct Object {
  struct Corner {
    Point at;
    double ground;  ///< The height of its road there.
    double raise;
  };

  std::vector<Corner> outline;
  std::string fill;  ///< What an island is made of, if the file says.
  /// If it is a junction's, it lies on that, whatever the `ground` of its corners.
  std::string junction;
  std::optional<CrgRecord> crg;
  Point centre, ahead;  ///< The frame of the CRG.
};

/// The axes of a road at one s.
struct Frame : Pose {
  double z = 0, grade = 0;
  double sin_pitch = 0, cos_pitch = 1, sin_roll = 0, cos_roll = 1;

  /// How far a point of the cross section lies to the left in the plan, and up square to the grade.
  double leftward(double t, double h) const { return t * cos_roll - h * sin_roll; }
  double upward(double t, double h) const { return t * sin_roll + h * cos_roll; }
  Vec3 point(double t, double h) const {
    const Point p = at + turned_to(ahead, {-sin_pitch * upward(t, h), leftward(t, h)});
    return {p.x, p.y, z + cos_pitch * upward(t, h)};
  }
};

struct Road {
  std::string id, where;
  std::string junction;  ///< Empty if it is in none.
  ReferenceLine line;
  Interval along;                           ///< The values of s that it has.
  std::array<bool, 2> is_linked{};          ///< At its start, and at its end.
  std::array<std::string, 2> linked_roads;  ///< Likewise. Empty where it is linked to no road.
  Cubics elevation, superelevation, lane_offset;
  Profile profile;
  std::array<std::vector<LaneGroup>, 2> sides;
  std::vector<CrgRecord> crgs;
  std::vector<Interval> bridges, tunnels;

  Frame frame_at(double s) const;
  /// On the road, without the height of any lane.
  Vec3 point_at(double s, double t) const { return frame_at(s).point(t, profile.height_at(s, t)); }

  /// The t of the outer edge of `lane`, whose inner edge is at `inner`. It may be on the wrong
  /// side.
  static double outer_edge(const Lane& lane, double inner, double s);
  /// The t of the edge that has `count` lanes of `group` inside it. A negative width counts as
  /// none.
  double edge_at(const LaneGroup& group, size_t count, double s) const;

  /// The s of every record, in no order.
  std::vector<double> record_starts() const;
};

struct Junction {
  /// Where a road meets the boundary, and over what length it passes into the elevation grid.
  struct Transition {
    size_t road;
    double s, length;
  };

  std::string id;
  Point origin, ahead{1, 0};  ///< Of its reference line, at s = 0.
  std::optional<ElevationGrid> grid;
  std::vector<Point> boundary;
  std::vector<Transition> transitions;
  std::vector<CrgRecord> crgs;
};

struct Network {
  std::string file;
  std::string geo_reference, geo_reference_where;
  Vec3 offset;  ///< Is added after the turn by `heading`.
  double heading = 0;
  std::vector<Road> roads;
  std::vector<Junction> junctions;
  std::vector<Object> objects;
  Doubts doubts;
};

}  // namespace underfoot::opendrive
