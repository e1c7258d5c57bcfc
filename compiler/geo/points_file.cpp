#include "compiler/geo/points_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text/cells.hpp"
#include "base/text/words.hpp"
#include "compiler/geo/column_name.hpp"

namespace underfoot {
namespace {

/// In the order in which they are tried. The comma is late, since it may be a decimal mark.
constexpr std::string_view kDelimiters = "\t;|, ";
constexpr std::string_view kAxes = "xyz";
constexpr size_t kMaxTitleRows = 100;
constexpr size_t kRowsToFindDecimalMark = 1000;
constexpr size_t kMaxQuotedLines = 100;

bool is_number(const std::string& cell) {
  return parse_cell_number(cell).has_value();
}

bool is_comment(std::string_view row) {
  return trimmed(row).starts_with("```") || trimmed(row).starts_with("# ") || trimmed(row) == "#" ||
         (trimmed(row).starts_with('#') && row.find_first_of("\t;|,") == std::string_view::npos);
}

}  // namespace

PointReader::PointReader(const std::filesystem::path& path, bool prefer_degrees)
    : PointReader(LineReader(path), prefer_degrees) {}

PointReader::PointReader(LineReader lines, bool prefer_degrees)
    : lines_(std::move(lines)), prefer_degrees_(prefer_degrees) {
  find_columns();
}

void PointReader::take_third_column_as_z() {
  if (has_z() || header_.size() != 3 || columns_[0] + columns_[1] != 1) return;
  const std::string name = lower_case(header_[2]);
  const auto says = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (says("ft") || says("feet") || says("foot") || says("depth") ||
      !column_name(name).has_usable_unit()) {
    throw Error(
        fmt::format("{}: the column {} may not be a height in metres; convert it, or name "
                    "it z and set z_units",
                    lines_.name(), excerpt(header_[2])));
  }
  columns_[2] = 2;
}

std::string PointReader::where() const {
  return fmt::format("{}:{}", lines_.name(), row_.line);
}

/// Reads a row that is not blank, with the further lines of a quoted cell.
bool PointReader::read_row(Row& row) {
  do {
    if (!lines_.next(row.text)) return false;
  } while (trimmed(row.text).empty());
  row.line = lines_.line_number();
  if (row.text.find('"') == std::string::npos || is_comment(row.text)) return true;
  std::vector<std::string> cells;
  for (std::string more; !split_cells(row.text, delimiter_, cells); row.text += '\n' + more) {
    if (lines_.line_number() - row.line > kMaxQuotedLines || !lines_.next(more)) {
      throw Error(fmt::format("{}:{}: a quote is never closed; add the closing \"", lines_.name(),
                              row.line));
    }
  }
  return true;
}

bool PointReader::next_row() {
  if (ahead_.empty()) return read_row(row_);
  row_ = std::move(ahead_.front());
  ahead_.pop_front();
  return true;
}

void PointReader::find_columns() {
  std::vector<Row> titles;
  while (titles.size() <= kMaxTitleRows && next_row()) {
    if (take_as_header()) return;
    if (is_comment(row_.text)) continue;
    if (take_as_first_point()) break;
    titles.push_back(row_);
  }
  // With no header, a row that was passed over could be a header we do not know, or a bad point.
  const bool found = columns_[0] >= 0;
  if (!found) delimiter_ = ',';
  for (auto title = titles.rbegin(); title != titles.rend(); ++title) {
    split_cells(title->text, delimiter_, cells_);
    const bool like_a_row = cells_.size() == width_ ||
                            (delimiter_ != ' ' && !cells_.empty() && is_number(cells_.front()));
    if (cells_.empty() || (found && (!like_a_row || take_as_count(*title)))) continue;
    row_ = found ? *title : titles.front();
    check_decoded(row_.text, where());
    throw Error(
        fmt::format("{}: {} is neither a point nor a header with x and y; give columns x, y and "
                    "optionally z, in metres in the terrain's coordinates, or lat and lon",
                    where(), excerpt(row_.text)));
  }
}

bool PointReader::take_as_header() {
  for (const char delimiter : kDelimiters) {
    split_cells(row_.text, delimiter, cells_);
    if (delimiter == ' ') {
      std::erase(cells_, "#");
      // A sentence can have the words x and y in it.
      if (cells_.empty() || column_name(cells_.front()).axis < 0) continue;
    }
    std::array<std::vector<std::pair<int, int>>, kNamedAxes> found;
    for (size_t i = 0; i < cells_.size(); ++i) {
      const ColumnName name = column_name(cells_[i]);
      if (name.axis >= 0) found[name.axis].emplace_back(name.rank, i);
    }
    const bool has_metres = !found[0].empty() && !found[1].empty();
    in_degrees_ =
        !found[kLongitude].empty() && !found[kLatitude].empty() && (prefer_degrees_ || !has_metres);
    if (!has_metres && !in_degrees_) continue;
    // A name that has lost a letter could be that of the heights, which would then be passed over.
    check_decoded(row_.text, where());
    if (in_degrees_) found[0] = found[kLongitude], found[1] = found[kLatitude];
    for (int axis = 0; axis < 3; ++axis) {
      if (found[axis].empty()) continue;
      std::sort(found[axis].begin(), found[axis].end());
      if (found[axis].size() > 1 && found[axis][0].first == found[axis][1].first) {
        throw Error(fmt::format("{}: two columns are named {}; rename one", where(), kAxes[axis]));
      }
      columns_[axis] = found[axis][0].second;
      const ColumnName name = column_name(cells_[columns_[axis]]);
      if (!name.has_usable_unit()) {
        throw Error(fmt::format("{}: the column \"{}\" is not in {}; convert it", where(),
                                cells_[columns_[axis]],
                                name.axis < kLongitude ? "metres" : "degrees"));
      }
    }
    delimiter_ = delimiter;
    header_ = cells_;
    width_ = cells_.size();
    return true;
  }
  return false;
}

bool PointReader::take_as_first_point() {
  for (const char delimiter : kDelimiters) {
    split_cells(row_.text, delimiter, cells_);
    std::vector<int> numeric;
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (is_number(cells_[i])) numeric.push_back(static_cast<int>(i));
    }
    if (numeric.size() < 2 || numeric[1] != numeric[0] + 1) continue;
    if (delimiter == ' ' && numeric.size() < cells_.size()) continue;
    // A scanner's .pts file has no header, and by its definition begins each row with x, y and z.
    if (numeric.size() > 3 && lower_case(lines_.name()).ends_with(".pts")) numeric.resize(3);
    if (numeric.size() > 3) {
      throw Error(fmt::format(
          "{}: the row has {} numbers and the file no header; add a first row that names the "
          "columns x, y and z",
          where(), numeric.size()));
    }
    // An empty third cell is a z that this row leaves out.
    const bool z_left_out = numeric.size() == 2 && numeric[1] + 1 == std::ssize(cells_) &&
                            delimiter != ' ' && row_.text.ends_with(delimiter);
    if (z_left_out) numeric.push_back(numeric[1] + 1);
    std::copy(numeric.begin(), numeric.end(), columns_.begin());
    delimiter_ = delimiter;
    width_ = cells_.size() + z_left_out;
    ahead_.push_front(row_);
    return true;
  }
  return false;
}

/// CloudCompare and the programs of scanners write the number of points on a line of its own.
bool PointReader::take_as_count(const Row& row) {
  if (count_ || points_ > 0 ||
      trimmed(row.text).find_first_not_of("0123456789") != std::string_view::npos)
    return false;
  count_ = row;
  return true;
}

/// A lone number that is not the count may be a point that has lost its y.
void PointReader::check_count() const {
  if (!count_ || parse_number(trimmed(count_->text)) == static_cast<double>(points_)) return;
  throw Error(fmt::format(
      "{}:{}: {} is neither a point nor the number of points, which is {}; check that the file is "
      "whole, and correct or delete the row",
      lines_.name(), count_->line, excerpt(trimmed(count_->text)), points_));
}

/// The decimal mark that this row or one soon after it shows beyond doubt, or 0.
char PointReader::decimal_mark_ahead() {
  std::vector<std::string> cells = cells_;
  for (size_t next = 0; next < kRowsToFindDecimalMark; ++next) {
    for (const int column : columns_) {
      if (column < 0 || column >= std::ssize(cells)) continue;
      const std::optional<CellNumber> number = parse_cell_number(cells[column]);
      if (number && number->decimal_mark != 0 && !number->ambiguous) return number->decimal_mark;
    }
    if (next == ahead_.size()) {
      Row row;
      if (!read_row(row)) break;
      ahead_.push_back(std::move(row));
    }
    split_cells(ahead_[next].text, delimiter_, cells);
  }
  return 0;
}

std::string_view PointReader::name_of(int axis) const {
  constexpr std::array kDegrees{"longitude", "latitude"};
  return in_degrees_ && axis < 2 ? kDegrees[axis] : kAxes.substr(axis, 1);
}

/// Data loggers write a row of units under the header.
bool PointReader::is_row_of_units() const {
  if (header_.empty() || points_ > 0) return false;
  std::string foreign;
  for (const int column : columns_) {
    if (column < 0 || column >= std::ssize(cells_)) continue;
    if (cells_[column].find_first_not_of("-[]() ") == std::string::npos) continue;
    const ColumnName name = column_name(header_[column] + " " + cells_[column]);
    if (name.axis < 0 || name.unit.empty()) return false;
    if (!name.has_usable_unit()) foreign = header_[column];
  }
  if (!foreign.empty()) {
    throw Error(fmt::format("{}: the column \"{}\" is not in {}; convert it", where(), foreign,
                            column_name(foreign).axis < kLongitude ? "metres" : "degrees"));
  }
  return columns_[0] < std::ssize(cells_) && !cells_[columns_[0]].empty();
}

/// A spreadsheet's row of totals is labelled so, and its x is the sum of the rows above it.
bool PointReader::is_row_of_totals(const PointRow& point) const {
  if (points_ < 2 || !(std::abs(point.x - sum_of_x_) <= 1e-4 * std::abs(sum_of_x_))) return false;
  const std::string label = lower_case(cells_.front());
  return label.find("total") != std::string::npos || label.starts_with("sum");
}

double PointReader::number(int axis) {
  const int column = columns_[axis];
  if (column < 0 || column >= std::ssize(cells_) || cells_[column].empty()) {
    if (axis == 2) return PointRow().z;
    throw Error(
        fmt::format("{}: {} is missing; fill it in or delete the row", where(), name_of(axis)));
  }
  const std::string& cell = cells_[column];
  const std::optional<CellNumber> number = parse_cell_number(cell);
  if (!number) {
    check_decoded(cell, where());
    throw Error(fmt::format("{}: {} is {}, which is not a number; correct or delete the row",
                            where(), name_of(axis), excerpt(cell)));
  }
  if (number->decimal_mark == 0) return number->value;
  if (decimal_mark_ == 0) {
    // Semicolons go with decimal commas, so there 1.234 is as likely a thousand, as 1,234 is
    // elsewhere.
    const bool doubtful = number->ambiguous && (number->decimal_mark == ',') != (delimiter_ == ';');
    decimal_mark_ = doubtful ? decimal_mark_ahead() : number->decimal_mark;
  }
  if (decimal_mark_ == number->decimal_mark) {
    groups_thousands_ |= cell.find(decimal_mark_ == '.' ? ',' : '.') != std::string::npos;
    return number->value;
  }
  if (groups_thousands_ && number->ambiguous) return std::round(number->value * 1000);
  throw Error(fmt::format(
      "{}: {} is {}, where \"{}\" could mark decimals or thousands; write every number with "
      "a decimal point and no separators, and commas between the cells",
      where(), name_of(axis), excerpt(cell), number->decimal_mark));
}

bool PointReader::next(PointRow& point) {
  do {
    if (!read_point(point)) {
      check_count();
      return false;
    }
  } while (is_row_of_totals(point));
  ++points_;
  sum_of_x_ += point.x;
  return true;
}

bool PointReader::read_point(PointRow& point) {
  do {
    if (columns_[0] < 0 || !next_row()) return false;
    split_cells(row_.text, delimiter_, cells_);
  } while (cells_.empty() || is_comment(row_.text) || cells_ == header_ || take_as_count(row_) ||
           is_row_of_units());
  if (header_.empty() && width_ == 2 && cells_.size() == 9) {
    throw Error(
        where() +
        ": two counts and then rows of nine numbers are a Bezier curve, as Chrono writes it, "
        "not a list of points; sample the curve, and save columns x and y");
  }
  if (cells_.size() > width_ && is_number(cells_[width_])) {
    throw Error(fmt::format(
        "{}: the row has {} cells where {} has {}; name every column in a header, and write "
        "numbers with a decimal point",
        where(), cells_.size(), header_.empty() ? "the first" : "the header", width_));
  }
  point = {number(0), number(1), number(2)};
  return true;
}

}  // namespace underfoot
