// Any bytes are a layout that can be written and read back, or are refused with Error.

#include "base/error.hpp"
#include "compiler/layout/layout_file.hpp"
#include "tests/fuzz/fuzzer.hpp"

using namespace underfoot;
using namespace underfoot::testing;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::filesystem::path path = "/site/layout.toml";
  Layout layout;
  try {
    layout = parse_layout(text_of(data, size), path);
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with(path.string()), "a refusal names the file");
    return 0;
  }
  const std::string written = layout_text(layout, path.parent_path());
  insist(layout_text(parse_layout(written, path), path.parent_path()) == written,
         "a written layout reads back the same");
  return 0;
}
