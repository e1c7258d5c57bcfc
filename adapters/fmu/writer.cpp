#include "adapters/fmu/writer.hpp"

#include <array>
#include <cctype>
#include <cinttypes>
#include <cstdio>

#include "adapters/fmu/archive.hpp"
#include "adapters/fmu/binaries.hpp"
#include "adapters/fmu/description.hpp"
#include "adapters/fmu/notices.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::fmu {
namespace {

/// An archive holds 4 GiB, and the binaries need some of that.
constexpr uint64_t kLargestResources = uint64_t{4000} << 20;
/// The libraries whose code is in every binary, as notice_of() finds them.
constexpr std::array kCarriedLibraries{"libhwy.so.1", "libtomlplusplus.so.3", "libxxhash.so.0",
                                       "libzstd.so.1"};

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

void add_licences(ZipArchive& archive, const std::vector<FmuBinary>& binaries,
                  std::vector<std::string>& warnings) {
  const std::string folder = "documentation/licenses/";
  archive.add_text(folder + "license.txt", own_licence());
  const auto add = [&](const std::string& name, const std::string& notice, const char* place) {
    if (!notice.empty()) return archive.add_text(folder + name + ".txt", notice);
    warnings.push_back("found no licence of " + name + " " + place +
                       "; add it to the FMU's documentation/licenses before you pass the FMU on");
  };
  for (const std::string library : kCarriedLibraries) {
    add(library.substr(0, library.find('.')), notice_of(library).value_or(""), "in /usr/share/doc");
  }
  for (const FmuBinary& binary : binaries) {
    if (binary.is_for_windows()) {
      add("mingw-w64", binary.notice, "as fmu-notice.txt beside fmu.dll");
    }
  }
}

}  // namespace

WrittenFmu write_fmu(const FmuRequest& request, const std::filesystem::path& file) {
  FmuSettings settings{.guid = "",
                       .wheels = request.wheels,
                       .server = request.server,
                       .has_events = !request.events.empty(),
                       .has_contact = request.contact,
                       .has_soil = request.soil};
  const std::string identifier = identifier_for(request.output);
  settings.guid = guid_for(settings, identifier);
  const std::string summary = settings.attaches()
                                  ? "The ground under each wheel, from an Underfoot server"
                                  : check_resources(request);
  WrittenFmu written;
  const std::vector<FmuBinary> binaries =
      find_binaries(request.program, request.binaries, written.warnings);

  ZipArchive archive(file, request.output);
  archive.add_text("modelDescription.xml", model_description(settings, identifier, summary));
  add_licences(archive, binaries, written.warnings);
  for (const FmuBinary& binary : binaries) {
    archive.add_text("binaries/" + binary.platform + "/" + identifier +
                         (binary.is_for_windows() ? ".dll" : ".so"),
                     binary.bytes);
    written.platforms.push_back(binary.description());
  }
  const std::string resources = "resources/";
  archive.add_text(resources + kSettingsResource, settings_text(settings));
  if (!request.scenario.empty()) {
    archive.add_text(resources + kEventsResource, request.scenario);
  } else if (settings.has_events) {
    archive.add_file(resources + kEventsResource, request.events, true);
  }
  if (!settings.attaches()) archive.add_file(resources + kTerrainResource, request.database, false);
  archive.finish();
  return written;
}

}  // namespace underfoot::fmu
