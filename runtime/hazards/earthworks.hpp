// The craters and berms that stand, and what floods and routes know of them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/events/event.hpp"
#include "runtime/hazards/leaf_geometry.hpp"
#include "shm/earthwork_table.hpp"

namespace underfoot {

class Database;

/// One crater or berm. Its parts all have the same reach and rise.
using Earthwork = std::vector<EarthworkPart>;

/// For an event that has passed check_event_form(). Parts that do not reach the terrain are left
/// out, so the result may be empty.
Earthwork earthwork_of(const Event& event, const Box& terrain);

/// A leaf that a berm's line passes through, and the lowest that the berm's top is in it.
struct BermLeaf {
  LeafIndex leaf;
  double crest;
};

/// A leaf that a crater reaches into, and how far its ground has sunk nearest to a crater's centre.
struct CraterLeaf {
  LeafIndex leaf;
  double depth;
};

/// It never changes, so states share it.
class Earthworks {
 public:
  /// The database must outlive it. Throws Error (Fault::limit) if they do not fit the overlay.
  Earthworks(const Database& database, std::vector<Earthwork> list);

  /// In the order of their events.
  const std::vector<Earthwork>& list() const { return list_; }
  const EarthworkTable& table() const { return table_; }
  uint32_t berms() const;
  uint32_t craters() const { return static_cast<uint32_t>(list_.size()) - berms(); }
  ContentHash hash() const;

  /// In doubt, where very many parts are near, these three say true.
  bool reaches_into(const Box& box) const;
  bool has_berm_line_in(const Box& box) const;
  bool has_berm_between(Point a, Point b) const;

  /// The leaves in which any ground has moved, in blocks.
  LeafSet leaves(const LeafSpace& space) const;
  /// A crest is the moved ground's height, so a crater can breach a berm. The first call reads
  /// pages, and may throw Error. Only the thread that applies events may call it.
  const std::vector<BermLeaf>& berm_leaves(const LeafGrid& grid) const;
  /// Row by row from the south-west. Likewise only for that thread.
  const std::vector<CraterLeaf>& crater_leaves(const LeafGrid& grid) const;

 private:
  const Database& database_;
  std::vector<Earthwork> list_;
  EarthworkTable table_{};
  mutable std::optional<std::vector<BermLeaf>> berm_leaves_;
  mutable std::optional<std::vector<CraterLeaf>> crater_leaves_;
};

/// Null stands for none.
using SharedEarthworks = std::shared_ptr<const Earthworks>;

SharedEarthworks make_earthworks(const Database& database, std::vector<Earthwork> list);

}  // namespace underfoot
