// A database opened for the tools that read it back.
#pragma once

#include <filesystem>
#include <span>

#include "compiler/readback/raster_grid.hpp"
#include "format/database.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot {

/// The surfaces over a point, lowest first. None where there is no terrain.
struct Layers {
  std::array<uf_sample, UF_MAX_SURFACES> samples;
  size_t count = 0;
  bool damaged = false;  ///< The page could not be read, so these are not exact.

  void read(uf::Cursor& cursor, Point p) {
    count = cursor.query_all(p.x, p.y, samples.data(), samples.size());
    damaged = (samples[0].status & UF_COARSE) != 0;
    if ((samples[0].status & UF_OUTSIDE) != 0) count = 0;
  }
  const uf_sample& operator[](size_t k) const { return samples[k]; }
};

/// A query this far from the border between two cells gets the answer of one side alone.
inline double border_epsilon(double spacing) {
  return std::min(1e-6, spacing / 1024);
}

/// What OpenTerrain::read_top() reads besides heights. Each array is empty, or has a value for
/// each pixel.
struct TopReading {
  double datum = 0;  ///< Heights count from this. One that is near them keeps their floats precise.
  std::span<uint16_t> materials{};
  std::span<float> frictions{}, water_depths{};
  std::span<float> slopes{};  ///< In degrees.
  std::span<uint8_t> overlays{};
};

/// Zones come from the file, and heights through the public API, as a vehicle gets them. Const
/// calls are thread-safe.
class OpenTerrain {
 public:
  /// Throws Error.
  explicit OpenTerrain(const std::filesystem::path& path);

  const Database& database() const { return database_; }
  const TerrainDescription& description() const { return database_.terrain(); }
  /// Embedded, so that events applied to it show in the cursors' answers.
  const uf::Terrain& handle() const { return terrain_; }
  /// In blocking mode, for one thread.
  uf::Cursor cursor() const { return terrain_.cursor(); }
  /// The id of the zone at `p`, or of one on the rim.
  uint32_t zone_at(Point p) const;

  /// The top surface at each pixel's centre; a height is NaN where there is no terrain, and the
  /// rest then means nothing. Throws Error if a page is damaged.
  void read_top(const RasterGrid& grid, std::span<float> heights,
                const TopReading& more = {}) const;
  [[noreturn]] void refuse_damage(Point p) const;

 private:
  Database database_;
  uf::Terrain terrain_;
};

}  // namespace underfoot
