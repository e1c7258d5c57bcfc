#include "runtime/soil/rut_pager.hpp"

#include "base/plan_vectors.hpp"

namespace underfoot {

namespace {

/// A client finds no slot for a new tile once in 10^13 tries when the pool is 5/8 full. The rest is
/// also what the clients live on while the pager is late or dead.
constexpr double kCrowdedShare = 5.0 / 8, kRoomyShare = 9.0 / 16;
/// The share of the pool that the cursors' paths and discs may ask for.
constexpr double kWantedShare = 0.5;
/// Paths are planned in squares of so many tiles by so many.
constexpr int kBlockTiles = 4;
constexpr size_t kMostBlocksInPath = 4096;
/// A path's half width beyond the vehicle, and its greatest length.
constexpr double kPathRadius = 3, kLongestPath = 300;
/// A moving cursor's path is planned this often, and at once when it has left the last one's start.
constexpr double kPathSeconds = 0.1;

}  // namespace

RutPager::RutPager(RutPool& pool, const TerrainView& view, std::span<const CursorRecord> records,
                   double horizon)
    : pool_(pool),
      soil_(pool.soil()),
      view_(view),
      records_(records),
      scale_(PositionScale::of(view.header->lattice, view.header->finest_level)),
      horizon_(horizon),
      tile_metres_(soil_.grid.spacing * kRutTileCells),
      seats_(records.size()) {}

Point RutPager::centre_of(RutKey key) const {
  return soil_.grid.metres((key.column() + 0.5) * kRutTileCells, (key.row() + 0.5) * kRutTileCells);
}

Point RutPager::path_of(const Motion& motion) const {
  const double speed = length_of(motion.velocity);
  const double seconds = speed * horizon_ > kLongestPath ? kLongestPath / speed : horizon_;
  return motion.velocity * seconds;
}

void RutPager::watch_cursors(double now) {
  taken_seats_.clear();
  for (uint32_t index = 0; index < seats_.size(); ++index) {
    const uint64_t owner = records_[index].owner.acquire();
    if (owner != seats_[index].owner) (seats_[index] = {}).owner = owner;
    if (owner == 0) continue;
    taken_seats_.push_back(index);
    seats_[index].estimator.observe(records_[index], scale_, now);
  }
}

bool RutPager::follow_cursors(double now) {
  bool has_moved = false;
  for (const uint32_t index : taken_seats_) {
    const auto share = static_cast<size_t>(kWantedShare * soil_.plan.slots) / taken_seats_.size();
    Seat& seat = seats_[index];
    follow_disc(index, share);

    const RutKey missed{soil_.records[index].missed.get() & RutKey::kMask};
    if (missed.bits != 0) {
      soil_.records[index].missed.set(0);
      if (soil_.may_be_paged_out(missed)) demand(missed);
    }
    const std::optional<Motion>& motion = seat.estimator.motion();
    if (!motion) continue;
    if (missed.bits != 0 || !seat.planned ||
        distance_between(motion->position, seat.planned->position) > kVehicleRadius ||
        (now > seat.planned_at + kPathSeconds && motion != seat.planned)) {
      seat.planned = motion, seat.planned_at = now;
      has_moved = true;
      // A miss shows that something on the last path has been evicted, or loaded from a file.
      if (missed.bits != 0) seat.blocks.clear();
      seat.blocks = follow_path(*motion, share, seat.blocks);
    }
  }
  return has_moved;
}

/// A tile that the filter only mistakes for a paged-out one is brought in too, as an empty one, so
/// that no answer near a vehicle is coarse without cause.
RutPager::Blocks RutPager::follow_path(const Motion& motion, size_t share, const Blocks& done) {
  const double block_metres = kBlockTiles * tile_metres_;
  Blocks visited;
  if (!pool_.may_have_paged_out()) return visited;
  size_t wanted = 0;
  const auto want_block = [&](int64_t column, int64_t row) {
    if (wanted >= share) return;
    const auto [block, is_new] = visited.try_emplace(RutKey::of(column, row).bits);
    if (!is_new) return;
    const auto known = done.find(block->first);
    if (known != done.end()) block->second = known->second;
    for (int tile = 0; known == done.end() && tile < kBlockTiles * kBlockTiles; ++tile) {
      const RutKey key = RutKey::of(column * kBlockTiles + tile % kBlockTiles,
                                    row * kBlockTiles + tile / kBlockTiles);
      if (soil_.find(key) || (soil_.may_be_paged_out(key) && demand(key))) ++block->second;
    }
    wanted += block->second;
  };
  const auto want_rings = [&](Point centre, double radius) {
    const Point at = soil_.grid.nodes(centre.x, centre.y);
    if (!RutGrid::holds(at)) return;
    const auto column = static_cast<int64_t>(at.x) / (int64_t{kRutTileCells} * kBlockTiles);
    const auto row = static_cast<int64_t>(at.y) / (int64_t{kRutTileCells} * kBlockTiles);
    const int rings = std::min(static_cast<int>(radius / block_metres) + 1, 16);
    want_block(column, row);
    for (int ring = 1; ring <= rings; ++ring) {
      for (int along = -ring; along < ring; ++along) {
        want_block(column + along, row - ring), want_block(column + ring, row + along);
        want_block(column - along, row + ring), want_block(column - ring, row - along);
      }
    }
  };
  want_rings(motion.position, kVehicleRadius);
  const Point path = path_of(motion);
  const double length = length_of(path);
  for (int step = 1; step * kPathRadius < length; ++step) {
    if (wanted >= share || visited.size() >= kMostBlocksInPath) break;
    const double part = step * kPathRadius / length;
    want_rings(motion.position + path * part, kPathRadius);
  }
  return visited;
}

void RutPager::follow_disc(uint32_t index, size_t share) {
  Seat& seat = seats_[index];
  if (seat.disc && seat.estimator.motion()) {
    const bool is_inside =
        distance_between(seat.estimator.motion()->position, seat.disc->centre) <= seat.disc->radius;
    if (std::exchange(seat.was_in_disc, is_inside) && !is_inside) {
      seat.disc.reset();
      view_.rut_reports[index].answer(seat.ticket, DiscState::left_behind);
    }
  }
  const CursorRecord& record = records_[index];
  const uint64_t ticket = record.disc_ticket.acquire();
  if (ticket == seat.ticket) return;
  const Disc disc{{record.disc_x.get(), record.disc_y.get()}, record.disc_radius.get()};
  if (!is_plausible(disc.centre.x) || !is_plausible(disc.centre.y) || !(disc.radius >= 0)) return;

  const RutLog& log = pool_.store().log();
  const auto is_near = [&](Point point, double tiles) {
    return distance_between(point, disc.centre) <= disc.radius + tiles * tile_metres_;
  };
  std::vector<RutKey> keys;
  for (auto group = log.group_after({}); group && keys.size() <= share;
       group = log.group_after(*group)) {
    if (!is_near(centre_of(*group), 1.5 * RutLog::kGroupSide)) continue;
    for (const RutKey key : log.tiles_of(*group)) {
      if (is_near(centre_of(key), 1)) keys.push_back(key);
    }
  }
  bool fits = keys.size() <= share;
  seat.disc = fits ? std::optional(disc) : std::nullopt, seat.was_in_disc = false;
  for (size_t at = 0; fits && at < keys.size(); ++at) fits = demand(keys[at]);
  if (fits) follow_path({disc.centre, {}}, share - keys.size(), {});
  seat.ticket = ticket;
  view_.rut_reports[index].answer(ticket, fits ? DiscState::ready : DiscState::too_large);
}

/// About the distance from the nearest cursor's path, but less for its nearer parts.
double RutPager::remoteness(RutKey key) const {
  const Point at = centre_of(key);
  double least = 1e300;
  for (const uint32_t index : taken_seats_) {
    const Seat& seat = seats_[index];
    if (seat.disc && distance_between(at, seat.disc->centre) <= seat.disc->radius + tile_metres_) {
      least = std::min(least, kPathRadius);
    }
    const std::optional<Motion>& motion = seat.estimator.motion();
    if (!motion) continue;
    const Point path = path_of(*motion);
    const Point offset = at - motion->position;
    const double part = std::clamp(dot(offset, path) / (dot(path, path) + 1), 0.0, 1.0);
    least = std::min(least, distance_between(offset, path * part) + part * kVehicleRadius);
  }
  return least;
}

bool RutPager::is_crowded() const {
  return pool_.resident() > kCrowdedShare * soil_.plan.slots;
}

void RutPager::evict_furthest(const std::function<double(RutKey)>& remoteness) {
  std::vector<std::pair<double, uint32_t>> victims;
  for (uint32_t slot = 0; slot < soil_.plan.slots; ++slot) {
    if (pool_.key_in(slot).bits != 0) victims.emplace_back(remoteness(pool_.key_in(slot)), slot);
  }
  std::make_heap(victims.begin(), victims.end());
  // The cursors wait meanwhile, so a large pool is not thinned all at once.
  const double enough = std::max(kRoomyShare * soil_.plan.slots, pool_.resident() - 1024.0);
  for (; !victims.empty() && pool_.resident() > enough; victims.pop_back()) {
    std::pop_heap(victims.begin(), victims.end());
    pool_.evict(victims.back().second);
  }
}

bool RutPager::make_room() {
  const uint32_t before = pool_.resident();
  if (is_crowded()) evict_furthest([this](RutKey key) { return remoteness(key); });
  return pool_.resident() < before;
}

bool RutPager::demand(RutKey key) {
  if (is_crowded() && !soil_.find(key)) {
    const Point wanted = centre_of(key);
    evict_furthest([&](RutKey other) {
      return std::min(remoteness(other), distance_between(centre_of(other), wanted));
    });
  }
  return pool_.bring_in(key);
}

void RutPager::bring_in_if_room(RutKey key) {
  if (pool_.resident() < kRoomyShare * soil_.plan.slots) pool_.bring_in(key);
}

}  // namespace underfoot
