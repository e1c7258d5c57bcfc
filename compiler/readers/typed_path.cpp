#include "compiler/readers/typed_path.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <vector>

#include "base/text/strings.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

std::string folded(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (folding == nullptr) return name;
  std::string out;
  icu::StringByteSink<std::string> sink(&out);
  folding->normalizeUTF8(0, name, sink, nullptr, status);
  return U_SUCCESS(status) != 0 ? out : name;
}

fs::path name_on_disk(const fs::path& folder, const fs::path& name) {
  std::error_code unreadable;
  if (fs::exists(folder / name, unreadable)) return name;
  const std::string wanted = folded(name);
  std::vector<fs::path> alike;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    if (folded(entry.path().filename()) == wanted) alike.push_back(entry.path().filename());
  }
  return alike.size() == 1 ? alike.front() : name;
}

}  // namespace

fs::path typed_path(const fs::path& folder, std::string text) {
  if (std::error_code ignored; fs::exists(folder / text, ignored)) return folder / text;
  text = std::string(trimmed(text));
  std::replace(text.begin(), text.end(), '\\', '/');
  fs::path path = folder;
  for (const fs::path& name : fs::path(text)) path /= name_on_disk(path, name);
  return path;
}

}  // namespace underfoot
