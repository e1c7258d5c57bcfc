// An OpenCRG file with its includes followed and the size of its data checked.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/readers/crg/header.hpp"
#include "compiler/readers/input_file.hpp"

namespace underfoot::crg {

inline constexpr size_t kMaxRows = 20'000'000;
inline constexpr size_t kMaxTextBytes = size_t{1} << 30;
inline constexpr int kMaxIncludeDepth = 8;
inline constexpr size_t kMaxFiles = 64;
/// Binary data beyond this size stays in its file.
inline constexpr size_t kMaxHeldBytes = size_t{8} << 20;

/// Rows of big-endian floats or doubles, with no gaps. Text has been turned into doubles.
struct Table {
  size_t rows = 0, value_bytes = 0, row_bytes = 0;
  std::string held;               ///< All the rows, unless:
  std::optional<InputFile> file;  ///< they are read from here, starting at `offset`.
  uint64_t offset = 0;
};

struct RoadFile {
  std::string name;      ///< Of the file that holds the data.
  Header header;         ///< With the options and modifiers of the outermost files that have them.
  double increment = 0;  ///< Between rows, in metres.
  Table table;
};

/// Both throw Error.
RoadFile read_road_file(const std::filesystem::path& path);
RoadFile parse_road_file(std::string_view bytes, const std::string& name);

}  // namespace underfoot::crg
