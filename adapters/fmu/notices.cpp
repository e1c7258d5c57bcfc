#include "adapters/fmu/notices.hpp"

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace underfoot::fmu {
namespace {

std::optional<std::string> text_of(const std::filesystem::path& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) return std::nullopt;
  return text.str();
}

/// Debian's copyright files point to these, and do not repeat them.
std::set<std::filesystem::path> common_licences_in(const std::string& notice) {
  std::set<std::filesystem::path> named;
  std::error_code none;
  for (const auto& file : std::filesystem::directory_iterator("/usr/share/common-licenses", none)) {
    // A link, such as GPL, has a name that the numbered ones begin with.
    if (!file.is_symlink() && notice.find(file.path()) != std::string::npos) named.insert(file);
  }
  return named;
}

}  // namespace

std::string own_licence() {
  return
#include "own_licence.inc"
      ;
}

std::optional<std::string> notice_of(const std::string& library) {
  const std::string name = library.substr(0, library.find(".so"));
  const std::string version = library.substr(library.rfind('.') + 1);
  for (const std::string& ending : {version, version + "t64", std::string("-dev")}) {
    std::optional<std::string> notice =
        text_of(std::filesystem::path("/usr/share/doc") / (name + ending) / "copyright");
    if (!notice) continue;
    for (const std::filesystem::path& licence : common_licences_in(*notice)) {
      *notice += "\n\n" + licence.string() + ":\n\n" + text_of(licence).value_or("");
    }
    return notice;
  }
  return std::nullopt;
}

}  // namespace underfoot::fmu
