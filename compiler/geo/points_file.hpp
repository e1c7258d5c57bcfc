// Point and path files: columns x, y and optionally z, as people and spreadsheets save them.
#pragma once

#include <array>
#include <deque>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"

namespace underfoot {

/// Values that are nan or inf in the file stay so.
struct PointRow {
  double x = 0, y = 0;
  double z = std::numeric_limits<double>::infinity();  ///< Infinity, the top surface, if not given.
};

/// Streams a file's points in constant memory. Takes commas, semicolons, tabs, bars or blanks
/// between cells, decimal commas, quotes, title rows, empty rows, # comments, other columns, and a
/// header in any case and order, or none. A count of the points may stand before the first. Throws
/// Error with the line for anything it would have to guess.
class PointReader {
 public:
  /// "-" is standard input. Reads as far as the header or the first point. Columns of latitude and
  /// longitude count if there are no x and y, or if they are preferred.
  explicit PointReader(const std::filesystem::path& path, bool prefer_degrees = false);
  explicit PointReader(LineReader lines, bool prefer_degrees = false);

  /// For a file that must have heights: a header such as "x, y, value" gives them too.
  void take_third_column_as_z();

  /// Returns false at the end of the file.
  bool next(PointRow& point);
  bool has_z() const { return columns_[2] >= 0; }
  bool has_header() const { return !header_.empty(); }
  /// x is the header's longitude, and y its latitude.
  bool in_degrees() const { return in_degrees_; }
  /// The file and line of the point last given, to start a message.
  std::string where() const;

 private:
  struct Row {
    std::string text;
    size_t line = 0;
  };

  bool read_row(Row& row);
  bool next_row();
  void find_columns();
  bool take_as_header();
  bool take_as_first_point();
  bool take_as_count(const Row& row);
  void check_count() const;
  char decimal_mark_ahead();
  bool read_point(PointRow& point);
  bool is_row_of_units() const;
  bool is_row_of_totals(const PointRow& point) const;
  std::string_view name_of(int axis) const;
  double number(int axis);

  LineReader lines_;
  std::deque<Row> ahead_;
  Row row_;
  std::optional<Row> count_;  ///< The row that says how many points follow.
  std::vector<std::string> cells_, header_;
  std::array<int, 3> columns_{-1, -1, -1};
  size_t width_ = 0;
  bool prefer_degrees_, in_degrees_ = false;
  char delimiter_ = ',';
  char decimal_mark_ = 0;          ///< 0 until a number has shown it.
  bool groups_thousands_ = false;  ///< A number has had both marks.
  size_t points_ = 0;
  double sum_of_x_ = 0;
};

}  // namespace underfoot
