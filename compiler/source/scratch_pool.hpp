// Working memory that a const, thread-safe call borrows, so that it is not made anew each time.
#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace underfoot {

/// Holds as many objects as were ever on loan at once. They keep their contents between loans.
template <class T>
class ScratchPool {
  struct GiveBack {
    ScratchPool* pool;
    void operator()(T* object) const {
      const std::lock_guard lock(pool->mutex_);
      pool->idle_.emplace_back(object);
    }
  };

 public:
  /// Must end before its pool.
  using Loan = std::unique_ptr<T, GiveBack>;

  Loan borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      idle_.reserve(++made_);  // Giving back must not throw.
      return Loan(new T, GiveBack{this});
    }
    Loan loan(idle_.back().release(), GiveBack{this});
    idle_.pop_back();
    return loan;
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
  size_t made_ = 0;
};

}  // namespace underfoot
