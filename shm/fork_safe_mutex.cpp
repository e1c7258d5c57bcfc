#include "shm/fork_safe_mutex.hpp"

#include <vector>

#include "base/os/process.hpp"

namespace underfoot {

namespace {

struct Registry {
  std::mutex mutex;
  std::vector<ForkSafeMutex*> members;
};

/// Never destroyed, because a program may close its terrains from a static's destructor.
Registry& registry() {
  static auto* const kRegistry = new Registry;
  return *kRegistry;
}

void lock_all() {
  registry().mutex.lock();
  for (ForkSafeMutex* member : registry().members) member->lock();
}

void unlock_all() {
  for (ForkSafeMutex* member : registry().members) member->unlock();
  registry().mutex.unlock();
}

[[maybe_unused]] const bool kInstalled = (os::around_forks(lock_all, unlock_all), true);

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  const std::lock_guard lock(registry().mutex);
  registry().members.push_back(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::lock_guard lock(registry().mutex);
  std::erase(registry().members, this);
}

}  // namespace underfoot
