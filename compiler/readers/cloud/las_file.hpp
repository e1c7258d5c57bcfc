// LAS 1.0 to 1.4, in every point format, and LAZ.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "base/geometry.hpp"

namespace underfoot::cloud {

/// The bytes of the records that give a CRS. Those that a file lacks are empty.
struct ProjectionRecords {
  std::string wkt, keys, key_numbers, key_text;
  bool prefers_wkt = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 in a defaulted <=>.
  auto operator<=>(const ProjectionRecords&) const = default;
};

struct LasHeader {
  std::filesystem::path path;
  uint64_t file_bytes = 0;
  int minor_version = 0, format = 0;
  bool is_compressed = false;
  uint32_t points_start = 0, record_bytes = 0;
  uint64_t count = 0;
  std::array<double, 3> scale{}, offset{};
  Vec3 low, high;  ///< As the header claims.
  ProjectionRecords projection;
};

struct LasPoint {
  std::array<int32_t, 3> xyz;  ///< A coordinate is one of these times its scale, plus its offset.
  uint8_t point_class;
  bool is_withheld, is_last_return;
};

/// A return with no number counts as the last.
inline bool is_last_return(int number, int of) {
  return number == 0 || number >= of;
}

/// From the byte that holds the class in formats 0 to 5. In LAS 1.0 it has no flags.
inline void set_old_class(const LasHeader& header, uint8_t byte, LasPoint& point) {
  const bool has_flags = header.minor_version > 0;
  point.point_class = has_flags ? byte & 31 : byte;
  point.is_withheld = has_flags && (byte & 128) != 0;
}

using LasSink = std::function<void(std::span<const LasPoint>)>;
inline constexpr size_t kLasBatch = 8192;

/// Reads no point. Throws Error for a file that is foreign, damaged or cut short.
LasHeader read_las_header(const std::filesystem::path& path);

/// Gives every point to `sink`, in batches. Throws Error.
void read_las_points(const LasHeader& header, const LasSink& sink);

}  // namespace underfoot::cloud
