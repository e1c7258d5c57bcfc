#include "runtime/soil/rut_file.hpp"

#include "base/text/strings.hpp"
#include "format/bytes.hpp"
#include "format/file_layout.hpp"
#include "format/packing.hpp"

namespace underfoot {

namespace {

constexpr std::array<char, 8> kRutMagic{'U', 'F', 'R', 'T', '\r', '\n', '\x1a', '\n'};
constexpr uint32_t kRutFileVersion = 1;

struct RutHeader {
  std::array<char, 8> magic;
  uint32_t version, reserved;
  std::array<char, 32> content_hash;
  double spacing;
  uint64_t flushed;
  uint64_t checksum;  ///< Of the bytes before it.
};
static_assert(sizeof(RutHeader) == kRutHeaderBytes);

struct RutRecordHead {
  uint32_t checksum;  ///< Of the rest of the record.
  uint32_t bytes;     ///< Of the whole record.
  uint64_t key;
};
static_assert(sizeof(RutRecordHead) == kRutRecordHeadBytes);

uint32_t checksum_of_record(std::span<const uint8_t> record) {
  return static_cast<uint32_t>(checksum_of(record.data() + 4, record.size() - 4));
}

/// The median predictor of JPEG-LS, which follows the straight edges of a rut.
uint32_t predicted_depth(const RutDepths& depths, uint32_t node) {
  if (node < kRutTileSide) return node == 0 ? 0 : depths[node - 1];
  const auto south = static_cast<int32_t>(depths[node - kRutTileSide]);
  if (node % kRutTileSide == 0) return south;
  const auto west = static_cast<int32_t>(depths[node - 1]);
  const auto corner = static_cast<int32_t>(depths[node - kRutTileSide - 1]);
  return std::clamp(west + south - corner, std::min(west, south), std::max(west, south));
}

void put_varint(uint32_t value, uint8_t*& out) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<uint8_t>(value | 0x80);
  *out++ = static_cast<uint8_t>(value);
}

uint32_t take_varint(std::span<const uint8_t>& bytes) {
  uint32_t value = 0;
  for (int shift = 0;; shift += 7) {
    require(!bytes.empty() && shift <= 21, "a tile's depths are malformed");
    const uint8_t byte = bytes.front();
    bytes = bytes.subspan(1);
    value |= uint32_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
}

/// Returns how many bytes were flushed.
uint64_t check_rut_header(const Descriptor& file, const RutGround& ground) {
  RutHeader header{};
  const int64_t got = os::read_at(file, 0, &header, sizeof header);
  if (got < 0) throw Error(Fault::io, "cannot be read: " + errno_text(errno) + "; check the disk");
  require(header.magic == kRutMagic,
          "is not a file of ruts; name one from `serve --ruts`, `underfoot ruts` or uf_ruts_save");
  if (got == sizeof header && header.version != kRutFileVersion) {
    throw Error(Fault::version, "holds ruts of version " + std::to_string(header.version) +
                                    "; use the release that wrote it");
  }
  require(header.checksum == checksum_of(&header, offsetof(RutHeader, checksum)),
          "its header is damaged; restore it from a copy");
  const std::string content(header.content_hash.begin(), header.content_hash.end());
  if (content != ground.content_hash) {
    throw Error("its ruts are of another database, and not of content " + ground.content_hash +
                "; use the database that they were made on, or name another file");
  }
  if (header.spacing != ground.spacing) {
    throw Error("its ruts have a spacing of " + exact_text(header.spacing) + " m, and the soil " +
                exact_text(ground.spacing) +
                " m; give the soil that spacing, or name another file");
  }
  return header.flushed;
}

}  // namespace

std::vector<uint8_t> rut_header(const RutGround& ground, uint64_t flushed) {
  RutHeader header{kRutMagic, kRutFileVersion, 0, {}, ground.spacing, flushed, 0};
  ground.content_hash.copy(header.content_hash.data(), header.content_hash.size());
  header.checksum = checksum_of(&header, offsetof(RutHeader, checksum));
  ByteWriter out;
  out.put(header);
  return out.take();
}

void append_rut_record(RutKey key, const RutDepths& depths, std::vector<uint8_t>& out) {
  std::array<uint8_t, kLargestRutRecord> record;
  uint8_t* end = record.data() + sizeof(RutRecordHead);
  uint32_t foreseen = 0;
  for (uint32_t node = 0; node < kRutTileNodes; ++node) {
    const uint32_t miss = zigzag(depths[node] - predicted_depth(depths, node));
    if (miss == 0) {
      ++foreseen;
      continue;
    }
    put_varint(std::exchange(foreseen, 0), end);
    put_varint(miss, end);
  }
  RutRecordHead head{0, static_cast<uint32_t>(end - record.data()), key.bits};
  std::memcpy(record.data(), &head, sizeof head);
  head.checksum = checksum_of_record({record.data(), end});
  std::memcpy(record.data(), &head, sizeof head);
  out.insert(out.end(), record.data(), end);
}

RutDepths RutRecordView::depths() const {
  RutDepths depths;
  std::span<const uint8_t> rest = bytes.subspan(sizeof(RutRecordHead));
  for (uint32_t node = 0; node < kRutTileNodes; ++node) {
    const bool is_last_run = rest.empty();
    const uint32_t run_end = is_last_run ? kRutTileNodes : node + take_varint(rest);
    require(is_last_run || run_end < kRutTileNodes, "a tile has too many depths");
    for (; node < run_end; ++node) depths[node] = predicted_depth(depths, node);
    if (is_last_run) break;
    depths[node] = predicted_depth(depths, node) + unzigzag(take_varint(rest));
    require(depths[node] <= kMostRutUnits, "a depth is out of range");
  }
  require(rest.empty(), "a tile has too many depths");
  return depths;
}

RutRecordView take_rut_record(std::span<const uint8_t>& bytes) {
  const auto head = ByteReader(bytes).get<RutRecordHead>();
  require(head.bytes >= sizeof head && head.bytes <= kLargestRutRecord, "a tile's size is wrong");
  const std::span<const uint8_t> record = ByteReader(bytes).get_bytes(head.bytes);
  require(head.checksum == checksum_of_record(record), "a tile fails its checksum");
  // The first rows are beyond the grid's reach, which leaves keys that come before every tile's.
  require(head.key <= RutKey::kMask && RutKey{head.key}.row() >= 64,
          "a tile's place is out of range");
  bytes = bytes.subspan(head.bytes);
  return {{head.key}, record};
}

uint64_t read_rut_file(const Descriptor& file, const std::string& path, const RutGround& ground,
                       uint64_t end,
                       const std::function<void(const RutRecordView&, uint64_t)>& take) {
  uint64_t flushed = 0;
  try {
    flushed = check_rut_header(file, ground);
    require(flushed <= end, "is cut short; restore it from a copy");
  } catch (const Error& error) {
    throw Error(error.fault(), path + ": " + error.what());
  }
  std::vector<uint8_t> block(1 << 18);
  std::span<const uint8_t> rest;
  for (uint64_t at = kRutHeaderBytes; at < end;) {
    if (rest.size() < kLargestRutRecord) {
      const int64_t got = os::read_at(file, at, block.data(), std::min(block.size(), end - at));
      if (got < 0) {
        throw Error(Fault::io,
                    path + ": cannot be read: " + errno_text(errno) + "; check the disk");
      }
      rest = {block.data(), static_cast<size_t>(got)};
    }
    try {
      const RutRecordView record = take_rut_record(rest);
      take(record, at);
      at += record.bytes.size();
    } catch (const Error& error) {
      if (error.fault() != Fault::format) throw;
      if (at >= flushed) return at;
      throw Error(Fault::format, path + ": is damaged at byte " + std::to_string(at) + ": " +
                                     error.what() + "; restore it from a copy");
    }
  }
  return end;
}

}  // namespace underfoot
