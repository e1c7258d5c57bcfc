// Parallel work whose result does not depend on the threads.
#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/reporter.hpp"

namespace underfoot {

/// Calls merge(work(k)) for each k below `count`: work() in parallel, and merge() in order. The
/// reporter hears of each work(), since a batch of them can take too long to wait for a Cancel.
template <class Work, class Merge>
void merge_in_order(size_t count, Reporter& reporter, std::string_view stage, Work&& work,
                    Merge&& merge) {
  constexpr size_t kBatch = 512;
  std::vector<std::invoke_result_t<Work, size_t>> results;
  std::atomic<size_t> done = 0;
  reporter.progress(stage, 0, count);
  for (size_t first = 0; first < count; first += kBatch) {
    results.clear();
    results.resize(std::min(kBatch, count - first));
    tbb::parallel_for(size_t{0}, results.size(), [&](size_t k) {
      results[k] = work(first + k);
      reporter.progress(stage, ++done, count);
    });
    for (const auto& result : results) merge(result);
  }
}

}  // namespace underfoot
