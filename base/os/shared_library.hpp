// A shared library that is loaded while the program runs.
#pragma once

#include <filesystem>
#include <string>

namespace underfoot::os {

/// It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// A name with no folder is looked for where the system keeps its libraries.
  explicit SharedLibrary(const std::filesystem::path& path);

  bool is_open() const { return handle_ != nullptr; }
  /// The system's reason, if it is not open.
  const std::string& failure() const { return failure_; }
  /// Null if it has none of that name. It must be open.
  void* symbol(const char* name) const;

 private:
  void* handle_;
  std::string failure_;
};

}  // namespace underfoot::os
