// The cells of a row of delimited text, and numbers as spreadsheets write them there.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace underfoot {

/// Gives the trimmed, unquoted cells, without empty ones at the end. The delimiter ' ' stands for
/// any run of blanks. Returns false if the row ends inside quotes.
bool split_cells(std::string_view row, char delimiter, std::vector<std::string>& cells);

struct CellNumber {
  double value = 0;
  char decimal_mark = 0;   ///< '.' or ',', or 0 if the cell does not show one.
  bool ambiguous = false;  ///< As in 1,234: the mark could group thousands instead.
};

/// Reads either decimal mark, and groups of thousands.
std::optional<CellNumber> parse_cell_number(std::string_view cell);

}  // namespace underfoot
