#include "adapters/fmu/resource_uri.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "adapters/fmu/settings.hpp"

namespace underfoot::fmu {
namespace {

std::string percent_decoded(std::string_view text) {
  const auto is_hex = [&](size_t at) { return at < text.size() && std::isxdigit(text[at] & 0xFF); };
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && is_hex(at + 1) && is_hex(at + 2)) {
      decoded += static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16));
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

/// "/C:/folder" without its first slash, on a system that has drives.
std::filesystem::path from_its_drive(const std::string& path) {
  const size_t first = path.find_first_not_of('/');
  if (first == std::string::npos) return path;
  const std::filesystem::path rest = path.substr(first);
  return rest.has_root_name() ? rest : std::filesystem::path(path);
}

/// The folders that the part after "file:" may mean, the likeliest first.
std::vector<std::filesystem::path> readings_of(const std::string& text) {
  const size_t after_host = text.starts_with("//") ? text.find('/', 2) : std::string::npos;
  if (after_host == std::string::npos) return {from_its_drive(text)};
  const std::filesystem::path on_this_host = from_its_drive(text.substr(after_host));
  // The host may also be a Windows file server, or a drive that was given too few slashes.
  const std::filesystem::path with_host = from_its_drive(text);
  if (text.starts_with("///") || text.starts_with("//localhost/")) return {on_this_host};
  return {on_this_host, with_host};
}

/// MinGW's absolute() would drop one of the two slashes that begin a path on a file server.
std::filesystem::path anchored(const std::filesystem::path& path) {
  return path.has_root_directory() ? path : absolute(path);
}

}  // namespace

std::filesystem::path resource_folder(std::string_view uri) {
  constexpr std::string_view kScheme = "file:";
  const auto lower = [](char letter) { return std::tolower(letter & 0xFF); };
  if (!std::ranges::equal(uri.substr(0, kScheme.size()), kScheme, {}, lower)) {
    return anchored(uri);
  }
  uri.remove_prefix(kScheme.size());
  const std::string decoded = percent_decoded(uri);
  // Some importers do not encode, so a name such as "a%20b" may be meant as it stands.
  for (const std::string& text : {decoded, std::string(uri)}) {
    for (const std::filesystem::path& folder : readings_of(text)) {
      if (std::error_code unknown; exists(folder / kSettingsResource, unknown)) {
        return anchored(folder);
      }
    }
  }
  return anchored(readings_of(decoded).front());
}

}  // namespace underfoot::fmu
