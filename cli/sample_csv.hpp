// Answers as rows of CSV, for `query` and `drive --trace`.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "underfoot/underfoot.hpp"

namespace underfoot::cli {

struct FlagWord {
  uint32_t flag;
  const char* word;
};

inline constexpr std::array<FlagWord, 7> kStatusWords{{{UF_COARSE, "coarse"},
                                                       {UF_OUTSIDE, "outside"},
                                                       {UF_FILLED, "filled"},
                                                       {UF_BELOW, "below"},
                                                       {UF_BAD_INPUT, "bad_input"},
                                                       {UF_OVERLAY_UNKNOWN, "overlay_unknown"},
                                                       {UF_INEXACT, "inexact"}}};

/// One cell that CSV readers take whole and spreadsheets do not take for a formula.
std::string csv_text(std::string_view text);

class SampleCsv {
 public:
  static constexpr std::string_view kHeader =
      "x,y,z,nx,ny,nz,material,friction,layer,water_depth,overlay,status\n";

  explicit SampleCsv(const uf::Terrain& terrain);
  /// Appends one row and its newline. x and y have the fewest digits that read back the same.
  void append(double x, double y, const uf_sample& sample, std::string& text) const;

 private:
  std::vector<std::string> material_cells_;
};

}  // namespace underfoot::cli
