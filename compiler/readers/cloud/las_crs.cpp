#include "compiler/readers/cloud/las_crs.hpp"

#include <cpl_vsi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <map>

namespace underfoot::cloud {
namespace {

constexpr uint16_t kModelKey = 1024, kGeographicKey = 2048, kProjectedKey = 3072, kUnitKey = 3076,
                   kVerticalKey = 4096, kVerticalUnitKey = 4099;
constexpr int kUserDefined = 32767;

/// A GeoTIFF key as it is stored: its id, the tag that holds its value or 0, a count, and the
/// value.
using GeoKey = std::array<uint16_t, 4>;

/// Without the directory's own header, and the empty keys that some writers pad it with.
std::vector<GeoKey> geo_keys_in(const std::string& record) {
  std::vector<GeoKey> keys(record.size() / sizeof(GeoKey));
  if (keys.empty()) return keys;
  std::memcpy(keys.data(), record.data(), keys.size() * sizeof(GeoKey));
  keys.resize(std::min<size_t>(keys.size(), keys[0][3] + 1));
  keys.erase(keys.begin());
  std::erase_if(keys, [](const GeoKey& key) { return key[0] == 0; });
  return keys;
}

int code_of(const std::vector<GeoKey>& keys, uint16_t id) {
  for (const GeoKey& key : keys) {
    if (key[0] == id && key[1] == 0) return key[3];
  }
  return 0;
}

struct UnitOfKey {
  const char* name = "";
  double metres = 0;
};

UnitOfKey unit_of_key(const std::vector<GeoKey>& keys, uint16_t id) {
  static const std::map<int, UnitOfKey> kUnits{{9001, {SRS_UL_METER, 1}},
                                               {9002, {SRS_UL_FOOT, 0.3048}},
                                               {9003, {SRS_UL_US_FOOT, 1200.0 / 3937}},
                                               {1025, {"millimetre", 0.001}},
                                               {1033, {"centimetre", 0.01}}};
  const auto found = kUnits.find(code_of(keys, id));
  return found == kUnits.end() ? UnitOfKey{} : found->second;
}

/// The two feet count as one: they differ by 2 mm in a kilometre.
bool are_alike(double unit, double other) {
  return std::abs(unit / other - 1) < 1e-5;
}

Crs::Handle srs_of_code(int code) {
  Crs::Handle srs(OSRNewSpatialReference(nullptr));
  if (code <= 0 || code >= kUserDefined || OSRImportFromEPSG(srs.get(), code) != OGRERR_NONE)
    srs.reset();
  return srs;
}

/// GDAL reads a CRS that is spelt out in keys only from a TIFF, so they are put in one of one
/// pixel.
Crs::Handle srs_spelt_out(std::vector<GeoKey> keys, const ProjectionRecords& records) {
  constexpr uint16_t kText = 2, kShort = 3, kLong = 4, kDouble = 12, kTags = 9;
  std::erase_if(keys, [](const GeoKey& key) { return key[0] >= kVerticalKey; });
  keys.insert(keys.begin(), {1, 1, 0, static_cast<uint16_t>(keys.size())});
  std::string tiff("II*\0\10\0\0\0", 8), values;
  const auto put = [&](auto number) {
    tiff.append(reinterpret_cast<const char*>(&number), sizeof(number));
  };
  const auto put_tag = [&](uint16_t tag, uint16_t type, size_t count, size_t value) {
    put(tag), put(type), put(static_cast<uint32_t>(count)), put(static_cast<uint32_t>(value));
  };
  const auto put_list = [&](uint16_t tag, uint16_t type, size_t item_bytes, std::string bytes) {
    // The padding keeps a list too long for the tag itself, and the next list on an even byte.
    bytes.resize(bytes.size() / 8 * 8 + 8);
    put_tag(tag, type, bytes.size() / item_bytes, 8 + 2 + 12 * kTags + 4 + values.size());
    values += bytes;
  };
  put(kTags);
  // The width, the height, bits per sample, black as zero, and the strip's place and bytes.
  for (const auto& [tag, value] :
       {std::pair<uint16_t, size_t>{256, 1}, {257, 1}, {258, 8}, {262, 1}, {273, 8}, {279, 1}})
    put_tag(tag, kLong, 1, value);
  put_list(34735, kShort, 2,
           {reinterpret_cast<const char*>(keys.data()), keys.size() * sizeof(GeoKey)});
  put_list(34736, kDouble, 8, records.key_numbers);
  std::string text = records.key_text;
  std::ranges::replace(text, '\0', '|');
  put_list(34737, kText, 1, text);
  put(uint32_t{0});
  tiff += values;

  const std::string name = fmt::format("/vsimem/keys-{}.tif", fmt::ptr(tiff.data()));
  VSIFCloseL(VSIFileFromMemBuffer(name.c_str(), reinterpret_cast<GByte*>(tiff.data()), tiff.size(),
                                  FALSE));
  Crs::Handle srs;
  constexpr std::array<const char*, 2> kDrivers{"GTiff", nullptr};
  if (const gdal::Dataset dataset{
          GDALOpenEx(name.c_str(), GDAL_OF_RASTER, kDrivers.data(), nullptr, nullptr)}) {
    if (OGRSpatialReferenceH found = GDALGetSpatialRef(dataset.get())) srs.reset(OSRClone(found));
  }
  VSIUnlink(name.c_str());
  return srs;
}

Crs::Handle srs_of_keys(const std::vector<GeoKey>& keys, const ProjectionRecords& records,
                        bool& has_two_feet) {
  constexpr int kProjectedModel = 1;
  const int projected = code_of(keys, kProjectedKey);
  const bool is_projected = projected != 0 || code_of(keys, kModelKey) == kProjectedModel;
  Crs::Handle srs = srs_of_code(is_projected ? projected : code_of(keys, kGeographicKey));
  if (!srs) return keys.empty() ? nullptr : srs_spelt_out(keys, records);
  // A State Plane survey in feet often has the code of the same zone in metres.
  const UnitOfKey unit = unit_of_key(keys, kUnitKey);
  const double own = OSRGetLinearUnits(srs.get(), nullptr);
  if (OSRIsProjected(srs.get()) == 0 || unit.metres == 0 || std::abs(unit.metres - own) < 1e-9)
    return srs;
  has_two_feet = are_alike(unit.metres, own);
  const std::string name = fmt::format("{} ({})", OSRGetName(srs.get()), unit.name);
  OSRSetLinearUnitsAndUpdateParameters(srs.get(), unit.name, unit.metres);
  OSRSetProjCS(srs.get(), name.c_str());
  return srs;
}

Crs::Handle vertical_srs_of_keys(const std::vector<GeoKey>& keys) {
  // GeoTIFF 1.0 listed NGVD 29 and NAVD 88 by the codes of their datums, which have no unit.
  const int code = code_of(keys, kVerticalKey);
  Crs::Handle srs = srs_of_code(code == 5102 ? 7968 : code == 5103 ? 5703 : code);
  if (srs && (OSRIsVertical(srs.get()) == 0 || OSRIsCompound(srs.get()) != 0)) srs.reset();
  return srs;
}

Crs::Handle srs_of_wkt(const std::string& record) {
  std::string text = record.substr(0, record.find('\0'));
  Crs::Handle srs(OSRNewSpatialReference(nullptr));
  char* cursor = text.data();
  if (OSRImportFromWkt(srs.get(), &cursor) != OGRERR_NONE) srs.reset();
  return srs;
}

/// EPSG has renamed datums, such as France's, and PROJ knows no shift between an old name and the
/// new. So a WKT that has a code, and differs from it in nothing else, takes the code's datum.
Crs crs_of_wkt(OGRSpatialReferenceH srs) {
  Crs own(srs);
  if (own.empty()) return own;
  const Crs::Handle flat = own.handle();
  const char* authority = OSRGetAuthorityName(flat.get(), nullptr);
  const char* code = OSRGetAuthorityCode(flat.get(), nullptr);
  if (authority == nullptr || code == nullptr || std::string_view(authority) != "EPSG") return own;
  const Crs::Handle listed = srs_of_code(static_cast<int>(std::strtol(code, nullptr, 10)));
  const auto formula = [](const Crs::Handle& one) {
    char* text = nullptr;
    OSRExportToProj4(one.get(), &text);
    const gdal::Handle<VSIFree> owner(text);
    return std::string(text != nullptr ? text : "");
  };
  if (!listed ||
      std::abs(OSRGetSemiMinor(listed.get(), nullptr) - OSRGetSemiMinor(flat.get(), nullptr)) >
          1e-3 ||
      OSRCopyGeogCSFrom(flat.get(), listed.get()) != OGRERR_NONE ||
      formula(flat) != formula(listed))
    return own;
  Crs renamed(listed.get());
  renamed.take_heights_of(own, true);
  return renamed;
}

}  // namespace

DeclaredCrs read_declared_crs(const ProjectionRecords& records) {
  DeclaredCrs declared;
  const std::vector<GeoKey> keys = geo_keys_in(records.keys);
  const bool has_wkt = !records.wkt.empty() && records.wkt.front() != '\0';
  if (keys.empty() && !has_wkt) return declared;
  gdal::start();
  const CPLErrorStateBackuper earlier_error;
  const Crs::Handle of_wkt = srs_of_wkt(records.wkt);
  const Crs wkt_crs = crs_of_wkt(of_wkt.get());
  Crs::Handle of_keys;
  if (wkt_crs.empty() || !records.prefers_wkt)
    of_keys = srs_of_keys(keys, records, declared.has_two_feet);
  const Crs keys_crs(of_keys.get());
  declared.crs = keys_crs.empty() ? wkt_crs : keys_crs;

  // The key for the unit overrules the vertical CRS among the keys, whose code is often that for
  // metres in a survey in feet.
  const Crs::Handle vertical = vertical_srs_of_keys(keys);
  const int vertical_code = code_of(keys, kVerticalKey);
  double by_keys = unit_of_key(keys, kVerticalUnitKey).metres;
  if (by_keys == 0 && vertical && vertical_code != 5102 && vertical_code != 5103)
    by_keys = OSRGetTargetLinearUnits(vertical.get(), "VERT_CS", nullptr);
  const double by_wkt = wkt_crs.vertical_unit();
  declared.has_two_z_units = by_keys != 0 && by_wkt != 0 && !are_alike(by_keys, by_wkt);
  if (!declared.has_two_z_units) declared.z_unit = by_wkt != 0 ? by_wkt : by_keys;
  if (by_keys == 0 && by_wkt == 0) declared.unknown_z_unit = code_of(keys, kVerticalUnitKey);

  if (declared.crs.empty()) {
    const bool is_local = of_wkt && OSRIsLocal(of_wkt.get()) != 0;
    declared.unit =
        is_local ? OSRGetLinearUnits(of_wkt.get(), nullptr) : unit_of_key(keys, kUnitKey).metres;
    if (declared.unit == 0) declared.unknown_unit = code_of(keys, kUnitKey);
    declared.is_geocentric = (of_wkt && OSRIsGeocentric(of_wkt.get()) != 0) ||
                             (of_keys && OSRIsGeocentric(of_keys.get()) != 0);
    const int code = code_of(keys, kProjectedKey);
    declared.is_unreadable = (has_wkt && !of_wkt) || (code != 0 && code != kUserDefined);
  } else if (!wkt_crs.vertical_datum().empty()) {
    declared.crs.take_heights_of(wkt_crs, true);
  } else if (vertical) {
    const Crs::Handle both(OSRNewSpatialReference(nullptr));
    if (OSRSetCompoundCS(both.get(), declared.crs.name().c_str(), declared.crs.handle().get(),
                         vertical.get()) == OGRERR_NONE)
      declared.crs.take_heights_of(Crs(both.get()), true);
  }
  return declared;
}

}  // namespace underfoot::cloud
