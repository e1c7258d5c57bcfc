// Times contenders in one run with Google Benchmark, and reports ratios between them.
#pragma once

#include <functional>
#include <map>
#include <optional>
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

/// Print a figure beside its target.
void report_at_most(const std::string& what, double figure, double target);
void report_at_least(const std::string& what, double figure, double target);

/// Runs a benchmark's body. A failure becomes a message and exit status 1.
int run_main(const std::function<void()>& body);

/// What follows `--name=` among the arguments.
std::optional<std::string> text_option(int argc, char** argv, const std::string& name);
double number_option(int argc, char** argv, const std::string& name, double otherwise);

}  // namespace underfoot::bench
