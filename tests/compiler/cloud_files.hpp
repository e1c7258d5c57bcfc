// Writes LAS and LAZ files for the tests of clouds, straight from the specification.
#pragma once

#include <cstring>
#include <random>

#include "compiler/readers/cloud/laszip.hpp"
#include "tests/compiler/input_files.hpp"

#define SKIP_WITHOUT_LASZIP()                          \
  if (!::underfoot::cloud::laszip_library().is_open()) \
  GTEST_SKIP() << "LASzip is not installed: " << ::underfoot::cloud::laszip_library().failure()

namespace underfoot::testing {

struct TestPoint {
  double x, y, z;
  int point_class = 2;
  bool withheld = false, overlap = false;
  int number = 1, of = 1;
};
using TestPoints = std::vector<TestPoint>;

/// `count` points on whole centimetres of `box`.
inline TestPoints survey_of(const Box& box, size_t count,
                            const std::function<double(double, double)>& height,
                            int point_class = 2) {
  std::mt19937_64 random(count);
  const auto within = [&](double low, double high) {
    return low + static_cast<double>(random() % (std::llround((high - low) * 100) + 1)) / 100;
  };
  TestPoints points(count);
  for (TestPoint& p : points) {
    const double x = within(box.xmin, box.xmax), y = within(box.ymin, box.ymax);
    p = {x, y, std::round(height(x, y) * 1000) / 1000, point_class};
  }
  return points;
}

struct TestLas {
  int minor = 2, format = 0, extra_bytes = 0;
  std::array<double, 3> scale{0.01, 0.01, 0.001}, offset{};
  std::string wkt{};
  bool wkt_after_points = false;
  std::vector<std::array<uint16_t, 4>> keys{};
  std::vector<double> key_numbers{};

  std::string bytes(const TestPoints& points) const {
    constexpr std::array kRecordBytes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
    const size_t header = minor == 4 ? 375 : minor == 3 ? 235 : 227;
    const size_t record = kRecordBytes[format] + extra_bytes;
    std::string out = "LASF" + std::string(header - 4, '\0');
    const auto put = [&](size_t at, auto value) { std::memcpy(&out[at], &value, sizeof(value)); };
    const auto add_record = [&](uint16_t id, const void* data, size_t size, bool is_last) {
      const size_t at = out.size();
      out.append(is_last ? 60 : 54, '\0').replace(at + 2, 15, "LASF_Projection");
      put(at + 18, id);
      put(at + 20, uint16_t(size));
      out.append(static_cast<const char*>(data), size);
      ++out[is_last ? 243 : 100];
    };
    if (!keys.empty()) {
      auto all = keys;
      all.insert(all.begin(), {1, 1, 0, uint16_t(keys.size())});
      add_record(34735, all.data(), all.size() * 8, false);
    }
    if (!key_numbers.empty()) add_record(34736, key_numbers.data(), key_numbers.size() * 8, false);
    if (!wkt.empty() && !wkt_after_points) add_record(2112, wkt.c_str(), wkt.size() + 1, false);
    if (minor == 0) out += "\xDD\xCC";
    put(6, uint16_t(wkt.empty() ? 0 : 16));
    put(24, std::array{uint8_t{1}, uint8_t(minor)});
    put(94, uint16_t(header));
    put(96, uint32_t(out.size()));
    put(104, uint8_t(format));
    put(105, uint16_t(record));
    minor == 4 ? put(247, uint64_t{points.size()}) : put(107, uint32_t(points.size()));
    put(131, scale);
    put(155, offset);
    std::array<double, 6> bounds{-1e99, 1e99, -1e99, 1e99, -1e99, 1e99};
    for (const TestPoint& p : points) {
      const size_t at = out.size();
      out.append(record, '\0');
      for (size_t k = 0; k < 3; ++k) {
        const double value = std::array{p.x, p.y, p.z}[k];
        put(at + 4 * k, int32_t(std::llround((value - offset[k]) / scale[k])));
        bounds[2 * k] = std::max(bounds[2 * k], value);
        bounds[2 * k + 1] = std::min(bounds[2 * k + 1], value);
      }
      put(at + 14, uint8_t(p.number | p.of << (format < 6 ? 3 : 4)));
      put(at + 15, uint8_t(format < 6 ? p.point_class | int{p.withheld} << 7
                                      : int{p.withheld} << 2 | int{p.overlap} << 3));
      if (format >= 6) put(at + 16, uint8_t(p.point_class));
    }
    put(179, bounds);
    if (wkt_after_points) {
      put(235, uint64_t{out.size()});
      add_record(2112, wkt.c_str(), wkt.size() + 1, true);
    }
    return out;
  }
};

/// Copies a LAS file to a LAZ file with LASzip's own reader and writer.
inline void compress_las(const std::string& from, const std::string& to, size_t count) {
  const auto call = []<class... Arguments>(const char* name, Arguments... arguments) {
    void* function = cloud::laszip_library().symbol(name);
    ASSERT_EQ(reinterpret_cast<int32_t (*)(Arguments...)>(function)(arguments...), 0) << name;
  };
  void *reader = nullptr, *writer = nullptr, *header = nullptr, *point = nullptr;
  int is_compressed = 0;
  call("laszip_create", &reader);
  call("laszip_create", &writer);
  call("laszip_open_reader", reader, from.c_str(), &is_compressed);
  call("laszip_get_header_pointer", reader, &header);
  call("laszip_get_point_pointer", reader, &point);
  call("laszip_set_header", writer, header);
  call("laszip_request_native_extension", writer, 1);
  call("laszip_open_writer", writer, to.c_str(), 1);
  for (size_t k = 0; k < count; ++k) {
    call("laszip_read_point", reader);
    call("laszip_set_point", writer, point);
    call("laszip_write_point", writer);
  }
  call("laszip_close_writer", writer);
  call("laszip_close_reader", reader);
  call("laszip_destroy", writer);
  call("laszip_destroy", reader);
}

class CloudTest : public InputTest {
 protected:
  void open_points(const TestPoints& points, const std::string& keys = "",
                   const TestLas& form = {}) {
    folder.write("a.las", form.bytes(points));
    open_source("a.las", keys);
  }
  std::string material_at(Point p) const {
    const uint16_t id = at(p).material;
    return id == kNoMaterial ? "" : scene.materials[id].name;
  }
};

}  // namespace underfoot::testing
