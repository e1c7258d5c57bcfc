#include "runtime/loader/loader.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/error.hpp"
#include "base/os/process.hpp"

namespace underfoot {

namespace {

constexpr double kLoadSeconds = 0.002;
constexpr int kMostLoadsInStep = 128;
constexpr double kBusySleep = 0.001;
constexpr double kIdleSleep = 0.005;
/// How often every record's lock is tested, which finds the dead and repairs a scribbled record.
constexpr double kRollCallSeconds = 0.25;
constexpr double kRetrySeconds = 0.5;

}  // namespace

void check_horizon(double seconds) {
  if (!(seconds >= 0.1 && seconds <= 60)) {
    throw Error("the look-ahead horizon is out of range; use 0.1 to 60 seconds");
  }
}

Loader::Loader(LoaderSetup setup, PageProvider& provider)
    : setup_(std::move(setup)),
      report_(setup_.view.header->loader),
      store_(setup_.view, provider, setup_.warn, setup_.after_store),
      finder_(setup_.view),
      seats_(setup_.records.size()),
      wanted_in_round_(setup_.view.slots.slots),
      whole_database_(provider.all_pages_within(setup_.view.slots.slots)) {
  // Withdraw the last loader's reports that discs are resident, because this one may evict their
  // pages before it has read the requests.
  for (CursorReport& report : setup_.view.reports) report.disc.set(0);
  report_.starts.add(1);
  report_.pid.set(os::process_id());
  report_.pages_waiting.set(0);
  report_.heartbeat.set(setup_.clock());
}

double Loader::step() {
  const double now = setup_.clock();
  bool changed = observe_cursors(now);
  if (store_.has_bad_pages() && now >= next_retry_) {
    next_retry_ = now + kRetrySeconds;
    next_of_whole_ = 0;
    changed = true;
  }
  if (changed) share_slots(now);
  if (report_.pages_waiting.get() == 0) report_.waiting_since.set(now);
  report_.pages_waiting.set(waiting_.size());
  changed |= load_waiting_pages(now);
  if (changed) answer_discs();

  report_.pages_waiting.set(waiting_.size());
  report_.heartbeat.set(setup_.clock());
  if (!waiting_.empty() || next_of_whole_ < whole_database_.size()) return 0;
  const bool has_work = !taken_seats_.empty() && setup_.view.header->all_resident.get() == 0;
  return has_work ? kBusySleep : kIdleSleep;
}

void Loader::preload(const std::function<bool()>& should_stop) {
  next_retry_ = std::numeric_limits<double>::infinity();
  while (next_of_whole_ < whole_database_.size() && !(should_stop && should_stop())) step();
  next_retry_ = 0;
}

bool Loader::observe_cursors(double now) {
  const TerrainHeader& header = *setup_.view.header;
  const bool roll_call = now >= next_roll_call_;
  if (roll_call) next_roll_call_ = now + kRollCallSeconds;
  bool changed = false;
  taken_seats_.clear();
  for (uint32_t index = 0; index < seats_.size(); ++index) {
    Seat& seat = seats_[index];
    const uint64_t owner = setup_.records[index].owner.acquire();
    const bool new_owner = std::exchange(seat.owner, owner) != owner;
    if (new_owner || roll_call) {
      const bool held = setup_.is_held(index);
      if (new_owner || held != seat.follower.has_value()) {
        changed = true;
        seat.follower.reset();
        if (held) {
          seat.follower.emplace(setup_.records[index],
                                PositionScale::of(header.lattice, header.finest_level));
        }
      }
    }
    if (!seat.follower) continue;
    taken_seats_.push_back(index);
    if (seat.follower->observe(now) && header.all_resident.get() == 0) {
      seat.follower->plan(finder_, setup_.horizon, store_.table().slots, now);
      changed = true;
    }
    const Point velocity = seat.follower->motion().value_or(Motion{}).velocity;
    setup_.view.reports[index].vx.set(velocity.x);
    setup_.view.reports[index].vy.set(velocity.y);
  }
  return changed;
}

void Loader::share_slots(double now) {
  do {
    grant_needs(now);
  } while (refuse_oversized_discs());
  for (const uint32_t index : taken_seats_) {
    setup_.view.reports[index].pages_wanted.set(seats_[index].granted);
  }
}

/// Cursors take turns, each naming its next page, until the slots run out. A page that several want
/// is counted once, and what a modest cursor leaves goes to the others.
void Loader::grant_needs(double now) {
  const SlotTable& table = store_.table();
  size_t free_slots = table.slots;
  std::unordered_map<uint64_t, size_t> place_in_waiting;
  ++round_;
  waiting_.clear();

  const auto grant = [&](const Need& need) {
    const FoundPage resident = table.find(need.key);
    if (resident && wanted_in_round_[resident.slot] == round_) return true;
    if (const auto known = place_in_waiting.find(need.key); known != place_in_waiting.end()) {
      waiting_[known->second].seconds = std::min(waiting_[known->second].seconds, need.seconds);
      return true;
    }
    const size_t slots = resident ? table.heads[resident.slot].slots.get()
                                  : store_.provider().slots(PageKey::unpack(need.key));
    if (slots == 0 || store_.is_resting(need.key, now)) return true;
    if (slots > free_slots) return false;
    free_slots -= slots;
    if (resident) {
      wanted_in_round_[resident.slot] = round_;
    } else {
      place_in_waiting[need.key] = waiting_.size();
      waiting_.push_back(need);
    }
    return true;
  };

  std::vector<uint32_t> in_turn = taken_seats_;
  for (size_t rank = 0; !in_turn.empty(); ++rank) {
    std::erase_if(in_turn, [&](uint32_t index) {
      const std::vector<Need>& needs = seats_[index].follower->needs();
      seats_[index].granted = rank;
      return rank == needs.size() || !grant(needs[rank]);
    });
  }
  std::stable_sort(waiting_.begin(), waiting_.end(),
                   [](const Need& a, const Need& b) { return a.seconds < b.seconds; });
  std::reverse(waiting_.begin(), waiting_.end());
}

/// Refuses the largest disc that its cursor's share does not cover, which may make room for others.
bool Loader::refuse_oversized_discs() {
  Follower* largest = nullptr;
  for (const uint32_t index : taken_seats_) {
    Follower& follower = *seats_[index].follower;
    if (seats_[index].granted < follower.needs_through_disc() &&
        (largest == nullptr || follower.disc_pages().size() > largest->disc_pages().size())) {
      largest = &follower;
    }
  }
  if (largest != nullptr) largest->refuse_disc();
  return largest != nullptr;
}

bool Loader::load_waiting_pages(double start) {
  int loads = 0;
  for (double now = start; loads < kMostLoadsInStep && now - start < kLoadSeconds;
       now = setup_.clock()) {
    uint64_t key = kNoKey;
    if (!waiting_.empty()) {
      key = waiting_.back().key;
      waiting_.pop_back();
    } else if (next_of_whole_ < whole_database_.size()) {
      key = whole_database_[next_of_whole_++].packed();
    } else {
      break;
    }
    if (store_.table().find(key) || store_.is_resting(key, now)) continue;
    load(key, now);
    ++loads;
  }
  return loads > 0;
}

void Loader::load(uint64_t key, double now) {
  const uint32_t slot = store_.load(key, now, [this] { return choose_victim(); });
  if (slot == kNoSlot) return;
  wanted_in_round_[slot] = round_;
  const auto missed_it = [&](uint32_t index) {
    return setup_.records[index].missed_page.get() == key;
  };
  if (std::any_of(taken_seats_.begin(), taken_seats_.end(), missed_it)) report_.pages_late.add(1);
}

uint32_t Loader::choose_victim() {
  for (int pass = 0; pass < 2; ++pass) {
    while (!victims_.empty()) {
      const uint32_t slot = victims_.back();
      victims_.pop_back();
      if (wanted_in_round_[slot] != round_ && store_.table().heads[slot].key.get() != kNoKey) {
        return slot;
      }
    }
    if (pass == 0) rank_victims();
  }
  return kNoSlot;
}

/// Lists the sixteenth of the unwanted pages that are furthest from use, so that one ranking serves
/// many evictions.
void Loader::rank_victims() {
  const SlotTable& table = store_.table();
  std::vector<std::pair<double, uint32_t>> ranked;
  for (uint32_t slot = 0; slot < table.slots; ++slot) {
    const uint64_t key = table.heads[slot].key.get();
    if (key == kNoKey || wanted_in_round_[slot] == round_) continue;
    const Box box = finder_.box_of(PageKey::unpack(key));
    double nearest = std::numeric_limits<double>::max();
    for (const uint32_t index : taken_seats_) {
      const auto& motion = seats_[index].follower->motion();
      if (motion) nearest = std::min(nearest, distance_to(box, motion->position));
    }
    ranked.emplace_back(nearest, slot);
  }
  const auto kept = ranked.begin() + static_cast<ptrdiff_t>((ranked.size() + 15) / 16);
  std::partial_sort(ranked.begin(), kept, ranked.end(), std::greater<>());
  for (auto victim = kept; victim != ranked.begin();) victims_.push_back((--victim)->second);
}

void Loader::answer_discs() {
  for (const uint32_t index : taken_seats_) {
    const Follower& follower = *seats_[index].follower;
    setup_.view.reports[index].answer(follower.ticket(), state_of_disc(follower));
  }
}

DiscState Loader::state_of_disc(const Follower& follower) const {
  if (follower.is_disc_refused()) return DiscState::too_large;
  if (follower.disc_pages().empty()) return DiscState::left_behind;
  DiscState state = DiscState::ready;
  for (const uint64_t key : follower.disc_pages()) {
    if (store_.table().find(key)) continue;
    if (!store_.is_bad(key)) return DiscState::loading;
    state = DiscState::damaged;
  }
  return state;
}

}  // namespace underfoot
