// The layout keys of a raster.
#include <array>

#include "compiler/readers/raster/colour_heights.hpp"
#include "compiler/readers/raster/open_raster.hpp"

namespace underfoot {
namespace {

std::array<double, 2> read_size(const Setting& setting) {
  const std::vector<double> v = setting.numbers(1, 2, "[width, height] in metres");
  for (const Setting& item : setting.items()) item.positive();
  return {v.front(), v.back()};
}

std::array<double, 2> read_z_range(const Setting& setting) {
  const std::vector<double> v = setting.numbers(2, 2, "[height of black, height of white]");
  return {v[0], v[1]};
}

std::array<double, 2> read_z_limits(const Setting& setting) {
  const std::vector<double> v = setting.numbers(2, 2, "[lowest, highest] in metres");
  if (v[0] > v[1]) setting.fail("is upside down; give the lowest height first");
  return {v[0], v[1]};
}

std::array<int, 2> read_pixel_counts(const Setting& setting) {
  constexpr int kLongestSide = 1 << 24;
  setting.numbers(2, 2, "[columns, rows]");
  const std::vector<Setting> items = setting.items();
  return {items[0].integer_in(2, kLongestSide), items[1].integer_in(2, kLongestSide)};
}

std::string read_word(const Setting& setting, const std::vector<std::string>& words) {
  return words[setting.choice(words)];
}

}  // namespace

std::vector<SourceKey> raster_keys() {
  return {
      {"crs", [](const Setting& value, SourceSpec& spec) { spec.crs = read_crs(value); }},
      {"units", [](const Setting& value, SourceSpec& spec) { spec.units = read_unit(value); }},
      {"z_units", [](const Setting& value, SourceSpec& spec) { spec.z_units = read_unit(value); }},
      {"nodata", [](const Setting& value, SourceSpec& spec) { spec.nodata = value.any_number(); }},
      {"band", [](const Setting& value, SourceSpec& spec) { spec.band = read_band(value); }},
      {"size", [](const Setting& value, SourceSpec& spec) { spec.size = read_size(value); }},
      {"z_range",
       [](const Setting& value, SourceSpec& spec) { spec.z_range = read_z_range(value); }},
      {"z_limits",
       [](const Setting& value, SourceSpec& spec) { spec.z_limits = read_z_limits(value); }},
      {"pixels",
       [](const Setting& value, SourceSpec& spec) { spec.pixels = read_pixel_counts(value); }},
      {"byte_order",
       [](const Setting& value, SourceSpec& spec) {
         spec.byte_order = read_word(value, {"little", "big"});
       }},
      {"encoding", [](const Setting& value,
                      SourceSpec& spec) { spec.encoding = read_word(value, kColourEncodings); }},
  };
}

}  // namespace underfoot
