#include "base/os/thread.hpp"

#include <xmmintrin.h>

#include <new>

#include "base/error.hpp"
#include "base/os/per_thread.hpp"
#include "base/os/windows/win32.hpp"

namespace underfoot::os {

namespace {

/// From this priority up, a thread is time-critical.
constexpr int kLeastCriticalPriority = 50;
/// Every exception is masked, and results are rounded to nearest.
constexpr unsigned kDefaultVectorControl = 0x1F80;

}  // namespace

void pin_thread(const std::vector<unsigned>& processors, const std::string& list) {
  // Windows puts processors in groups of at most 64, and a thread is pinned within one group.
  GROUP_AFFINITY wanted{};
  bool is_possible = true;
  for (unsigned number : processors) {
    WORD group = 0;
    for (; group < ::GetActiveProcessorGroupCount() && number >= ::GetActiveProcessorCount(group);
         ++group) {
      number -= ::GetActiveProcessorCount(group);
    }
    is_possible = is_possible && group < ::GetActiveProcessorGroupCount() &&
                  (wanted.Mask == 0 || wanted.Group == group);
    wanted.Group = group;
    wanted.Mask |= KAFFINITY{1} << number % 64;
  }
  if (!is_possible || ::SetThreadGroupAffinity(::GetCurrentThread(), &wanted, nullptr) == 0) {
    throw Error(Fault::permission,
                "cannot run on processors " + list +
                    ": one is missing, outside this process's affinity or in another processor "
                    "group; Task Manager shows them");
  }
}

void raise_priority(int priority) {
  const int level =
      priority >= kLeastCriticalPriority ? THREAD_PRIORITY_TIME_CRITICAL : THREAD_PRIORITY_HIGHEST;
  if (::SetThreadPriority(::GetCurrentThread(), level) == 0) {
    win32::failed();
    throw Error(Fault::permission,
                "cannot have priority " + std::to_string(priority) + ": " + errno_text(errno));
  }
  // Otherwise Windows may slow the thread down to save power while its window is hidden. This is a
  // THREAD_POWER_THROTTLING_STATE, which MinGW's headers lack.
  struct {
    ULONG version = 1, decided = 1, throttled = 0;
  } at_full_speed;
  ::SetThreadInformation(::GetCurrentThread(), ThreadPowerThrottling, &at_full_speed,
                         sizeof at_full_speed);
}

// A new thread on Windows takes neither its priority nor its processors from the one that made it,
// and the process's signals go to a thread of their own. So the next four have little to do.

void reset_scheduling() {}

OrdinaryPriority::OrdinaryPriority() = default;
OrdinaryPriority::~OrdinaryPriority() {}

void with_signals_blocked(const std::function<void()>& work) {
  work();
}

void name_thread(const char* name) {
  // MinGW's import libraries lack this call.
  const FARPROC found = ::GetProcAddress(::GetModuleHandleW(L"kernel32"), "SetThreadDescription");
  const auto describe =
      reinterpret_cast<HRESULT (*)(HANDLE, const wchar_t*)>(reinterpret_cast<void*>(found));
  if (describe != nullptr) describe(::GetCurrentThread(), std::filesystem::path(name).c_str());
}

// MinGW's fesetenv() does not reset or restore the vector unit. The x87 unit matters too: MinGW's
// maths library uses it, and expects more precision than a thread of an MSVC program gives it.
Undisturbed::Undisturbed() noexcept {
  __asm__ volatile("fnstenv %0; fninit" : "=m"(environment_) : : "memory");
  environment_.__mxcsr = _mm_getcsr();
  _mm_setcsr(kDefaultVectorControl);
}

Undisturbed::~Undisturbed() {
  __asm__ volatile("fldenv %0" : : "m"(environment_) : "memory");
  _mm_setcsr(environment_.__mxcsr);
}

void sleep_for(std::chrono::duration<double> time) {
  if (time.count() <= 0) return;
  if (const Descriptor timer = win32::precise_timer(time.count())) {
    ::WaitForSingleObject(win32::handle_of(timer), INFINITE);
  } else {
    ::Sleep(win32::milliseconds_of(time.count()));
  }
}

ThreadSlot::ThreadSlot(void (*destroy)(void*)) : index_(::FlsAlloc(destroy)) {
  if (index_ == FLS_OUT_OF_INDEXES) {
    throw Error(Fault::limit, "this process has no fiber-local storage left; load fewer libraries");
  }
}

ThreadSlot::~ThreadSlot() {
  ::FlsFree(index_);
}

void* ThreadSlot::get() const {
  return ::FlsGetValue(index_);
}

void ThreadSlot::set(void* value) const {
  if (::FlsSetValue(index_, value) == 0) throw std::bad_alloc();
}

}  // namespace underfoot::os
