#include "bench/support/race.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <memory>

namespace underfoot::bench {

namespace {

class MedianCollector final : public benchmark::BenchmarkReporter {
 public:
  explicit MedianCollector(std::map<std::string, double>& medians) : medians_(medians) {}

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name == "median" || run.repetitions == 1) {
        medians_[run.run_name.function_name] = run.GetAdjustedCPUTime() / kChunk;
      }
    }
  }

 private:
  std::map<std::string, double>& medians_;
};

}  // namespace

Race::Race(int argc, char** argv) {
  static std::array<std::string, 3> defaults{"--benchmark_repetitions=15",
                                             "--benchmark_min_time=0.04",
                                             "--benchmark_enable_random_interleaving=true"};
  static std::vector<char*> arguments;
  arguments = {argv[0], defaults[0].data(), defaults[1].data(), defaults[2].data()};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
}

void Race::add_chunks(const std::string& name, const Workload& points,
                      std::function<void(size_t)> answer_chunk) {
  // The place carries over between repetitions, so that a short one does not find a warm cache.
  // Each starts elsewhere, so that none finds another's.
  static size_t contenders = 0;
  const auto first = std::make_shared<size_t>(contenders++ * 311 * kChunk % points.size());
  benchmark::RegisterBenchmark(
      name.c_str(), [&points, first, answer = std::move(answer_chunk)](benchmark::State& state) {
        for ([[maybe_unused]] const auto iteration : state) {
          answer(*first);
          *first = (*first + kChunk) % points.size();
        }
      });
}

void Race::add_queries(const std::string& name, const Workload& points, const uf::Cursor& cursor) {
  add_points(name, points,
             [handle = cursor.get(), out = uf_sample{}](double x, double y, double z_ref) mutable {
               uf_query(handle, x, y, z_ref, &out);
             });
}

void Race::add_batches(const std::string& name, const Workload& points, const uf::Cursor& cursor) {
  struct alignas(64) Answers {
    std::array<double, kChunk> z;
    std::array<float, kChunk> nx, ny, nz;
  };
  add_chunks(name, points,
             [&points, handle = cursor.get(), answers = std::make_shared<Answers>()](size_t first) {
               auto out = uf::sized<uf_samples>();
               out.z = answers->z.data();
               out.nx = answers->nx.data(), out.ny = answers->ny.data(),
               out.nz = answers->nz.data();
               uf_query_batch(handle, kChunk, &points.x[first], &points.y[first],
                              &points.z_ref[first], &out);
             });
}

void Race::run() {
  MedianCollector collector(medians_);
  benchmark::RunSpecifiedBenchmarks(&collector);
  for (const auto& [name, nanoseconds] : medians_)
    fmt::print("{:<58} {:>9.2f} ns\n", name, nanoseconds);
  fmt::print("\n");
}

double Race::nanoseconds(const std::string& name) const {
  const auto found = medians_.find(name);
  return found == medians_.end() ? NAN : found->second;
}

}  // namespace underfoot::bench
