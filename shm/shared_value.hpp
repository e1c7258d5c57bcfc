// Values in memory that another process may change at any moment.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SANITIZE_THREAD__)
#define UNDERFOOT_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define UNDERFOOT_THREAD_SANITIZER 1
#endif
#endif

namespace underfoot {

/// An atomic whose plain accesses order nothing. It has one writer, so adding needs no bus lock.
template <class Value>
class Shared {
 public:
  static_assert(std::atomic<Value>::is_always_lock_free);

  Value get() const noexcept { return value_.load(std::memory_order_relaxed); }
  Value acquire() const noexcept { return value_.load(std::memory_order_acquire); }
  void set(Value value) noexcept { value_.store(value, std::memory_order_relaxed); }
  void release(Value value) noexcept { value_.store(value, std::memory_order_release); }
  void add(Value more) noexcept { set(get() + more); }

 private:
  std::atomic<Value> value_{};
};

/// Copies slot contents that may be rewritten meanwhile; the slot's sequence says afterwards
/// whether they were. ThreadSanitizer is told so with atomics, which would cost the wide loads
/// elsewhere.
template <class Word>
inline void copy_racing(Word* to, const Word* from, size_t count) noexcept {
#ifdef UNDERFOOT_THREAD_SANITIZER
  for (size_t i = 0; i < count; ++i) {
    __atomic_store_n(to + i, __atomic_load_n(from + i, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
  }
#else
  std::memcpy(to, from, count * sizeof(Word));
#endif
}

template <class Word>
inline Word read_racing(const Word* from) noexcept {
  return __atomic_load_n(from, __ATOMIC_RELAXED);
}

}  // namespace underfoot
