#include "cli/sample_csv.hpp"

#include <charconv>
#include <cmath>
#include <span>

namespace underfoot::cli {
namespace {

constexpr std::array<FlagWord, 4> kOverlayWords{{{UF_FLOODED, "flooded"},
                                                 {UF_BURNED, "burned"},
                                                 {UF_PATCHED, "patched"},
                                                 {UF_DEFORMED, "deformed"}}};

/// Appends the number and a comma. Neither a zero nor a NaN gets a sign.
template <class Number, class... Decimals>
void append_number(std::string& text, Number value, Decimals... decimals) {
  std::array<char, 400> buffer;  // Holds any double with no exponent.
  const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                                  std::chars_format::fixed, decimals...)
                        .ptr;
  std::string_view digits(buffer.data(), end - buffer.data());
  if (digits.starts_with('-') &&
      (std::isnan(value) || digits.find_first_not_of("-0.") == std::string_view::npos)) {
    digits.remove_prefix(1);
  }
  text += digits;
  text += ',';
}

void append_words(std::string& text, uint32_t flags, std::span<const FlagWord> words,
                  const char* if_none) {
  const size_t start = text.size();
  for (const FlagWord& entry : words) {
    if ((flags & entry.flag) == 0) continue;
    if (text.size() > start) text += '|';
    text += entry.word;
  }
  if (text.size() == start) text += if_none;
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

SampleCsv::SampleCsv(const uf::Terrain& terrain) : material_cells_(terrain.info().materials) {
  for (size_t id = 0; id < material_cells_.size(); ++id) {
    auto material = uf::sized<uf_material>();
    if (uf_material_get(terrain.get(), static_cast<uint16_t>(id), &material) == UF_OK) {
      material_cells_[id] = csv_text(material.name);
    }
  }
}

void SampleCsv::append(double x, double y, const uf_sample& sample, std::string& text) const {
  append_number(text, x);
  append_number(text, y);
  for (const double value : std::array<double, 4>{sample.z, sample.nx, sample.ny, sample.nz}) {
    append_number(text, value, 6);
  }
  text += material_cells_.at(sample.material);
  text += ',';
  append_number(text, sample.friction);
  text += std::to_string(sample.layer);
  text += ',';
  append_number(text, sample.water_depth, 6);
  append_words(text, sample.overlay, kOverlayWords, "none");
  text += ',';
  append_words(text, sample.status, kStatusWords, "ok");
  text += '\n';
}

}  // namespace underfoot::cli
