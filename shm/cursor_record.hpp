// The cursor segment: an array of these records. Clients write them and the loader reads them, as
// untrusted input. No answer depends on anything here.
#pragma once

#include <array>
#include <cstdint>

#include "shm/position.hpp"
#include "shm/shared_value.hpp"

namespace underfoot {

/// Aligned to a pair of cache lines, which processors fetch together.
struct alignas(128) CursorRecord {
  // The only line that an ordinary tick writes.
  std::array<uint64_t, 2> query{};  ///< The last Position, written with copy_racing().
  Shared<uint64_t> queries;
  Shared<double> hint_x, hint_y, hint_vx, hint_vy;
  Shared<uint64_t> hints;

  Shared<uint64_t> owner;  ///< A number that is new for each cursor; 0 when there is none.
  Shared<uint64_t> pid;
  Shared<uint64_t> coarse, outside, bad_input;
  Shared<uint64_t> missed_page;  ///< The key of the last page that was not resident.

  Shared<double> disc_x, disc_y, disc_radius;
  Shared<uint64_t> disc_ticket;  ///< Released after the disc; 0 when none was asked for.

  Position last_query() const noexcept {
    return {read_racing(query.data()), read_racing(&query[1])};
  }
  void clear() noexcept {
    for (auto* word : {&owner, &pid, &queries, &hints, &coarse, &outside, &bad_input, &missed_page,
                       &disc_ticket}) {
      word->set(0);
    }
    constexpr std::array<uint64_t, 2> kNowhere{};
    copy_racing(query.data(), kNowhere.data(), query.size());
  }
};
static_assert(sizeof(CursorRecord) == 256);

}  // namespace underfoot
