#include "cli/input_argument.hpp"

#include <algorithm>

namespace underfoot::cli {
void InputArgument::declare(Syntax& syntax) {
  syntax.positional("INPUT", path_, "A layout (.toml), or one raster, point cloud, mesh or road")
      .required();
  for (const InputKey& key : input_keys()) declare_flag(syntax, key);
}

void InputArgument::declare_optional(Syntax& syntax, const std::string& help) {
  syntax.positional("INPUT", path_, help);
  for (const InputKey& key : input_keys()) declare_flag(syntax, key);
}

void InputArgument::declare_as_option(Syntax& syntax, const std::string& name,
                                      const std::string& help) {
  syntax.option(name, "INPUT", path_, help);
  for (const InputKey& key : input_keys()) {
    if (key.name != "tolerance") declare_flag(syntax, key);
  }
}

void InputArgument::declare_flag(Syntax& syntax, const InputKey& key) {
  const auto keep = [this, &key](const std::string& text) { flags_.emplace_back(key.name, text); };
  Parameter& flag = syntax.action(flag_for(key.name), key.value, key.help, keep);
  flag.under(key.for_layouts ? "Layout keys, which override a layout file's"
                             : "Source keys, when INPUT is one source file");
  if (key.value.starts_with("PATTERN")) flag.repeatable();
}

Layout InputArgument::layout() const {
  return read_input(path_, flags_);
}

}  // namespace underfoot::cli
