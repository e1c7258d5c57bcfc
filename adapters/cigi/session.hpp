// What the gateway knows of one host, and what it owes it.
#pragma once

#include <map>
#include <variant>
#include <vector>

#include "adapters/cigi/entities.hpp"
#include "adapters/cigi/ground.hpp"

namespace underfoot::cigi {

inline constexpr size_t kMostPeriodicRequests = 4096;

struct ResponseCounts {
  unsigned long long all = 0;
  unsigned long long unanswered = 0;  ///< Those with no height, no hit and no clear line.
};

class Session {
 public:
  void take(const HostMessage& message);
  /// Answers what is due, from the entities' places at the end of the last message.
  Reply end_frame(Ground& ground, ResponseCounts& counts);

 private:
  using Request = std::variant<HeightRequest, SightRequest>;
  /// The kind of request, and its id. Segments and vectors share their ids.
  using RequestKey = std::pair<size_t, uint16_t>;
  struct Periodic {
    Request request;
    uint8_t period = 0, frames_to_wait = 0;
  };

  void take_packet(const EntityControl& control);
  void take_packet(const EntityMotion& motion) { entities_.set_motion(motion); }
  void take_packet(const EarthModel& model) { is_on_wgs84_ = model.is_wgs84; }
  void take_packet(const HeightRequest& request) { enter(request, request.id, request.period); }
  void take_packet(const SightRequest& request) { enter(request, request.id, request.period); }
  void enter(const Request& request, uint16_t id, uint8_t period);
  std::optional<Pose> pose_of(const Location& location, const Ground& ground) const;
  std::optional<Height> answer(const HeightRequest& request, Ground& ground) const;
  Sight answer(const SightRequest& request, Ground& ground) const;

  StartOfFrame start_;
  bool is_on_wgs84_ = true;
  Entities entities_;
  std::vector<Request> due_, refused_;
  std::map<RequestKey, Periodic> periodic_;
};

}  // namespace underfoot::cigi
