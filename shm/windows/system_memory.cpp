#include "shm/system_memory.hpp"

#include "base/os/windows/win32.hpp"
#include "shm/mapping.hpp"

namespace underfoot {

namespace {

void touch_module(HMODULE module) {
  MEMORY_BASIC_INFORMATION part{};
  for (const char* at = reinterpret_cast<const char*>(module);
       module != nullptr && ::VirtualQuery(at, &part, sizeof part) != 0 &&
       part.AllocationBase == module;
       at += part.RegionSize) {
    if (part.State == MEM_COMMIT && (part.Protect & (PAGE_NOACCESS | PAGE_GUARD)) == 0) {
      touch_pages(reinterpret_cast<uintptr_t>(at), part.RegionSize);
    }
  }
}

}  // namespace

std::shared_ptr<void> map_private_memory(size_t bytes) {
  void* memory = ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (memory != nullptr) return {memory, [](void* start) { ::VirtualFree(start, 0, MEM_RELEASE); }};
  win32::failed();
  return nullptr;
}

bool Mapping::lock() const {
  if (::VirtualLock(data(), bytes_) != 0) return true;
  // A process may lock a little less than its least working set, which starts at 200 KB. Raising
  // that only after a refusal keeps it from growing each time that a terrain is opened.
  const size_t more = bytes_ + bytes_ / 256 + (1 << 20);
  SIZE_T least = 0, most = 0;
  return (::GetLastError() == ERROR_WORKING_SET_QUOTA &&
          ::GetProcessWorkingSetSize(::GetCurrentProcess(), &least, &most) != 0 &&
          ::SetProcessWorkingSetSize(::GetCurrentProcess(), least + more, most + more) != 0 &&
          ::VirtualLock(data(), bytes_) != 0) ||
         win32::failed();
}

std::string how_to_lock_more() {
  return "close other programs, or give this user the right \"Increase a process working set\"";
}

void touch_code() {
  HMODULE own = nullptr;
  ::GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<const wchar_t*>(&touch_code), &own);
  touch_module(own);
  touch_module(::GetModuleHandleW(L"msvcrt"));
}

}  // namespace underfoot
