// OpenCRG files, as OpenDRIVE lays them on roads, junctions and objects.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "base/reporter.hpp"
#include "compiler/readers/opendrive/span.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::opendrive {

/// One <CRG> in its place. Const and thread-safe.
class Relief {
 public:
  explicit Relief(const CrgRecord& record) : record(record) {}
  virtual ~Relief() = default;

  /// Its scaled values around `p`, or null where it has none. That of an attached one is never
  /// null.
  virtual const Field* field_at(Point p) const = 0;
  /// Where field_at() changes.
  virtual std::vector<BreakLine> break_lines() const { return {}; }
  /// As that of a Source.
  virtual void add_landmarks(const Box& box, size_t limit, std::vector<Point>& out) const = 0;

  const CrgRecord& record;
  double spacing = 0;
  /// Outside these it has no values: in x and y, and if it is attached in s and t.
  Box bounds = kNoBox, stations{-INFINITY, -INFINITY, INFINITY, INFINITY};
  Interval values;  ///< Known only for friction.
};

inline bool is_attached(const CrgRecord& record) {
  return record.mode == CrgRecord::Mode::attached || record.mode == CrgRecord::Mode::attached0;
}

class CrgGrid;

/// Reads each file once, and keeps the reliefs. Every call throws Error.
class Reliefs {
 public:
  explicit Reliefs(Reporter& reporter) : reporter_(&reporter) {}

  /// The values of s that a road's record covers.
  Interval along_road(const CrgRecord& record);
  const Relief& on_span(const CrgRecord& record, const Span& span);
  /// On a junction or an object, whose s runs straight from `origin`. An object's voids are 0.
  const Relief& on_plane(const CrgRecord& record, Point origin, Point ahead, bool is_object);

 private:
  std::shared_ptr<const CrgGrid> grid_of(const CrgRecord& record, bool is_object);
  /// For the modes in which a CRG keeps its own reference line, which may start at `start`.
  std::unique_ptr<Relief> with_own_line(const CrgRecord& record, Point start, Point ahead);

  Reporter* reporter_;
  std::map<std::pair<std::filesystem::path, bool>, std::shared_ptr<const CrgGrid>> grids_;
  std::map<std::pair<const CrgRecord*, const Span*>, std::unique_ptr<Relief>> reliefs_;
};

}  // namespace underfoot::opendrive
