// The loader of blocking mode: it loads a page when a query misses it.
#pragma once

#include "runtime/loader/page_store.hpp"
#include "shm/fork_safe_mutex.hpp"

namespace underfoot {

/// Shared by threads.
class DemandLoader {
 public:
  DemandLoader(const TerrainView& view, PageProvider& provider);

  /// Makes the page resident, though another thread may evict it again. False if it is bad.
  bool load(uint64_t key) noexcept;

 private:
  ForkSafeMutex mutex_;
  PageStore store_;
  uint32_t next_victim_ = 0;
};

}  // namespace underfoot
