#include "base/os/shared_library.hpp"

#include <dlfcn.h>

namespace underfoot::os {

SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : handle_(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)),
      failure_(handle_ == nullptr ? ::dlerror() : "") {}

void* SharedLibrary::symbol(const char* name) const {
  return ::dlsym(handle_, name);
}

}  // namespace underfoot::os
