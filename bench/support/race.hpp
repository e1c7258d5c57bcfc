// Times contenders in one run with Google Benchmark.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "bench/support/workload.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::bench {

class Race {
 public:
  /// Takes Google Benchmark's flags.
  Race(int argc, char** argv);

  /// `answer_chunk` handles the kChunk points from `first`. `points` must outlive the race.
  void add_chunks(const std::string& name, const Workload& points,
                  std::function<void(size_t first)> answer_chunk);

  /// `answer(x, y, z_ref)` handles one point, and must not be open to being optimised away.
  template <class Answer>
  void add_points(const std::string& name, const Workload& points, Answer answer) {
    add_chunks(name, points, [&points, answer](size_t first) mutable {
      const double *x = &points.x[first], *y = &points.y[first], *z_ref = &points.z_ref[first];
      for (size_t at = 0; at < kChunk; ++at) answer(x[at], y[at], z_ref[at]);
    });
  }

  /// uf_query(), and uf_query_batch() for height and normal.
  void add_queries(const std::string& name, const Workload& points, const uf::Cursor& cursor);
  void add_batches(const std::string& name, const Workload& points, const uf::Cursor& cursor);

  /// Interleaves short repetitions, so that a slow spell of the machine hits all alike, and prints
  /// each contender's median.
  void run();
  /// Nanoseconds a point; NaN for a contender that did not run.
  double nanoseconds(const std::string& name) const;

 private:
  std::map<std::string, double> medians_;
};

}  // namespace underfoot::bench
