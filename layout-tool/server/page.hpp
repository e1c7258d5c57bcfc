// The page itself, which is inside the program.
#pragma once

#include <string_view>
#include <vector>

namespace underfoot::tool {

struct PageFile {
  const char *path, *type;
  std::string_view bytes;
};

std::vector<PageFile> page_files();

}  // namespace underfoot::tool
