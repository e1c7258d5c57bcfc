// INPUT on a command line: a layout file, or one source file whose layout keys are then flags.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "cli/syntax.hpp"
#include "compiler/layout/layout.hpp"

namespace underfoot::cli {

class InputArgument {
 public:
  /// Declares the required positional INPUT, and the flags, --spacing, --tolerance, --surface and
  /// --crs among them.
  void declare(Syntax& syntax);
  /// Declares INPUT as an option, such as "--against", and the flags apart from --tolerance.
  void declare_as_option(Syntax& syntax, const std::string& name, const std::string& help);

  bool given() const { return !path_.empty(); }
  const std::filesystem::path& path() const { return path_; }
  /// Reads INPUT and applies the flags. Throws Error.
  Layout layout() const;

 private:
  void declare_flags(Syntax& syntax);

  std::filesystem::path path_;
  std::vector<std::pair<std::string, std::string>> keys_;
};

}  // namespace underfoot::cli
