// Short ways to look at a source in a test.
#pragma once

#include <algorithm>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "compiler/source/source.hpp"

namespace underfoot::testing {

inline std::vector<Surface> column_at(const SourcePtr& source, double x, double y) {
  const Point point{x, y};
  Columns columns;
  source->sample({&point, 1}, columns);
  return {columns[0].begin(), columns[0].end()};
}

/// Lowest first, and rounded to micrometres so that they can be compared with typed numbers.
inline std::vector<double> heights_at(const SourcePtr& source, double x, double y) {
  std::vector<double> heights;
  for (const Surface& s : column_at(source, x, y)) heights.push_back(std::round(s.z * 1e6) / 1e6);
  return heights;
}

inline std::vector<Point> scattered_over(const Box& box, size_t count) {
  std::mt19937_64 random(count);
  std::uniform_real_distribution<double> x(box.xmin, box.xmax), y(box.ymin, box.ymax);
  std::vector<Point> points(count);
  for (Point& p : points) p = {x(random), y(random)};
  return points;
}

inline double detailed_area(const SourcePtr& source) {
  double area = 0;
  for (const Detail& detail : source->details()) area += detail.box.width() * detail.box.height();
  return area;
}

/// How many of some points in and around a source have a surface that its bounds or details omit.
inline size_t count_undeclared(const SourcePtr& source) {
  const std::vector<Point> points = scattered_over(source->bounds().grown(1), 20000);
  const std::vector<Detail> details = source->details();
  Columns columns;
  source->sample(points, columns);
  size_t count = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    if (columns[i].empty()) continue;
    const auto has = [&](const Detail& detail) { return detail.box.contains(points[i]); };
    if (!source->bounds().contains(points[i]) ||
        std::none_of(details.begin(), details.end(), has)) {
      ++count;
    }
  }
  return count;
}

/// Keeps what is reported, a line each.
class Transcript : public Reporter {
 public:
  void note(const std::string& message) override { add(notes, message); }
  void warn(const std::string& message) override { add(warnings, message); }

  std::string notes, warnings;

 private:
  void add(std::string& to, const std::string& message) {
    const std::lock_guard lock(mutex_);
    to += message + "\n";
  }
  std::mutex mutex_;
};

}  // namespace underfoot::testing
