// Keeps what is costly to make, within a budget.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace underfoot::cloud {

/// Thread-safe. A Value has cost(). The least recently used go first, but live on while in use.
template <class Key, class Value>
class LazyCache {
 public:
  explicit LazyCache(uint64_t budget) : budget_(budget) {}

  /// Threads that want the same value wait while one of them calls `make`, which may throw.
  template <class Make>
  std::shared_ptr<const Value> get(const Key& key, Make&& make) const {
    const std::shared_ptr<Entry> entry = entry_of(key);
    const std::lock_guard making(entry->mutex);
    if (entry->value) return entry->value;
    entry->value = make();
    const std::lock_guard lock(mutex_);
    if (!entry->is_kept) return entry->value;
    spent_ += entry->cost = entry->value->cost();
    while (spent_ > budget_ && recent_.size() > 1) {
      const auto oldest = entries_.find(recent_.back());
      spent_ -= oldest->second->cost;
      oldest->second->is_kept = false;
      entries_.erase(oldest);
      recent_.pop_back();
    }
    return entry->value;
  }

  bool has(const Key& key) const {
    const std::lock_guard lock(mutex_);
    return entries_.contains(key);
  }

 private:
  struct Entry {
    std::mutex mutex;  ///< Guards `value`. The cache's own guards the rest.
    std::shared_ptr<const Value> value;
    uint64_t cost = 0;
    bool is_kept = true;
    typename std::list<Key>::iterator place;
  };

  std::shared_ptr<Entry> entry_of(const Key& key) const {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Entry>& entry = entries_[key];
    if (entry) {
      recent_.splice(recent_.begin(), recent_, entry->place);
    } else {
      entry = std::make_shared<Entry>();
      entry->place = recent_.insert(recent_.begin(), key);
    }
    return entry;
  }

  uint64_t budget_;
  mutable std::mutex mutex_;
  mutable std::map<Key, std::shared_ptr<Entry>> entries_;
  mutable std::list<Key> recent_;
  mutable uint64_t spent_ = 0;
};

}  // namespace underfoot::cloud
