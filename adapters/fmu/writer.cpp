#include "adapters/fmu/writer.hpp"

#include <array>
#include <cctype>
#include <cinttypes>
#include <cstdio>

#include "adapters/fmu/archive.hpp"
#include "adapters/fmu/description.hpp"
#include "adapters/fmu/notices.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::fmu {
namespace {

/// An archive holds 4 GiB, and the binaries need some of that.
constexpr uint64_t kLargestResources = uint64_t{4000} << 20;
/// Its code is in the binary itself.
constexpr const char* kCompiledInLibrary = "libtomlplusplus.so.3";
/// The shared libraries that the binary needs, which the build has listed.
const std::vector<std::filesystem::path> kLinkedLibraries{
#include "libraries.inc"
};

std::string identifier_for(const std::filesystem::path& output) {
  std::string name = output.stem();
  for (char& letter : name) {
    if (std::isalnum(letter & 0xFF) == 0) letter = '_';
  }
  return name.empty() || std::isalpha(name[0] & 0xFF) == 0 ? "terrain_" + name : name;
}

/// A hash of the variables, so that an importer notices when they are no longer those it read.
std::string guid_for(const FmuSettings& settings, const std::string& identifier) {
  const std::string description = model_description(settings, identifier, "");
  const uint64_t first = std::hash<std::string>{}(description),
                 second = std::hash<std::string>{}(description + identifier);
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(),
                "{%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64 "}",
                first >> 32, first >> 16 & 0xFFFF, first & 0xFFFF, second >> 48,
                second << 16 >> 16);
  return text.data();
}

/// Finds what would otherwise fail inside someone's simulator. Returns a line on the terrain.
std::string check_resources(const FmuRequest& request) {
  const uf::Terrain terrain = uf::Terrain::open(request.database);
  uint64_t bytes = std::filesystem::file_size(request.database);
  if (!request.events.empty()) {
    terrain.load_events(request.events);
    terrain.advance(std::numeric_limits<double>::infinity());
    bytes += std::filesystem::file_size(request.events);
  }
  if (bytes > kLargestResources) {
    throw std::runtime_error(request.database.string() +
                             ": an FMU holds 4000 MiB at most; serve it, and use --attach NAME");
  }
  return std::string("The ground under each wheel, from the terrain ") +
         terrain.info().content_hash;
}

/// Returns the libraries whose licences were not found.
std::vector<std::string> add_licences(ZipArchive& archive,
                                      const std::vector<std::string>& libraries) {
  const std::string folder = "documentation/licenses/";
  archive.add_text(folder + "license.txt", own_licence());
  std::vector<std::string> missing;
  for (const std::string& library : libraries) {
    if (const std::optional<std::string> notice = notice_of(library)) {
      archive.add_text(folder + library.substr(0, library.find('.')) + ".txt", *notice);
    } else {
      missing.push_back(library);
    }
  }
  return missing;
}

}  // namespace

std::vector<std::string> write_fmu(const FmuRequest& request, const std::filesystem::path& file) {
  FmuSettings settings{"", request.wheels, request.server, !request.events.empty()};
  const std::string identifier = identifier_for(request.output);
  settings.guid = guid_for(settings, identifier);
  const std::string summary = settings.attaches()
                                  ? "The ground under each wheel, from an Underfoot server"
                                  : check_resources(request);
  const std::string binaries = "binaries/linux64/", resources = "resources/";

  ZipArchive archive(file, request.output);
  archive.add_text("modelDescription.xml", model_description(settings, identifier, summary));
  std::vector<std::string> carried{kCompiledInLibrary};
  for (const std::filesystem::path& library : kLinkedLibraries) {
    const std::string name = library.filename();
    archive.add_file(binaries + name, library, true);
    carried.push_back(name);
  }
  std::vector<std::string> unlicensed = add_licences(archive, carried);
  const std::filesystem::path binary = request.program.parent_path() / UNDERFOOT_FMU_FROM_BIN;
  archive.add_file(binaries + identifier + ".so", binary.lexically_normal(), true);
  archive.add_text(resources + kSettingsResource, settings_text(settings));
  if (settings.has_events) archive.add_file(resources + kEventsResource, request.events, true);
  if (!settings.attaches()) archive.add_file(resources + kTerrainResource, request.database, false);
  archive.finish();
  return unlicensed;
}

}  // namespace underfoot::fmu
