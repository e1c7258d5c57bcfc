// Values that each thread has for itself.
#pragma once

#include <memory>

namespace underfoot::os {

/// A pointer for each thread, on Windows. It is given to `destroy` when its thread ends, or when
/// the library is unloaded.
class ThreadSlot {
 public:
  /// Throws Error, as set() does.
  explicit ThreadSlot(void (*destroy)(void*));
  ThreadSlot(const ThreadSlot&) = delete;
  ThreadSlot& operator=(const ThreadSlot&) = delete;
  ~ThreadSlot();

  void* get() const;
  void set(void* value) const;

 private:
  unsigned long index_;
};

/// The calling thread's Value, of which there is one for each Owner. Use it in place of a
/// thread_local that has a destructor, which MinGW runs after it has freed the object's memory
/// (GCC bug 83562).
template <class Value, class Owner = Value>
Value& per_thread() {
#ifdef _WIN32
  static const ThreadSlot kSlot([](void* value) { delete static_cast<Value*>(value); });
  if (void* value = kSlot.get()) return *static_cast<Value*>(value);
  auto made = std::make_unique<Value>();
  kSlot.set(made.get());
  return *made.release();
#else
  thread_local Value value;
  return value;
#endif
}

}  // namespace underfoot::os
