#include "runtime/loader/follower.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace underfoot {

namespace {

/// A plan is kept this long, and a little longer for each page, so that planning takes a small and
/// steady share of the loader's time.
constexpr double kPlanSeconds = 0.02;
constexpr double kPlanSecondsPerNeed = 5e-6;
/// A disc's pages count as needed in this many seconds, which puts them after the ground under the
/// wheels and before the rest.
constexpr double kDiscSeconds = 0.5;

}  // namespace

bool Follower::observe(double now) {
  bool urgent = estimator_.observe(*record_, scale_, now);
  urgent |= observe_disc();
  urgent |= observe_leaving_disc();

  const uint64_t coarse = record_->coarse.get();
  if (std::exchange(coarse_, coarse) != coarse) {
    const uint64_t missed = record_->missed_page.get();
    urgent |= std::exchange(missed_page_, missed) != missed;
  }
  const double lifetime = kPlanSeconds + kPlanSecondsPerNeed * static_cast<double>(needs_.size());
  return urgent || (motion() != planned_motion_ && now - planned_time_ >= lifetime);
}

bool Follower::observe_disc() {
  const uint64_t ticket = record_->disc_ticket.acquire();
  const Disc disc{{record_->disc_x.get(), record_->disc_y.get()}, record_->disc_radius.get()};
  const auto bits = [](const Disc& d) { return std::bit_cast<std::array<uint64_t, 3>>(d); };
  if (ticket == ticket_ && (ticket == 0 || bits(disc) == bits(disc_))) return false;
  ticket_ = ticket;
  disc_ = disc;
  drop_disc();
  disc_is_new_ = ticket != 0;
  disc_refused_ = was_in_disc_ = false;
  return true;
}

bool Follower::observe_leaving_disc() {
  if (disc_pages_.empty() || !motion()) return false;
  const Point at = motion()->position;
  const double distance = std::hypot(at.x - disc_.centre.x, at.y - disc_.centre.y);
  was_in_disc_ |= distance <= disc_.radius;
  if (!was_in_disc_ || distance <= disc_.radius + kVehicleRadius) return false;
  drop_disc();
  return true;
}

void Follower::plan(ReachFinder& finder, double horizon, size_t limit, double now) {
  if (std::exchange(disc_is_new_, false)) {
    const bool sound =
        is_plausible(disc_.centre.x) && is_plausible(disc_.centre.y) && disc_.radius >= 0;
    auto pages = sound ? finder.within(disc_, limit) : std::nullopt;
    disc_refused_ = !pages;
    if (pages) disc_pages_ = std::move(*pages);
  }
  planned_motion_ = motion();
  planned_time_ = now;
  needs_ = motion() ? finder.ahead_of(*motion(), horizon, limit) : std::vector<Need>{};
  if (missed_page_ != kNoKey) needs_.insert(needs_.begin(), {missed_page_, -1});

  const auto later = std::partition_point(
      needs_.begin(), needs_.end(), [](const Need& need) { return need.seconds < kDiscSeconds; });
  auto place = needs_.insert(later, disc_pages_.size(), Need{});
  for (const uint64_t key : disc_pages_) *place++ = {key, kDiscSeconds};
  needs_through_disc_ = disc_pages_.empty() ? 0 : place - needs_.begin();
}

void Follower::refuse_disc() {
  drop_disc();
  disc_refused_ = true;
}

void Follower::drop_disc() {
  const auto end = needs_.begin() + static_cast<ptrdiff_t>(needs_through_disc_);
  if (needs_through_disc_ > 0) needs_.erase(end - static_cast<ptrdiff_t>(disc_pages_.size()), end);
  disc_pages_.clear();
  needs_through_disc_ = 0;
}

}  // namespace underfoot
