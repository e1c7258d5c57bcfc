#include "cli/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "base/text/cells.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"

namespace underfoot::cli {
namespace {

using Cells = std::vector<std::string>;

/// A query's columns, and then what they round or leave out.
std::string answer_header() {
  return std::string(trimmed(SampleCsv::kHeader)) +
         ",generation,z_ref,exact_z,exact_nx,exact_ny,exact_nz,exact_water_depth";
}

void append_answer(const SampleCsv& csv, double x, double y, double z_ref, const uf_sample& sample,
                   std::string& text) {
  csv.append(x, y, sample, text);
  text.back() = ',';
  text += fmt::format("{},{},{},{},{},{},{}", sample.generation, z_ref, sample.z, sample.nx,
                      sample.ny, sample.nz, sample.water_depth);
}

Cells cells_of(std::string_view row) {
  Cells cells;
  split_cells(row, ',', cells);
  return cells;
}

bool is_same_cell(const std::string& a, const std::string& b) {
  if (a == b) return true;
  const std::optional<double> first = parse_number(a), second = parse_number(b);
  return first && second && std::bit_cast<uint64_t>(*first) == std::bit_cast<uint64_t>(*second);
}

/// The answer's columns of a trace, row by row, in the order of answer_header().
class TraceReader {
 public:
  explicit TraceReader(const std::filesystem::path& path) : lines_(path) {
    lines_.next(line_);
    const Cells header = cells_of(line_);
    for (const std::string& name : names_) {
      places_.push_back(std::find(header.begin(), header.end(), name) - header.begin());
      if (places_.back() == header.size()) {
        throw Error(
            fmt::format("{}: has no column {}; give a file that `underfoot drive --trace` "
                        "wrote, as it wrote it",
                        lines_.name(), name));
      }
    }
  }

  bool next() {
    do {
      if (!lines_.next(line_)) return false;
      row_ = cells_of(line_);
    } while (row_.empty());
    if (row_.size() <= *std::max_element(places_.begin(), places_.end())) fail("is cut short");
    return true;
  }

  const Cells& names() const { return names_; }
  const std::string& cell(size_t column) const { return row_[places_[column]]; }
  const std::string& cell(std::string_view name) const {
    return cell(std::find(names_.begin(), names_.end(), name) - names_.begin());
  }
  double number(std::string_view name) const {
    const std::optional<double> value = parse_number(cell(name));
    if (!value) fail(fmt::format("has \"{}\" for {}", cell(name), name));
    return *value;
  }
  uint32_t generation() const {
    const double value = number("generation");
    if (!(value >= 0 && value <= UINT32_MAX) || value != std::floor(value))
      fail("has no generation");
    return static_cast<uint32_t>(value);
  }
  bool is_degraded() const {
    return std::any_of(kStatusWords.begin(), kStatusWords.end(), [this](const FlagWord& status) {
      return (status.flag & UF_DEGRADED) != 0 &&
             cell("status").find(status.word) != std::string::npos;
    });
  }
  std::string place() const { return fmt::format("{}:{}", lines_.name(), lines_.line_number()); }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw Error(place() + ": the row " + problem +
                "; give the trace as `underfoot drive` wrote it");
  }

  LineReader lines_;
  const Cells names_ = cells_of(answer_header());
  std::vector<size_t> places_;
  std::string line_;
  Cells row_;
};

void advance(const uf::Terrain& terrain, const TraceReader& trace) {
  const uint32_t generation = trace.generation();
  if (generation == terrain.generation()) return;
  if (generation < terrain.generation()) {
    throw Error(
        fmt::format("{}: the generation goes back from {} to {}, as when a server restarts "
                    "without its journal; replay the rows of one run, in their order",
                    trace.place(), terrain.generation(), generation));
  }
  try {
    terrain.advance_to_generation(generation);
  } catch (const uf::Error& error) {
    throw Error(trace.place() + ": " + error.what());
  }
}

}  // namespace

Trace::Trace(const std::filesystem::path& path, const uf::Terrain& terrain)
    : file_(path), csv_(terrain), rows_("time,vehicle,wheel," + answer_header() + "\n") {}

void Trace::add(double seconds, std::span<const Vehicle> vehicles) {
  constexpr size_t kWriteBytes = size_t{32} << 10;
  constexpr std::array kWheels{"front_left", "front_right", "rear_left", "rear_right"};
  for (size_t vehicle = 0; vehicle < vehicles.size(); ++vehicle) {
    for (size_t i = 0; i < kWheels.size(); ++i) {
      const Wheel& wheel = vehicles[vehicle].wheels()[i];
      rows_ += fmt::format("{:.6f},{},{},", seconds, vehicle, kWheels[i]);
      append_answer(csv_, wheel.x, wheel.y, wheel.asked_z_ref, wheel.ground, rows_);
      rows_ += '\n';
    }
  }
  if (rows_.size() < kWriteBytes) return;
  file_.append(rows_);
  rows_.clear();
}

void Trace::commit() {
  file_.append(rows_);
  file_.commit();
}

ReplayReport replay_trace(const std::filesystem::path& path, const uf::Terrain& terrain) {
  TraceReader trace(path);
  const SampleCsv csv(terrain);
  uf::Cursor cursor = terrain.cursor();
  ReplayReport report;
  for (std::string answer; trace.next(); answer.clear()) {
    if (trace.is_degraded()) {
      ++report.degraded;
      continue;
    }
    advance(terrain, trace);
    const double x = trace.number("x"), y = trace.number("y"), z_ref = trace.number("z_ref");
    append_answer(csv, x, y, z_ref, cursor.query(x, y, z_ref), answer);
    const Cells replayed = cells_of(answer);
    size_t column = 0;
    while (column < replayed.size() && is_same_cell(trace.cell(column), replayed[column])) ++column;
    if (column == replayed.size()) {
      ++report.same;
    } else if (report.different++ == 0) {
      report.first_difference =
          fmt::format("{}: {} was {}, and is {} now", trace.place(), trace.names()[column],
                      trace.cell(column), replayed[column]);
    }
  }
  report.last_generation = terrain.generation();
  return report;
}

}  // namespace underfoot::cli
