// The whole network's surface: its lanes, what is laid on them, and what fills the gaps between
// them.
#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "compiler/readers/opendrive/blend_finder.hpp"
#include "compiler/readers/opendrive/formula.hpp"
#include "compiler/readers/opendrive/lane_materials.hpp"
#include "compiler/readers/opendrive/polygon.hpp"
#include "compiler/readers/opendrive/relief.hpp"

namespace underfoot::opendrive {

/// The least Layer::rank of a carriageway.
inline constexpr int kCarriagewayRank = 12;

/// In metres. Roads that are further apart in height are never blended, whatever the clearance.
inline constexpr double kHighestBlend = 1;

/// One surface at one point.
struct Layer {
  const Field* field = nullptr;
  /// The same without an attached CRG, and the road's own without that or a lane's height.
  const Field *bare = nullptr, *ground = nullptr;
  const Field* friction = nullptr;  ///< If it has one, that decides the material.
  const Span* span = nullptr;       ///< Null for an island where there is no road.
  uint16_t material = kNoMaterial;
  int rank = 0;    ///< Of those at one level, the highest shows.
  double z = NAN;  ///< Until it is needed.

  double height_at(Point p) { return std::isnan(z) ? z = field->height_at(p) : z; }
  bool looks_like(const Layer& other) const {
    return field == other.field && material == other.material && friction == other.friction;
  }
};

/// With its slope, but with no flags.
Surface surface_of(const Layer& layer, Point p);

/// A line across which the surface may change.
struct Border {
  Point from, to;
  bool is_joint = false;  ///< A road ends here that should go on.
};

/// In the file's frame. Const calls are thread-safe.
class Pavement {
 public:
  /// Of two surfaces within `clearance` of each other, one shows. Throws Error.
  Pavement(Network network, double clearance, LaneMaterials& materials, Reporter& reporter);
  Pavement(const Pavement&) = delete;
  Pavement& operator=(const Pavement&) = delete;

  const Network& network() const { return network_; }
  const LaneMap& lanes() const { return lanes_; }
  const Blends& blends() const { return blends_; }
  const FrictionTable& frictions() const { return frictions_; }
  double clearance() const { return clearance_; }

  /// Sets `column` to what shows at `p`, in no order. The heights that decide this are noted in
  /// `around`. Without that, it returns whether they may decide otherwise a few metres away.
  bool find_column(Point p, std::vector<Layer>& column, Neighbourhood* around = nullptr) const;

  /// Every line at which a column may change, and many at which none does.
  std::vector<Border> borders() const;

  /// Lets each layer show in its polygon wherever no lane does.
  void fill(const std::vector<std::pair<Polygon, Layer>>& gaps);

  /// A polygon in which something is added to the lanes.
  struct Area {
    Polygon outline;
    std::optional<Layer> filler{};
    /// What is laid on the layers of one run, of one junction, or under one object.
    const Relief* relief = nullptr;
    std::optional<uint32_t> run{};
    const std::string* junction = nullptr;
    const Object* object = nullptr;
    const Field *object_ground = nullptr, *island_raise = nullptr;
    uint16_t island_material = kNoMaterial;
    Box box{};
  };
  const std::vector<Area>& areas() const { return areas_; }
  /// The places in areas() of those that touch `box`, and of a few others.
  std::vector<uint32_t> areas_near(const Box& box) const { return area_index_.in(box); }

 private:
  const Field* ground_of(const Span& span, size_t band);
  const Field* patch_of(const Span& span, size_t band, const LanePart& part);
  const Field* unfolded(const Field* field, const Span& span);
  void add_layers(const Run& run, LaneMaterials& materials);
  void add_road_reliefs(uint32_t run, LaneMaterials& materials);
  void add_junction(const Junction& junction, LaneMaterials& materials);
  void add_holes(const Blend& blend);
  std::optional<Layer> filler_for(const Span& span) const;
  void add_object(const Object& object, LaneMaterials& materials);
  const Field* between_corners(const Object& object, double Object::Corner::*value);
  void index_areas();

  const Field* sum_of(const Field* a, const Field* b) const;
  void lay(const Relief& relief, Point p, Layer& layer) const;
  bool keep_those_that_show(Point p, std::vector<Layer>& column, Neighbourhood* around) const;
  void lay_objects(std::span<const Area* const> areas, Point p, Layer& layer) const;

  Network network_;
  double clearance_;
  Reliefs reliefs_;
  LaneMap lanes_;
  Blends blends_;
  /// By span, band, the lane and its height record if they matter, and an even raise.
  std::map<std::tuple<uint32_t, size_t, const Lane*, const Lane::Height*, double>, Patch> patches_;
  DerivedFields<std::pair<const Blend*, const Span*>, BlendField> blended_;
  std::map<const Field*, std::optional<UnfoldedField>> unfolded_;
  Formulas raised_, of_objects_, sums_;
  std::vector<std::vector<Layer>> layers_;  ///< For each run: by lane, then by band.
  std::vector<std::vector<uint32_t>> runs_of_span_;
  std::map<std::string, std::vector<uint32_t>> runs_of_junction_;
  std::vector<Area> areas_;
  HullIndex area_index_;
  FrictionTable frictions_;
};

}  // namespace underfoot::opendrive
