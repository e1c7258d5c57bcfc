// The CIGI 3.3 packets that the gateway reads and writes. Angles are degrees, and lengths metres.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace underfoot::cigi {

using Datagram = std::vector<uint8_t>;

/// What one Ethernet frame holds, so that no reply is fragmented.
inline constexpr size_t kMostReplyBytes = 1472;

/// Latitude, longitude and altitude. Or, with an entity, offsets forward, right and down from it.
struct Location {
  std::array<double, 3> numbers{};
  std::optional<uint16_t> entity;
};

struct EntityControl {
  uint16_t id = 0;
  bool is_destroyed = false;
  bool is_clamped = false;  ///< The image generator is to lay it on the ground or the sea.
  Location location;        ///< Its entity is the parent.
  double roll = 0, pitch = 0, yaw = 0;
};

/// From Rate Control or Trajectory Definition: the image generator is to move the entity, or stop.
struct EntityMotion {
  enum class Kind { rate, trajectory };
  uint16_t id = 0;
  Kind kind = Kind::rate;
  bool is_moving = false;
};

struct EarthModel {
  bool is_wgs84 = true;
};

struct HeightRequest {
  enum class Type { above_terrain, of_terrain, extended, unknown };
  uint16_t id = 0;
  uint8_t period = 0;  ///< Frames between responses; 0 asks for one.
  Type type = Type::above_terrain;
  Location point;
};

struct SightRequest {
  uint16_t id = 0;
  uint8_t period = 0;
  bool is_extended = false;
  uint32_t material_mask = 0;
  Location source;
  std::optional<Location> destination;  ///< A segment has this, and a vector has the next four.
  double azimuth = 0, elevation = 0, min_range = 0, max_range = 0;
};

using HostPacket =
    std::variant<EntityControl, EntityMotion, EarthModel, HeightRequest, SightRequest>;

enum class IgMode : uint8_t { reset, operate, debug };

struct HostMessage {
  std::endian order = std::endian::big;
  IgMode mode = IgMode::reset;
  uint32_t frame = 0;
  std::vector<HostPacket> packets;  ///< Those of other kinds are left out.
};

/// Throws Error, with the cause, if any part of the datagram is malformed.
HostMessage parse_message(std::span<const uint8_t> datagram);

struct Facing {
  uint32_t material = 0;
  double azimuth = 0, elevation = 0;  ///< Of the normal, from true north and from the horizontal.
};

struct Height {
  double above_terrain = 0, of_terrain = 0;
  Facing facing;
};

struct Sight {
  enum class Outcome { unknown, clear, hit };
  Outcome outcome = Outcome::unknown;
  double range = 0;               ///< To the hit, or to the end of a clear segment.
  std::array<double, 3> point{};  ///< Its latitude, longitude and altitude.
  Facing facing = {};
};

struct StartOfFrame {
  std::endian order = std::endian::big;
  IgMode mode = IgMode::reset;
  uint32_t frame = 0, host_frame = 0;
};

/// One frame's responses, in as many datagrams as they need. Each begins with the Start of Frame.
class Reply {
 public:
  explicit Reply(const StartOfFrame& start);

  /// With no height, the response is invalid.
  void add(const HeightRequest& request, const std::optional<Height>& height);
  void add(const SightRequest& request, const Sight& sight);
  const std::vector<Datagram>& datagrams() const { return datagrams_; }

 private:
  void begin_datagram();
  void begin_response(uint8_t kind, uint8_t bytes, uint16_t id, unsigned flags);
  void begin_packet(uint8_t kind, uint8_t bytes);
  /// `offset` counts from the start of the last packet.
  template <class Number>
  void put(size_t offset, Number value);
  void put_facing(size_t offset, const Facing& facing);

  StartOfFrame start_;
  std::vector<Datagram> datagrams_;
  size_t packet_at_ = 0;
};

}  // namespace underfoot::cigi
