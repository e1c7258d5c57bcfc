#include "compiler/readers/crg/road_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/error.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/typed_path.hpp"

namespace underfoot::crg {
namespace {

namespace fs = std::filesystem;

constexpr size_t kRecordBytes = 80;
constexpr const char* kIncrementKey = "reference_line_increment";
constexpr const char* kEndKey = "reference_line_end_u";

/// Checks what every kind of data needs of its header.
RoadFile start_road(Header header, const std::string& name) {
  if (!header.data_offset) fail(name, "it has no data: no $$$$ line; the file may be cut short");
  if (header.channels.sections.size() < 2) {
    fail(name, "$KD_DEFINITION has fewer than two long sections; a road needs a width");
  }
  const std::optional<double> increment = header.road.find(kIncrementKey);
  if (!increment) fail(name, "$ROAD_CRG has no REFERENCE_LINE_INCREMENT; add the rows' spacing");
  if (*increment < 1e-5 || *increment > 1e4) {
    header.road.refuse(kIncrementKey, "a spacing from 0.00001 to 10000 m");
  }
  return {name, std::move(header), *increment, {}};
}

std::optional<size_t> declared_rows(const RoadFile& road) {
  const Keys& keys = road.header.road;
  const std::optional<double> end = keys.find(kEndKey);
  if (!end) return std::nullopt;
  const double steps = std::round((*end - keys.get("reference_line_start_u", 0)) / road.increment);
  if (!(steps >= 1 && steps < kMaxRows)) {
    keys.refuse(kEndKey,
                fmt::format("an end that is 1 to {} increments past the start", kMaxRows - 1));
  }
  return static_cast<size_t>(steps) + 1;
}

void append_big_endian(double value, std::string& out) {
  const auto bits = std::bit_cast<uint64_t>(value);
  for (int shift = 56; shift >= 0; shift -= 8) out.push_back(static_cast<char>(bits >> shift));
}

/// Appends the `count` values of one line of text.
void read_text_line(std::string_view line, size_t count, size_t number, RoadFile& road) {
  const size_t width = road.header.channels.encoding.width;
  const auto refuse = [&](const std::string& found) {
    fail(fmt::format("{}:{}", road.name, number),
         fmt::format("expected {} values of {} characters each but found {}; check the line "
                     "against $KD_DEFINITION",
                     count, width, found));
  };
  for (size_t i = 0; i < count; ++i) {
    const std::string_view field = trimmed(line.substr(0, width));
    line.remove_prefix(std::min(width, line.size()));
    const std::optional<double> value =
        field.starts_with('*') ? std::numeric_limits<double>::quiet_NaN() : parse_number(field);
    if (!value) refuse(field.empty() ? fmt::format("only {}", i) : excerpt(field));
    append_big_endian(*value, road.table.held);
  }
  if (!trimmed(line).empty()) refuse("more");
}

void read_text(std::string_view text, RoadFile& road) {
  const Channels& channels = road.header.channels;
  const size_t per_line = kRecordBytes / channels.encoding.width;
  const bool last_line_ended = text.ends_with('\n');
  size_t column = 0, number = road.header.lines;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    ++number;
    if (trimmed(line).empty()) continue;
    const size_t count = std::min(per_line, channels.count - column);
    read_text_line(line, count, number, road);
    if (text.empty() && !last_line_ended && line.size() < count * channels.encoding.width) {
      fail(road.name, "the file ends in the middle of a value; fetch it again");
    }
    column = (column + count) % channels.count;
  }
  Table& table = road.table;
  table.value_bytes = sizeof(double);
  table.row_bytes = channels.count * table.value_bytes;
  table.rows = table.held.size() / table.row_bytes;
  if (column != 0) fail(road.name, "the file ends in the middle of a row; fetch it again");
  if (const auto declared = declared_rows(road); declared && *declared != table.rows) {
    fail(road.name, fmt::format("the header calls for {} rows but the data has {}; fetch the file "
                                "again, or correct REFERENCE_LINE_END_U",
                                *declared, table.rows));
  }
  if (table.rows < 2 || table.rows > kMaxRows) {
    fail(road.name, fmt::format("it has {} rows; a road has 2 to {}", table.rows, kMaxRows));
  }
}

/// Only its length shows that binary data has lost or gained bytes. `tail` is how the file ends.
void size_binary(uint64_t bytes, std::string_view tail, RoadFile& road) {
  const std::optional<size_t> rows = declared_rows(road);
  if (!rows)
    fail(road.name, "$ROAD_CRG has no REFERENCE_LINE_END_U, which binary data needs; add it");
  Table& table = road.table;
  table.rows = *rows;
  table.value_bytes = road.header.channels.encoding.width;
  table.row_bytes = road.header.channels.count * table.value_bytes;
  const uint64_t values = uint64_t{table.rows} * table.row_bytes;
  const uint64_t padded = (values + kRecordBytes - 1) / kRecordBytes * kRecordBytes;
  const uint64_t line_ending = tail.ends_with("\r\n") ? 2 : tail.ends_with('\n') ? 1 : 0;
  if (bytes == values || bytes == padded || bytes == padded + line_ending) return;
  if (values == padded && bytes == padded + kRecordBytes) return;  // A whole record of padding.
  fail(road.name,
       fmt::format("its data is {} bytes, but {} rows of {} values in 80-byte records take {}: the "
                   "file is {}, or a transfer in text mode has changed it; fetch it again",
                   bytes, table.rows, road.header.channels.count, padded,
                   bytes < padded ? "truncated" : "longer than its header says"));
}

std::string with_variables(std::string_view text, const std::string& file) {
  std::string result;
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    result += text.substr(0, at);
    const size_t end = std::min(text.find_first_of("/\\", at), text.size());
    const std::string name(text.substr(at + 1, end - at - 1));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) {
      fail(file, "$ROAD_CRG_FILE uses the environment variable " + excerpt(name) + "; set it");
    }
    result += value;
    text.remove_prefix(end);
  }
  return result += text;
}

fs::path find_include(const fs::path& from, std::string_view written) {
  const std::string name(
      trimmed(with_variables(decode_text(written, from.string()), from.string())));
  for (const fs::path& path : {typed_path(from.parent_path(), name), typed_path({}, name)}) {
    if (std::error_code ignored; fs::exists(path, ignored)) return path;
  }
  throw Error(Fault::io, fmt::format("{}: $ROAD_CRG_FILE includes {}, which does not exist, beside "
                                     "it or from the working directory; correct the path",
                                     from.string(), name));
}

void read_data(InputFile file, RoadFile& road) {
  const uint64_t offset = *road.header.data_offset, bytes = file.size() - offset;
  if (road.header.channels.encoding.text) {
    if (bytes > kMaxTextBytes) {
      fail(road.name,
           "its text is over the limit of " + size_text(kMaxTextBytes) + "; save it as KRBI");
    }
    return read_text(file.read_from(offset), road);
  }
  size_binary(bytes, file.read_from(file.size() - 2), road);
  if (bytes <= kMaxHeldBytes) {
    road.table.held = file.read_from(offset);
  } else {
    road.table.file = std::move(file);
    road.table.offset = offset;
  }
}

/// One of the files that make up a road.
struct Part {
  fs::path path;
  int depth;
  Header header;
};

/// Appends the file at `path`, and then all that it includes.
void add_parts(const fs::path& path, int depth, std::vector<Part>& parts) {
  if (depth > kMaxIncludeDepth || parts.size() == kMaxFiles) {
    fail(parts.front().path.string(),
         fmt::format("its includes pass the limit of {} levels or {} files; check that no file "
                     "includes itself",
                     kMaxIncludeDepth, kMaxFiles));
  }
  parts.push_back(
      {path, depth, parse_header(InputFile(path).read_from(0, kMaxHeaderBytes), path.string())});
  const std::vector<std::string> includes = parts.back().header.includes;
  for (const std::string& name : includes) add_parts(find_include(path, name), depth + 1, parts);
}

/// The one that defines channels. If none does, the last, whose fault is then reported.
const Part& part_with_data(const std::vector<Part>& parts) {
  const Part* found = nullptr;
  for (const Part& part : parts) {
    if (part.header.channels.count == 0) continue;
    if (found != nullptr) {
      fail(parts.front().path.string(),
           fmt::format("both {} and {} hold road data; remove one from $ROAD_CRG_FILE, and give it "
                       "a [[source]] of its own",
                       found->path.string(), part.path.string()));
    }
    found = &part;
  }
  return found != nullptr ? *found : parts.back();
}

/// A section of the outermost files that have it. `parts` are in order of precedence.
std::optional<Keys> outermost(const std::vector<Part>& parts,
                              std::optional<Keys> Header::*section) {
  std::optional<Keys> keys;
  int depth = kMaxIncludeDepth;
  for (const Part& part : parts) {
    const std::optional<Keys>& own = part.header.*section;
    if (!own || part.depth > depth) continue;
    depth = part.depth;
    if (!keys) keys.emplace();
    keys->add_missing(*own);
  }
  return keys;
}

}  // namespace

RoadFile read_road_file(const fs::path& path) {
  std::vector<Part> parts;
  add_parts(path, 0, parts);
  Part data = part_with_data(parts);
  // An outer file wins over an inner one, and of two at one depth the later wins.
  std::ranges::reverse(parts);
  std::ranges::stable_sort(parts, {}, &Part::depth);
  data.header.road = {};
  for (const Part& part : parts) {
    data.header.road.add_missing(part.header.road);
    data.header.has_projection |= part.header.has_projection;
  }
  data.header.options = outermost(parts, &Header::options);
  data.header.modifiers = outermost(parts, &Header::modifiers);
  RoadFile road = start_road(std::move(data.header), data.path.string());
  read_data(InputFile(data.path), road);
  return road;
}

RoadFile parse_road_file(std::string_view bytes, const std::string& name) {
  Header header = parse_header(bytes, name);
  if (!header.includes.empty()) fail(name, "it includes another file; open it by its path");
  RoadFile road = start_road(std::move(header), name);
  const std::string_view data = bytes.substr(*road.header.data_offset);
  if (road.header.channels.encoding.text) {
    read_text(data, road);
  } else {
    size_binary(data.size(), data, road);
    road.table.held = data;
  }
  return road;
}

}  // namespace underfoot::crg
