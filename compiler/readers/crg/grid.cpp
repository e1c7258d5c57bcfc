#include "compiler/readers/crg/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "format/lattice.hpp"

namespace underfoot::crg {
namespace {

/// Small enough for scattered points, and large enough that the system call costs little.
constexpr size_t kBlockBytes = 32 << 10;
constexpr size_t kCacheBytes = 4 << 20;
/// No heading, slope or banking comes near this.
constexpr double kLargestOnLine = 1e6;

[[noreturn]] void refuse_value(const std::string& file, size_t row, const std::string& what,
                               double value) {
  throw Error(Fault::format, fmt::format("{}: data row {}: {} is {:g}; the file is damaged, or not "
                                         "in the format that its header names",
                                         file, row + 1, what, value));
}

}  // namespace

Grid::Grid(Table table, const Channels& channels, const GridRules& rules, const std::string& file,
           LineChannels& line)
    : table_(std::move(table)), rules_(rules) {
  for (const Section& section : channels.sections) columns_.push_back(section.column);
  block_shift_ =
      std::countr_zero(std::bit_floor(std::max<size_t>(1, kBlockBytes / table_.row_bytes)));
  cached_blocks_ =
      std::bit_floor(std::max<size_t>(2, kCacheBytes / (table_.row_bytes << block_shift_)));

  Cache cache;
  valid_.reserve(rows());
  for (size_t row = 0; row < rows(); ++row) {
    const char* bytes = row_bytes(row, cache);
    valid_.push_back(check_row(bytes, row, file));
    const auto take = [&](std::optional<size_t> column, const char* name, bool is_used,
                          std::vector<double>& values) {
      if (!column) return;
      values.push_back(is_used ? value(bytes, *column) : 0);
      if (!(std::abs(values.back()) < kLargestOnLine)) refuse_value(file, row, name, values.back());
    };
    // Heading and slope belong to the segment that ends at a row, so the first row has none.
    take(channels.phi, "the heading", row > 0, line.phi);
    take(channels.slope, "the slope", row > 0, line.slope);
    take(channels.banking, "the banking", true, line.banking);
  }
  const auto is_void = [](const Valid& valid) { return valid.first > valid.last; };
  if (rules_.voids != VoidMode::zero && std::all_of(valid_.begin(), valid_.end(), is_void)) {
    throw Error(Fault::format, file + ": every height is missing; check how it was exported");
  }
}

Grid::Valid Grid::check_row(const char* bytes, size_t row, const std::string& file) {
  size_t voids = 0;
  for (size_t section = 0; section < columns_.size(); ++section) {
    const double z = height(bytes, section);
    if (std::abs(z) <= kMaxHeight) continue;
    if (!std::isnan(z)) refuse_value(file, row, fmt::format("long section {}", section + 1), z);
    ++voids;
  }
  const bool all_void = voids == columns_.size();
  has_voids_ |= voids > 0;
  has_holes_ |=
      rules_.voids == VoidMode::keep ? voids > 0 : all_void && rules_.voids == VoidMode::last_valid;
  if (all_void) return {1, 0};
  Valid valid{0, static_cast<uint32_t>(columns_.size() - 1)};
  while (std::isnan(height(bytes, valid.first))) ++valid.first;
  while (std::isnan(height(bytes, valid.last))) --valid.last;
  return valid;
}

void Grid::load(size_t number, Cache::Block& block) const {
  const size_t first = number << block_shift_;
  block.number = SIZE_MAX;  // In case the read fails.
  block.bytes.resize(std::min(size_t{1} << block_shift_, rows() - first) * table_.row_bytes);
  table_.file->read(table_.offset + first * table_.row_bytes, block.bytes.data(),
                    block.bytes.size());
  block.number = number;
}

double Grid::filled(const char* bytes, size_t row, size_t section) const {
  const double own = height(bytes, section);
  if (!std::isnan(own) || rules_.voids == VoidMode::keep) return own;
  if (rules_.voids == VoidMode::zero) return rules_.void_offset;
  const Valid valid = valid_[row];
  if (valid.first > valid.last) return own;
  // A void takes the value on its right; one at the right edge has none, and takes the left.
  size_t from = std::clamp<size_t>(section, valid.first, valid.last);
  while (from > valid.first && std::isnan(height(bytes, from))) --from;
  return height(bytes, from) + rules_.void_offset;
}

}  // namespace underfoot::crg
