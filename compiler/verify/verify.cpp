#include "compiler/verify/verify.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/error.hpp"
#include "compiler/readback/raster_files.hpp"
#include "format/file_layout.hpp"

namespace underfoot {
namespace {

/// Most of the signature is enough, for the damage may lie in it.
bool was_a_database(const std::filesystem::path& path) {
  std::array<char, kMagic.size()> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  size_t same = 0;
  for (size_t k = 0; k < start.size(); ++k) same += start[k] == kMagic[k] ? 1 : 0;
  return same + 1 >= kMagic.size() || std::equal(start.begin(), start.begin() + 4, kMagic.begin());
}

void check_maps(const VerifyOptions& options) {
  for (const std::filesystem::path& path : options.error_maps) {
    if (!options.against) {
      throw Error(path.string() + ": an error map needs the sources; give --against INPUT");
    }
    if (format_of(path) != ".tif" && format_of(path) != ".png") {
      throw Error(path.string() + ": the extension chooses the map's format; use .tif or .png");
    }
  }
}

Tolerances tolerances_for(const Database& database, const VerifyOptions& options,
                          const TerrainSettings& settings) {
  // Release 0.1.0 recorded none, and held meshes to this.
  constexpr double kUnrecorded = 0.01;
  const std::optional<Provenance> record = database.provenance();
  const double usual = settings.tolerance.value_or(record ? record->tolerance : kUnrecorded);
  return {options.tolerance.value_or(usual),
          options.tolerance.value_or(record ? std::min(usual, kLeastTolerance) : usual)};
}

}  // namespace

bool Verification::passed() const {
  return damage.empty() && pages.checksums.passed() && pages.coverage.passed() &&
         pages.summaries.passed() && adjacency.passed() && seams.borders.passed() &&
         optional_parts.passed() && hazards.passed() && (!correlation || correlation->passed());
}

Verification verify(const std::filesystem::path& database, const VerifyOptions& options,
                    Reporter& reporter) {
  check_maps(options);
  Verification result;
  std::optional<OpenTerrain> terrain;
  try {
    terrain.emplace(database);
  } catch (const Error& error) {
    if (error.fault() != Fault::format || !was_a_database(database)) throw;
    result.damage = error.what();
    return result;
  }
  const std::optional<BuildInput>& input = options.against;
  if (input && terrain->description().endless()) {
    throw Error(database.string() + ": an endless world has no sources; leave out --against");
  }
  result.terrain = terrain->description();
  result.content_hash = terrain->database().content_hash();
  result.pages = check_pages(terrain->database(), reporter);
  result.adjacency = check_adjacency(result.terrain);
  result.seams = check_seams(*terrain, reporter);
  result.optional_parts = check_optional_parts(terrain->database());
  result.hazards = check_hazards(terrain->database(), reporter);
  if (!input) return result;

  const Tolerances tolerances = tolerances_for(terrain->database(), options, input->settings);
  result.correlation = correlate(*terrain, *input, tolerances, options.map_side, reporter);
  for (const std::filesystem::path& path : options.error_maps) {
    if (result.pages.checksums.passed()) {
      write_error_map(path, result.correlation->map, tolerances.on_posts, *terrain, reporter);
    } else {
      reporter.warn(path.string() + ": is not written, because pages are damaged");
    }
  }
  return result;
}

}  // namespace underfoot
