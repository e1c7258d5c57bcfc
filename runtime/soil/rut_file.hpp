// A file of ruts: a header, and then a record for each tile. docs/internals/format.md gives the
// bytes.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/os/file.hpp"
#include "shm/soil.hpp"

namespace underfoot {

/// Of a tile's nodes, in kRutUnit.
using RutDepths = std::array<uint32_t, kRutTileNodes>;

inline bool is_flat(const RutDepths& depths) {
  return depths == RutDepths{};
}

/// The ground that a file's ruts lie in.
struct RutGround {
  std::string content_hash;
  double spacing = 0;
};

inline constexpr size_t kRutHeaderBytes = 72, kRutRecordHeadBytes = 16;
inline constexpr size_t kLargestRutRecord = kRutRecordHeadBytes + 4 * size_t{kRutTileNodes};

/// `flushed` is how many bytes of the file are known to be on the disk.
std::vector<uint8_t> rut_header(const RutGround& ground, uint64_t flushed);
void append_rut_record(RutKey key, const RutDepths& depths, std::vector<uint8_t>& out);

struct RutRecordView {
  RutKey key;
  std::span<const uint8_t> bytes;  ///< Of the whole record.

  /// Throws Error if they are malformed.
  RutDepths depths() const;
};

/// Takes the first record off `bytes`. Throws Error if it is cut short or fails its checksum.
RutRecordView take_rut_record(std::span<const uint8_t>& bytes);

/// Calls `take` with each record and its offset, up to the byte `end`. Returns where the records
/// end, which is earlier if a server died while it wrote the last ones. Throws Error, naming
/// `path`, if the file is of other ground or is damaged.
uint64_t read_rut_file(const Descriptor& file, const std::string& path, const RutGround& ground,
                       uint64_t end,
                       const std::function<void(const RutRecordView&, uint64_t)>& take);

}  // namespace underfoot
