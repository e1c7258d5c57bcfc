// The files of one cloud, as tiles of points in the database's coordinates.
#pragma once

#include <memory>

#include "compiler/readers/cloud/las_file.hpp"
#include "compiler/readers/cloud/point_store.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {
class DatumShift;
}

namespace underfoot::cloud {

struct CloudFile {
  /// Text has no header, so that of a text file has only its path, its count and its bounds.
  LasHeader header;
  bool is_text = false;

  double unit = 1, z_unit = 1;  ///< `unit` is 1 if it has a CRS. `z_unit` is negative for depths.
  std::shared_ptr<const Transform> transform;
  std::shared_ptr<const DatumShift> shift;
  Point shift_pixel;  ///< The size of a pixel of `shift`, whose first is at the header's corner.

  SpotBox claimed;  ///< The header's bounds.
  SpotBox reach;    ///< No point lies outside this.
};

/// What classes a file turned out to have.
struct SeenClasses {
  bool has_ground = false;  ///< Water does not count: a survey may have classified only that.
  bool has_any = false;     ///< Any but the unclassified and noise.
  uint64_t others = 0;      ///< The last returns that are no ground, water or deck.
};

class CloudFiles {
 public:
  /// Reads the headers, and settles the CRSs and the units. Gives `opening` its CRS if it has none.
  /// Files with no points are left out. Throws Error.
  CloudFiles(const SourceSpec& spec, Opening& opening);

  const std::vector<CloudFile>& all() const { return files_; }
  Steps steps() const { return steps_; }

  /// Leaves out noise, withheld points, and earlier returns that are no ground, water or deck.
  /// Thread-safe. Throws Error.
  SeenClasses read(const CloudFile& file, const PointSink& sink) const;

 private:
  std::vector<CloudFile> files_;
  Steps steps_;
  std::optional<std::array<double, 2>> z_limits_;
  std::optional<double> nodata_;
};

}  // namespace underfoot::cloud
