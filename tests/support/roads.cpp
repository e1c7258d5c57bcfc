#include "tests/support/roads.hpp"

#include <bit>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <limits>
#include <numbers>
#include <sstream>
#include <stdexcept>

namespace underfoot::testing {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr size_t kRecordBytes = 80;

size_t width_of(const std::string& format) {
  return format == "KRBI" ? 4 : format == "KDBI" ? 8 : format == "LRFI" ? 10 : 20;
}

void append_binary(double value, size_t width, std::string& out) {
  const uint64_t bits = width == 4 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                   : std::bit_cast<uint64_t>(value);
  for (size_t left = width; left-- > 0;) out.push_back(static_cast<char>(bits >> 8 * left));
}

void append_text(double value, int width, std::string& out) {
  char field[64];
  std::snprintf(field, sizeof field, "%*.*f", width, width - 3, value);
  out.append(std::isnan(value) ? "*missing*           " : field, width);
}

}  // namespace

size_t TestRoad::rows() const {
  return static_cast<size_t>(std::round(length / du)) + 1;
}

std::vector<Point> TestRoad::centre_line() const {
  std::vector<Point> nodes(rows());
  for (size_t i = 1; i < nodes.size(); ++i) {
    const double exact = heading ? heading((static_cast<double>(i) - 0.5) * du) : 0;
    const double phi = format == "KRBI" ? static_cast<float>(exact) : exact;
    nodes[i] = {nodes[i - 1].x + du * std::cos(phi), nodes[i - 1].y + du * std::sin(phi)};
  }
  return nodes;
}

void TestRoad::write_to(std::ostream& out) const {
  const auto lanes = static_cast<size_t>(std::round(width / dv));
  out.precision(17);
  out << "$CT\nA generated road.\n$\n$ROAD_CRG\nREFERENCE_LINE_INCREMENT = " << du
      << "\nREFERENCE_LINE_END_U = " << length << "\nLONG_SECTION_V_RIGHT = " << -width / 2
      << "\nLONG_SECTION_V_INCREMENT = " << dv << "\n"
      << keys << "$\n"
      << sections << "$KD_DEFINITION\n#:" << format << "\n";
  if (heading) out << "D:reference line phi,rad\n";
  if (slope) out << "D:reference line slope,m/m\n";
  if (banking) out << "D:reference line banking,m/m\n";
  for (size_t k = 0; k <= lanes; ++k) out << "D:long section " << k + 1 << ",m\n";
  out << "$\n" << std::string(72, '$') << "\n";

  const size_t field = width_of(format);
  const bool is_text = field > 8;
  size_t written = 0;
  std::string row;
  for (size_t i = 0; i < rows(); ++i) {
    const double u = static_cast<double>(i) * du;
    size_t count = 0;
    const auto add = [&](double value) {
      if (!is_text) return append_binary(value, field, row);
      if (count > 0 && count * field % kRecordBytes == 0) row += '\n';
      append_text(value, static_cast<int>(field), row);
      ++count;
    };
    row.clear();
    if (heading) add(i == 0 ? kNan : heading(u - du / 2));
    if (slope) add(i == 0 ? kNan : slope(u - du / 2));
    if (banking) add(banking(u));
    for (size_t k = 0; k <= lanes; ++k) add(height(u, static_cast<double>(k) * dv - width / 2));
    if (is_text) row += '\n';
    out << row;
    written += row.size();
  }
  row.clear();
  while (!is_text && (written + row.size()) % kRecordBytes != 0) append_binary(kNan, field, row);
  out << row;
}

std::filesystem::path TestRoad::write(const std::filesystem::path& path) const {
  std::ofstream file(path, std::ios::binary);
  write_to(file);
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
  return path;
}

std::string TestRoad::bytes() const {
  std::ostringstream text;
  write_to(text);
  return text.str();
}

TestRoad winding_road(double length, double width, double spacing) {
  TestRoad road;
  road.length = length;
  road.width = width;
  road.du = road.dv = spacing;
  road.heading = [](double u) { return 0.9 * std::sin(2 * std::numbers::pi * u / 300); };
  road.height = [](double u, double v) {
    // Like a sine of period 1, but cheap enough for a few hundred million values.
    const auto wave = [](double x) {
      const double t = 2 * (x - std::floor(x)) - 1;
      return 4 * t * (std::abs(t) - 1);
    };
    return 0.01 * wave(u / 0.37) * wave(v / 0.29) + 0.008 * wave(u / 2.3 + v / 3.1);
  };
  return road;
}

}  // namespace underfoot::testing
