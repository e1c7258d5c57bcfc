// An array in which equal runs of records are stored once.
#pragma once

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "format/file_layout.hpp"

namespace underfoot {

/// Records are compared by their bytes, so they must have no padding.
template <class Record>
class RunTable {
 public:
  /// Returns where the run begins.
  uint32_t add(std::span<const Record> run) {
    const uint64_t hash = checksum_of(run.data(), run.size_bytes());
    const auto [known, is_new] = starts_.try_emplace(hash, records_.size());
    if (!is_new && known->second + run.size() <= records_.size() &&
        std::ranges::equal(std::as_bytes(run),
                           std::as_bytes(std::span(records_).subspan(known->second, run.size())))) {
      return known->second;
    }
    records_.insert(records_.end(), run.begin(), run.end());
    return static_cast<uint32_t>(records_.size() - run.size());
  }

  uint32_t add(const Record& record) { return add({&record, 1}); }

  const Record& operator[](size_t k) const { return records_[k]; }
  size_t size() const { return records_.size(); }
  std::vector<Record> take() { return std::move(records_); }

 private:
  std::vector<Record> records_;
  std::unordered_map<uint64_t, uint32_t> starts_;
};

}  // namespace underfoot
