#include "adapters/cigi/session.hpp"

namespace underfoot::cigi {
namespace {

bool is_relative_to(const Location& location, const std::set<uint16_t>& entities) {
  return location.entity && entities.contains(*location.entity);
}

bool is_relative_to(const HeightRequest& request, const std::set<uint16_t>& entities) {
  return is_relative_to(request.point, entities);
}

bool is_relative_to(const SightRequest& request, const std::set<uint16_t>& entities) {
  return is_relative_to(request.source, entities) ||
         (request.destination && is_relative_to(*request.destination, entities));
}

bool is_answered(const std::optional<Height>& height) {
  return height.has_value();
}

bool is_answered(const Sight& sight) {
  return sight.outcome != Sight::Outcome::unknown;
}

}  // namespace

void Session::take(const HostMessage& message) {
  if (message.mode == IgMode::reset && start_.mode != IgMode::reset) {
    entities_ = {};
    periodic_.clear();
    is_on_wgs84_ = true;
  }
  start_ = {message.order, message.mode, start_.frame, message.frame};
  for (const HostPacket& packet : message.packets) {
    std::visit([this](const auto& kind) { take_packet(kind); }, packet);
  }
}

void Session::take_packet(const EntityControl& control) {
  const std::set<uint16_t> destroyed = entities_.control(control);
  if (destroyed.empty()) return;
  std::erase_if(periodic_, [&](const auto& entry) {
    return std::visit([&](const auto& request) { return is_relative_to(request, destroyed); },
                      entry.second.request);
  });
}

void Session::enter(const Request& request, uint16_t id, uint8_t period) {
  const RequestKey key{request.index(), id};
  periodic_.erase(key);
  if (period > 0 && periodic_.size() >= kMostPeriodicRequests) {
    refused_.push_back(request);
    return;
  }
  due_.push_back(request);
  if (period > 0) periodic_[key] = {request, period, period};
}

Reply Session::end_frame(Ground& ground, ResponseCounts& counts) {
  for (auto& [key, periodic] : periodic_) {
    if (periodic.frames_to_wait == 0) {
      due_.push_back(periodic.request);
      periodic.frames_to_wait = periodic.period;
    }
    --periodic.frames_to_wait;
  }
  Reply reply(start_);
  const auto respond = [&](const Request& any, bool is_refused) {
    std::visit(
        [&](const auto& request) {
          using Answer = decltype(answer(request, ground));
          const Answer found = is_refused ? Answer{} : answer(request, ground);
          reply.add(request, found);
          ++counts.all;
          if (!is_answered(found)) ++counts.unanswered;
        },
        any);
  };
  for (const Request& request : due_) respond(request, false);
  for (const Request& request : refused_) respond(request, true);
  due_.clear();
  refused_.clear();
  entities_.end_frame();
  ++start_.frame;
  return reply;
}

std::optional<Pose> Session::pose_of(const Location& location, const Ground& ground) const {
  return is_on_wgs84_ ? entities_.pose_of(location, ground.geodesy()) : std::nullopt;
}

std::optional<Height> Session::answer(const HeightRequest& request, Ground& ground) const {
  if (request.type == HeightRequest::Type::unknown) return std::nullopt;
  Location point = request.point;
  // CIGI ignores the altitude of such a request, so it may hold anything.
  const bool wants_top = request.type == HeightRequest::Type::of_terrain && !point.entity;
  if (wants_top) point.numbers[2] = 0;
  const std::optional<Pose> pose = pose_of(point, ground);
  if (!pose) return std::nullopt;
  const auto [latitude, longitude, altitude] = point.numbers;
  return ground.height_at(point.entity ? ground.geodesy().geodetic_of(pose->origin)
                                       : Geodetic{latitude, longitude, altitude},
                          wants_top);
}

Sight Session::answer(const SightRequest& request, Ground& ground) const {
  const std::optional<Pose> source = pose_of(request.source, ground);
  if (!source) return {};
  if (request.destination) {
    const std::optional<Pose> end = pose_of(*request.destination, ground);
    return end ? ground.between(source->origin, end->origin, request.material_mask) : Sight{};
  }
  const double to = std::min(request.max_range, kFurthest);
  const bool is_sound = std::isfinite(request.azimuth + request.elevation) &&
                        request.min_range >= 0 && request.min_range < to;
  if (!is_sound) return {};
  const Vec3 direction = source->turned(request.azimuth, request.elevation, 0).forward;
  return ground.along({source->origin, direction, request.min_range, to, request.material_mask});
}

}  // namespace underfoot::cigi
