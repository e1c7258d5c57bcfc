#include "adapters/cigi/packets.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/error.hpp"

namespace underfoot::cigi {
namespace {

enum PacketKind : uint8_t {
  kIgControl = 1,
  kEntityControl = 2,
  kConformalClampedEntityControl = 3,
  kRateControl = 8,
  kEarthReferenceModel = 19,
  kTrajectoryDefinition = 20,
  kHatHotRequest = 24,
  kSegmentRequest = 25,
  kVectorRequest = 26,
  kStartOfFrame = 101,
  kHatHotResponse = 102,
  kHatHotExtendedResponse = 103,
  kSightResponse = 104,
  kSightExtendedResponse = 105,
};

constexpr uint8_t kMajorVersion = 3, kMinorVersion = 3;
/// Of IG Control and of Start of Frame.
constexpr uint8_t kOpeningBytes = 24;
/// Both hold this number at offset 6, which shows the sender's byte order.
constexpr uint16_t kByteOrderMark = 0x8000;

class PacketReader {
 public:
  PacketReader(std::span<const uint8_t> bytes, std::endian order) : bytes_(bytes), order_(order) {}

  uint8_t kind() const { return bytes_[0]; }
  /// Call it before reading any field.
  void require_size(size_t bytes) const {
    if (bytes_.size() == bytes) return;
    throw Error("packet " + std::to_string(kind()) + " has " + std::to_string(bytes_.size()) +
                " bytes, and in CIGI 3.3 it has " + std::to_string(bytes));
  }

  template <class Number>
  Number at(size_t offset) const {
    std::array<uint8_t, sizeof(Number)> field;
    std::copy_n(bytes_.begin() + offset, field.size(), field.begin());
    if (order_ != std::endian::native) std::ranges::reverse(field);
    return std::bit_cast<Number>(field);
  }
  /// Every packet but IG Control has its id at offset 2, and most have flags at offset 4.
  uint16_t id() const { return at<uint16_t>(2); }
  unsigned flags(int first, int count = 1) const {
    return bytes_[4] >> first & ((1U << count) - 1);
  }

  Location location(size_t offset, unsigned is_relative, size_t entity_offset) const {
    return {{at<double>(offset), at<double>(offset + 8), at<double>(offset + 16)},
            is_relative != 0 ? std::optional(at<uint16_t>(entity_offset)) : std::nullopt};
  }
  bool has_float_other_than_zero(size_t from, size_t to) const {
    while (from < to && at<float>(from) == 0) from += sizeof(float);
    return from < to;
  }

 private:
  std::span<const uint8_t> bytes_;
  std::endian order_;
};

EntityControl entity_control_in(const PacketReader& in) {
  in.require_size(48);
  return {.id = in.id(),
          .is_destroyed = in.flags(0, 2) >= 2,
          .is_clamped = in.flags(5, 2) != 0,
          .location = in.location(24, in.flags(2), 10),
          .roll = in.at<float>(12),
          .pitch = in.at<float>(16),
          .yaw = in.at<float>(20)};
}

HeightRequest height_request_in(const PacketReader& in) {
  in.require_size(32);
  return {.id = in.id(),
          .period = in.at<uint8_t>(5),
          .type = static_cast<HeightRequest::Type>(in.flags(0, 2)),
          .point = in.location(8, in.flags(2), 6)};
}

SightRequest segment_request_in(const PacketReader& in) {
  in.require_size(64);
  const bool has_destination_entity = in.flags(4) != 0;
  return {.id = in.id(),
          .period = in.at<uint8_t>(60),
          .is_extended = in.flags(0) != 0,
          .material_mask = in.at<uint32_t>(56),
          .source = in.location(8, in.flags(1), 6),
          .destination = in.location(32, in.flags(2), has_destination_entity ? 62 : 6)};
}

SightRequest vector_request_in(const PacketReader& in) {
  in.require_size(56);
  return {.id = in.id(),
          .period = in.at<uint8_t>(52),
          .is_extended = in.flags(0) != 0,
          .material_mask = in.at<uint32_t>(48),
          .source = in.location(24, in.flags(1), 6),
          .destination = std::nullopt,
          .azimuth = in.at<float>(8),
          .elevation = in.at<float>(12),
          .min_range = in.at<float>(16),
          .max_range = in.at<float>(20)};
}

EarthModel earth_model_in(const PacketReader& in) {
  in.require_size(24);
  const bool is_custom = (in.at<uint8_t>(2) & 1) != 0;
  return {!is_custom || (std::abs(in.at<double>(8) - 6378137) < 1e-3 &&
                         std::abs(in.at<double>(16) - 1 / 298.257223563) < 1e-9)};
}

std::optional<HostPacket> packet_in(const PacketReader& in) {
  switch (in.kind()) {
    case kIgControl:
      throw Error("it has a second IG Control");
    case kEntityControl:
      return entity_control_in(in);
    case kConformalClampedEntityControl:
      in.require_size(24);
      return EntityControl{.id = in.id(), .is_clamped = true, .location = {}};
    case kRateControl:
      in.require_size(32);
      if ((in.at<uint8_t>(5) & 1) != 0) return std::nullopt;  // It moves an articulated part.
      return EntityMotion{in.id(), EntityMotion::Kind::rate, in.has_float_other_than_zero(8, 32)};
    case kTrajectoryDefinition:
      in.require_size(24);
      return EntityMotion{in.id(), EntityMotion::Kind::trajectory,
                          in.has_float_other_than_zero(4, 16)};
    case kEarthReferenceModel:
      return earth_model_in(in);
    case kHatHotRequest:
      return height_request_in(in);
    case kSegmentRequest:
      return segment_request_in(in);
    case kVectorRequest:
      return vector_request_in(in);
    default:
      return std::nullopt;
  }
}

HostMessage ig_control_in(std::span<const uint8_t> datagram) {
  if (datagram.size() < kOpeningBytes || datagram[0] != kIgControl ||
      datagram[1] != kOpeningBytes || datagram[2] != kMajorVersion) {
    throw Error("it does not begin with the IG Control of CIGI 3.3");
  }
  const std::endian order = datagram[6] != 0 ? std::endian::big : std::endian::little;
  const PacketReader in(datagram, order);
  if (in.at<uint16_t>(6) != kByteOrderMark) throw Error("its byte swap magic number is not 0x8000");
  if (in.flags(0, 2) == 3) throw Error("its IG mode is 3, which a host cannot ask for");
  return {order, static_cast<IgMode>(in.flags(0, 2)), in.at<uint32_t>(8), {}};
}

}  // namespace

HostMessage parse_message(std::span<const uint8_t> datagram) {
  HostMessage message = ig_control_in(datagram);
  for (auto rest = datagram.subspan(kOpeningBytes); !rest.empty(); rest = rest.subspan(rest[1])) {
    if (rest.size() < 2 || rest[1] < 2 || rest[1] > rest.size()) {
      throw Error("the size of the packet at byte " +
                  std::to_string(datagram.size() - rest.size()) + " does not fit the datagram");
    }
    if (const auto packet = packet_in({rest.first(rest[1]), message.order})) {
      message.packets.push_back(*packet);
    }
  }
  return message;
}

template <class Number>
void Reply::put(size_t offset, Number value) {
  auto field = std::bit_cast<std::array<uint8_t, sizeof value>>(value);
  if (start_.order != std::endian::native) std::ranges::reverse(field);
  std::ranges::copy(field, &datagrams_.back()[packet_at_ + offset]);
}

Reply::Reply(const StartOfFrame& start) : start_(start) {
  begin_datagram();
}

void Reply::begin_datagram() {
  datagrams_.emplace_back();
  begin_packet(kStartOfFrame, kOpeningBytes);
  put<uint8_t>(2, kMajorVersion);
  put<uint8_t>(5, kMinorVersion << 4 | static_cast<uint8_t>(start_.mode));
  put<uint16_t>(6, kByteOrderMark);
  put<uint32_t>(8, start_.frame);
  put<uint32_t>(16, start_.host_frame);
}

void Reply::begin_packet(uint8_t kind, uint8_t bytes) {
  packet_at_ = datagrams_.back().size();
  datagrams_.back().resize(packet_at_ + bytes);
  put(0, kind);
  put(1, bytes);
}

void Reply::begin_response(uint8_t kind, uint8_t bytes, uint16_t id, unsigned flags) {
  if (datagrams_.back().size() + bytes > kMostReplyBytes) begin_datagram();
  begin_packet(kind, bytes);
  put(2, id);
  put<uint8_t>(4, (start_.host_frame & 0xF) << 4 | flags);
}

void Reply::put_facing(size_t offset, const Facing& facing) {
  put(offset, facing.material);
  put(offset + 4, static_cast<float>(facing.azimuth));
  put(offset + 8, static_cast<float>(facing.elevation));
}

void Reply::add(const HeightRequest& request, const std::optional<Height>& height) {
  const unsigned valid = height ? 1 : 0;
  const Height known = height.value_or(Height{});
  if (request.type == HeightRequest::Type::extended) {
    begin_response(kHatHotExtendedResponse, 40, request.id, valid);
    put(8, known.above_terrain);
    put(16, known.of_terrain);
    put_facing(24, known.facing);
  } else {
    const bool is_hot = request.type == HeightRequest::Type::of_terrain;
    begin_response(kHatHotResponse, 16, request.id, valid | (is_hot ? 2 : 0));
    put(8, is_hot ? known.of_terrain : known.above_terrain);
  }
}

void Reply::add(const SightRequest& request, const Sight& sight) {
  // In CIGI "valid" means that there is an intersection, so a clear line has only "visible".
  const bool is_hit = sight.outcome == Sight::Outcome::hit;
  const bool is_clear = sight.outcome == Sight::Outcome::clear;
  if (request.is_extended) {
    constexpr unsigned kValid = 1, kRangeValid = 4, kVisible = 8;
    begin_response(kSightExtendedResponse, 56, request.id,
                   (is_hit ? kValid | kRangeValid : 0) | (is_clear ? kVisible : 0));
    for (size_t i = 0; i < 3; ++i) put(16 + 8 * i, sight.point[i]);
    put<uint8_t>(43, is_hit ? 255 : 0);  // Alpha: terrain is opaque, and has no colour.
    put_facing(44, sight.facing);
  } else {
    constexpr unsigned kValid = 1, kVisible = 4;
    begin_response(kSightResponse, 16, request.id,
                   (is_hit ? kValid : 0) | (is_clear ? kVisible : 0));
  }
  put<uint8_t>(5, 1);  // The count of responses to this request.
  put(8, sight.range);
}

}  // namespace underfoot::cigi
