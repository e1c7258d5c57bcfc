// The cursor segment: an array of these records. Clients write them and the loader reads them, as
// untrusted input. No answer depends on anything here.
#pragma once

#include <cstdint>

#include "shm/shared_value.hpp"

namespace underfoot {

/// Aligned to a pair of cache lines, which processors fetch together.
struct alignas(128) CursorRecord {
  // The only line that an ordinary tick writes.
  Shared<uint64_t> query_x, query_y;  ///< The Position of the last query.
  Shared<uint64_t> queries;
  Shared<double> hint_x, hint_y, hint_vx, hint_vy;
  Shared<uint64_t> hints;

  Shared<uint64_t> owner;  ///< A number that is new for each cursor; 0 when there is none.
  Shared<uint64_t> pid;
  Shared<uint64_t> coarse, outside, bad_input;
  Shared<uint64_t> missed_page;  ///< The key of the last page that was not resident.

  Shared<double> disc_x, disc_y, disc_radius;
  Shared<uint64_t> disc_ticket;  ///< Released after the disc; 0 when none was asked for.

  void clear() noexcept {
    for (auto* word : {&owner, &pid, &query_x, &query_y, &queries, &hints, &coarse, &outside,
                       &bad_input, &missed_page, &disc_ticket}) {
      word->set(0);
    }
  }
};
static_assert(sizeof(CursorRecord) == 256);

}  // namespace underfoot
