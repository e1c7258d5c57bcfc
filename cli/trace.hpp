// The trace of a drive: a row of CSV for each wheel at each tick, exact enough to replay.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "base/os/replacing_file.hpp"
#include "cli/sample_csv.hpp"
#include "cli/tools/drive/vehicle.hpp"

namespace underfoot::cli {

class Trace {
 public:
  Trace(const std::filesystem::path& path, const uf::Terrain& terrain);

  void add(double seconds, std::span<const Vehicle> vehicles);
  /// The file appears only now.
  void commit();

 private:
  ReplacingFile file_;
  SampleCsv csv_;
  std::string rows_;
};

struct ReplayReport {
  uint64_t same = 0, different = 0;
  uint64_t degraded = 0;  ///< When they were live, and so not compared.
  uint32_t last_generation = 0;
  std::string first_difference;

  bool agrees() const { return different == 0 && same > 0; }
};

/// Asks each of a trace's questions again, in the generation that answered it. The terrain is
/// embedded and blocking, with its events loaded and not applied. Throws Error.
ReplayReport replay_trace(const std::filesystem::path& path, const uf::Terrain& terrain);

}  // namespace underfoot::cli
