// The parts of a database that describe its terrain, to bytes and back. Decoders check all that
// the runtime relies on, and throw Error with the cause alone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/provenance.hpp"
#include "format/terrain.hpp"

namespace underfoot {

/// The lowest and highest point, in kHeightUnit. Lowest exceeds highest if there is none.
struct StoredHeights {
  int32_t lowest = INT32_MAX, highest = INT32_MIN;
};

std::vector<uint8_t> encode_space(const TerrainDescription& terrain, StoredHeights heights);
StoredHeights decode_space(std::span<const uint8_t> bytes, TerrainDescription& terrain);

std::vector<uint8_t> encode_zones(const std::vector<Zone>& zones);
std::vector<Zone> decode_zones(std::span<const uint8_t> bytes, int finest_level);

std::vector<uint8_t> encode_materials(const std::vector<Material>& materials);
std::vector<Material> decode_materials(std::span<const uint8_t> bytes);

/// Empty if every material has the default SoilLayer.
std::vector<uint8_t> encode_soil_layers(const std::vector<Material>& materials);
void decode_soil_layers(std::span<const uint8_t> bytes, std::vector<Material>& materials);

std::vector<uint8_t> encode_provenance(const Provenance& provenance);
Provenance decode_provenance(std::span<const uint8_t> bytes);

}  // namespace underfoot
