// What every fault test starts from: the site in a file, and a server's name of its own.
#pragma once

#include <gmock/gmock.h>

#include <csignal>

#include "runtime/loader/service.hpp"
#include "tests/faults/site.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// What `underfoot serve` runs, in a fork: it starts in a millisecond, and takes a test's hooks.
/// SIGTERM stops it cleanly.
class LoaderProcess {
 public:
  /// Returns once it is ready, or has ended.
  explicit LoaderProcess(const ServiceOptions& options);

  Child& process() { return process_; }

 private:
  std::atomic<bool>& ready_ = shared_with_children<std::atomic<bool>>();
  Child process_;
};

/// How a call of the C++ wrapper failed; UF_OK if it did not.
struct Refusal {
  uf_result code = UF_OK;
  std::string message;
};
Refusal refusal_from(const std::function<void()>& call);

class FaultTest : public ::testing::Test {
 protected:
  static constexpr double kLongEnough = Process::kPatienceSeconds;

  explicit FaultTest(const Site& wanted = {});
  /// Removes what killed processes have left under the name.
  ~FaultTest() override;

  /// Each serves the file under the name, from too little memory to hold the usual site.
  ServiceOptions service() const;
  Served serve(const Words& more_options = {}) const;
  Words serve_arguments(const Words& more_options = {}) const;

  uf::Terrain attach() const { return uf::Terrain::attach(name); }
  /// The path of the segment "terrain" or "cursors".
  std::string segment(const std::string& which) const {
    return "/dev/shm/underfoot." + name + "." + which;
  }

  const Site site;
  const ScratchDir scratch;
  const std::filesystem::path file = scratch / "site.ufdb";
  const std::string name = unique_server_name();
};

}  // namespace underfoot::testing
