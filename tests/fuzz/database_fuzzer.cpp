// A file whose checksums are right is refused, or gives finite answers in both modes of uf_open.

#include <array>
#include <cmath>

#include "base/error.hpp"
#include "format/database.hpp"
#include "format/hazard_tree.hpp"
#include "tests/fuzz/fuzzer.hpp"
#include "tests/fuzz/loose_database.hpp"
#include "underfoot/underfoot.hpp"

using namespace underfoot;
using namespace underfoot::testing;

namespace {

constexpr size_t kSide = 8, kPoints = kSide * kSide;

void query_widely(const uf::Terrain& terrain) {
  const uf_info info = terrain.info();
  uf::Cursor cursor = terrain.cursor();
  // The grid has points on the rim, and a ring beyond it.
  const auto across = [&](int axis, size_t step) {
    const double low = info.bounds[axis], high = info.bounds[axis + 2];
    return low + (high - low) * (static_cast<double>(step) - 1) / (kSide - 3);
  };
  std::array<double, kPoints> x, y, z_ref, z;
  for (size_t at = 0; at < kPoints; ++at) {
    x[at] = across(0, at % kSide);
    y[at] = across(1, at / kSide);
    z_ref[at] = at % 3 == 0 ? uf::kTop : static_cast<double>(at % 5) - 1;
  }
  auto out = uf::sized<uf_samples>();
  out.z = z.data();
  cursor.query_batch(kPoints, x.data(), y.data(), z_ref.data(), out);
  for (size_t at = 0; at < kPoints; ++at) {
    const uf_sample sample = cursor.query(x[at], y[at], z_ref[at]);
    insist(std::isfinite(sample.z) && std::isfinite(sample.friction), "an answer is finite");
    insist(sample.material < info.materials, "an answer's material exists");
    insist(info.endless != 0 || sample.z == z[at], "a batch agrees with single queries");
    auto ray = uf::sized<uf_ray>();
    ray.origin[0] = x[at], ray.origin[1] = y[at], ray.origin[2] = 2, ray.length = 20;
    ray.direction[0] = 1, ray.direction[1] = 0.1, ray.direction[2] = -0.2, ray.max_cells = 16;
    insist(cursor.ray_cast(ray).material < info.materials, "a hit's material exists");
    std::array<uf_sample, UF_MAX_SURFACES> all;
    const size_t surfaces = cursor.query_all(x[at], y[at], all.data(), all.size());
    insist(surfaces >= 1 && surfaces <= all.size(), "a point has 1 to 16 surfaces");
  }
}

void read_hazards(const Database& database) {
  const HazardHead head = read_hazard_head(database);
  if (head.grid.empty()) return;
  const HazardTree tree(database);
  insist(tree.river_heights().words().size() <= head.river_height_words,
         "the river heights fit the segment");
}

/// Either may be refused.
void flood_and_burn(const uf::Terrain& terrain) {
  auto flood = uf::sized<uf_event>(), fire = flood;
  flood.kind = UF_EVENT_FLOOD, flood.given = UF_GIVEN_STAGE, flood.stage = 2;
  fire.kind = UF_EVENT_FIRE, fire.given = UF_GIVEN_AT, fire.at[0] = fire.at[1] = 7.5;
  for (const uf_event& event : {fire, flood}) {
    insist(uf_event_apply(terrain.get(), &event, nullptr) != UF_ERR_INTERNAL,
           "a refusal is foreseen");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const MemoryFile file(framed(text_of(data, size)));
  try {
    read_hazards(Database(file.path()));
  } catch (const Error& error) {
    insist(std::string_view(error.what()).starts_with(file.path()), "a refusal names the file");
  }
  auto options = uf::sized<uf_options>();
  options.max_cursors = 1;
  options.memory = 4 << 20;
  for (const int mode : {UF_MODE_BLOCKING, UF_MODE_REALTIME}) {
    // Stopping a loader thread takes milliseconds, so only one input in eight gets one.
    if (mode == UF_MODE_REALTIME && std::hash<std::string_view>()(text_of(data, size)) % 8 != 0)
      break;
    options.mode = mode;
    try {
      const uf::Terrain terrain = uf::Terrain::open(file.path(), options);
      flood_and_burn(terrain);
      query_widely(terrain);
    } catch (const uf::Error& error) {
      insist(error.code() != UF_ERR_INTERNAL, "a refusal is foreseen");
      insist(std::string_view(error.what()).starts_with(file.path()), "a refusal names the file");
    }
  }
  return 0;
}
