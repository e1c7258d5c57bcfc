#include "adapters/cigi/entities.hpp"

#include <algorithm>

namespace underfoot::cigi {

std::set<uint16_t> Entities::control(const EntityControl& control) {
  if (const auto old = entities_.find(control.id); old != entities_.end()) {
    const std::optional<uint16_t> parent = old->second.control.location.entity;
    if (parent) parents_and_children_.erase({*parent, control.id});
  }
  if (!control.is_destroyed) {
    entities_[control.id] = {control, !control.is_clamped};
    const std::optional<uint16_t> parent = control.location.entity;
    if (parent) parents_and_children_.emplace(*parent, control.id);
    return {};
  }
  std::set<uint16_t> destroyed;
  for (std::vector<uint16_t> doomed{control.id}; !doomed.empty();) {
    const uint16_t id = doomed.back();
    doomed.pop_back();
    destroyed.insert(id);
    entities_.erase(id);
    moving_.erase({id, EntityMotion::Kind::rate});
    moving_.erase({id, EntityMotion::Kind::trajectory});
    for (auto link = parents_and_children_.lower_bound({id, 0});
         link != parents_and_children_.end() && link->first == id;
         link = parents_and_children_.erase(link)) {
      doomed.push_back(link->second);
    }
  }
  return destroyed;
}

void Entities::set_motion(const EntityMotion& motion) {
  if (motion.is_moving) {
    moving_.emplace(motion.id, motion.kind);
  } else {
    moving_.erase({motion.id, motion.kind});
  }
}

void Entities::end_frame() {
  for (const auto& [id, kind] : moving_) {
    if (const auto found = entities_.find(id); found != entities_.end()) {
      found->second.is_placed = false;
    }
  }
}

std::optional<Pose> Entities::pose_of(const Location& location, const Geodesy& geodesy,
                                      int ancestors) const {
  const auto is_in_range = [](double number) { return std::abs(number) <= kFurthest; };
  if (!std::ranges::all_of(location.numbers, is_in_range)) return std::nullopt;
  const auto [first, second, third] = location.numbers;
  if (!location.entity) {
    if (std::abs(first) > 90 || std::abs(second) > 360) return std::nullopt;
    return geodesy.pose_at({first, second, third});
  }
  const auto found = entities_.find(*location.entity);
  if (found == entities_.end() || !found->second.is_placed || ancestors > kMostAncestors) {
    return std::nullopt;
  }
  const EntityControl& entity = found->second.control;
  const std::optional<Pose> mount = pose_of(entity.location, geodesy, ancestors + 1);
  if (!mount || !std::isfinite(entity.yaw + entity.pitch + entity.roll)) return std::nullopt;
  Pose pose = mount->turned(entity.yaw, entity.pitch, entity.roll);
  pose.origin = pose.offset(first, second, third);
  return pose;
}

}  // namespace underfoot::cigi
