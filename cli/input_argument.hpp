// INPUT on a command line: a layout file, or one source file whose layout keys are then flags.
#pragma once

#include <filesystem>
#include <string>

#include "cli/syntax.hpp"
#include "compiler/layout/layout_file.hpp"

namespace underfoot::cli {

class InputArgument {
 public:
  /// Declares the required positional INPUT, and the flags, --spacing, --tolerance, --surface and
  /// --crs among them.
  void declare(Syntax& syntax);
  /// The same, for an INPUT that may be left out.
  void declare_optional(Syntax& syntax, const std::string& help);
  /// Declares INPUT as an option, such as "--against", and the flags apart from --tolerance.
  void declare_as_option(Syntax& syntax, const std::string& name, const std::string& help);

  bool given() const { return !path_.empty(); }
  const std::filesystem::path& path() const { return path_; }
  const InputFlags& flags() const { return flags_; }
  /// Reads INPUT and applies the flags. Throws Error.
  Layout layout() const;

 private:
  void declare_flag(Syntax& syntax, const InputKey& key);

  std::filesystem::path path_;
  InputFlags flags_;
};

}  // namespace underfoot::cli
