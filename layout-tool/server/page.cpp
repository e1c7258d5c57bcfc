#include "layout-tool/server/page.hpp"

// Declares `name` as the text of `file`, ended by a null.
#define EMBED(name, file)                                 \
  asm(".pushsection .rodata\n" #name ":\n.incbin \"" file \
      "\"\n.byte 0\n"                                     \
      ".popsection");                                     \
  extern "C" __attribute__((visibility("hidden")))        \
  const char name[]  // NOLINT(bugprone-macro-parentheses)

EMBED(underfoot_page_html, PAGE_SOURCES "/index.html");
EMBED(underfoot_page_icon, PAGE_SOURCES "/icon.svg");
EMBED(underfoot_page_script, PAGE_BUNDLES "/main.js");
EMBED(underfoot_page_style, PAGE_BUNDLES "/main.css");

namespace underfoot::tool {

std::vector<PageFile> page_files() {
  return {{"", "text/html; charset=utf-8", underfoot_page_html},
          {"icon.svg", "image/svg+xml", underfoot_page_icon},
          {"main.js", "text/javascript; charset=utf-8", underfoot_page_script},
          {"main.css", "text/css; charset=utf-8", underfoot_page_style}};
}

}  // namespace underfoot::tool
