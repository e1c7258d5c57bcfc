#include "adapters/fmu/libraries.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace underfoot::fmu {
namespace {

bool is_language_runtime(std::string_view name) {
  constexpr std::array kBeginnings{"ld-",        "libc.",     "libm.",      "libdl.",    "librt.",
                                   "libpthread", "libgcc_s.", "libstdc++.", "libatomic."};
  return std::ranges::any_of(kBeginnings, [&](const char* own) { return name.starts_with(own); });
}

/// It stays loaded until the program ends.
const link_map& loaded(const char* name) {
  void* handle = ::dlopen(name, RTLD_NOW | RTLD_LOCAL);
  const link_map* object = nullptr;
  if (handle == nullptr || ::dlinfo(handle, RTLD_DI_LINKMAP, &object) != 0) {
    throw std::runtime_error(std::string(::dlerror()) + "; install or build Underfoot again");
  }
  return *object;
}

const char* string_table(const link_map& object) {
  const ElfW(Dyn)* entry = object.l_ld;
  while (entry->d_tag != DT_STRTAB) ++entry;
  // Some dynamic linkers leave this address relative.
  const ElfW(Addr) address = entry->d_un.d_ptr;
  return reinterpret_cast<const char*>(address < object.l_addr ? address + object.l_addr : address);
}

}  // namespace

std::map<std::string, std::filesystem::path> linked_libraries(const std::filesystem::path& binary) {
  const link_map& object = loaded(binary.c_str());
  std::map<std::string, std::filesystem::path> files;
  for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    const char* name = string_table(object) + entry->d_un.d_val;
    if (!is_language_runtime(name)) files[name] = loaded(name).l_name;
  }
  return files;
}

}  // namespace underfoot::fmu
