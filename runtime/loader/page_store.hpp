// Moves pages from a provider into slots, and remembers those that could not be read.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "runtime/loader/page_provider.hpp"
#include "shm/segment_layout.hpp"
#include "shm/slot_writer.hpp"

namespace underfoot {

using Warn = std::function<void(const std::string&)>;

/// Keeps the counts of the loader's report true.
class PageStore {
 public:
  /// `warn` hears of each bad page once, up to a limit. `after_store` is SlotWriter's.
  PageStore(const TerrainView& view, PageProvider& provider, Warn warn,
            std::function<void()> after_store = {});

  const SlotTable& table() const { return writer_.table(); }
  const PageProvider& provider() const { return provider_; }

  /// Loads a page that exists and is not resident, evicting what `choose_victim` names until there
  /// is room. Returns its slot, or kNoSlot if it is bad or `choose_victim` returns that.
  uint32_t load(uint64_t key, double now, const std::function<uint32_t()>& choose_victim);

  bool is_bad(uint64_t key) const { return bad_.contains(key); }
  /// A bad page is tried again after a pause that grows, because a read error may pass.
  bool is_resting(uint64_t key, double now) const;
  bool has_bad_pages() const { return !bad_.empty(); }

 private:
  struct Failure {
    double retry_time = 0, pause = 0;
  };

  void note_failure(uint64_t key, double now, const std::string& message);
  void report() const;

  TerrainHeader& header_;
  PageProvider& provider_;
  Warn warn_;
  SlotWriter writer_;
  Page page_;
  PageTops tops_;
  std::unordered_map<uint64_t, Failure> bad_;
  size_t warnings_ = 0;
};

}  // namespace underfoot
