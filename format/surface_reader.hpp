// The surfaces over a point, read straight from pages, for work that has no cursor and no deadline.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "format/terrain.hpp"
#include "format/zone_index.hpp"

namespace underfoot {

class Database;

struct StoredSurface {
  double z = 0;
  uint16_t cell = 0;  ///< Its material and flags.

  bool is_ground() const { return (cell & (cell::kDeck | cell::kUnderground)) == 0; }
};

/// Heights are a query's, but for its rounding to floats. Used by one thread at a time.
class SurfaceReader {
 public:
  using PageSource = std::function<void(PageKey key, Page& out)>;

  /// The terrain, which is not endless, and the index of its zones must outlive it. It keeps up to
  /// `most_pages` decoded.
  SurfaceReader(const TerrainDescription& terrain, std::span<const ZoneNode> zone_index,
                PageSource source, size_t most_pages = 96);

  /// Lowest first, and empty where there is no terrain. Good until the next call. Throws what the
  /// source throws.
  std::span<const StoredSurface> at(Point p);
  /// Of the page that the last column with a surface was in.
  int level() const { return key_.level; }
  PageKey page_key() const { return key_; }

  /// Whether that column was in a cut cell.
  bool is_cut() const { return is_cut_; }

  /// One of the terrain's pages. Good until the next call of this or at().
  const Page& page(PageKey key);

 private:
  const TerrainDescription& terrain_;
  std::span<const ZoneNode> zone_index_;
  PageSource source_;
  size_t most_pages_;
  CellRect extent_;
  double cells_per_metre_;
  std::unordered_map<uint64_t, Page> pages_;
  const Page* last_ = nullptr;
  std::vector<StoredSurface> column_;
  PageKey key_;
  bool is_cut_ = false;
};

/// `database` must outlive the result.
SurfaceReader::PageSource pages_of(const Database& database);

/// The outdoor ground of a column, or null.
const StoredSurface* ground_of(std::span<const StoredSurface> column);
/// The surface whose height is nearest to `z`, or null if there is none.
const StoredSurface* nearest_to(std::span<const StoredSurface> column, double z);

}  // namespace underfoot
