// What the tests of events on real servers share: the fixture, and ways to watch a server.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

#include "tests/server/valley.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::served_events {

inline bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 12000; ++attempt) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

inline uf::Terrain attach(const Served& server) {
  return uf::Terrain::attach(server.name());
}

inline std::string status_of(const Served& server) {
  return run_underfoot({"status", server.name()}).out;
}

/// Returns once every thread of it has stopped.
inline void suspend(Served& server) {
  server.process().signal(SIGSTOP);
  siginfo_t info{};
  ::waitid(P_PID, server.process().pid(), &info, WSTOPPED);
}

class Events : public ::testing::Test {
 protected:
  std::string refusal(Words options) const {
    options.insert(options.begin(), {"serve", file_, "--name", unique_server_name()});
    return refusal_of(options);
  }

  ScratchDir folder_;
  std::string file_ = write_valley(folder_ / "a.ufdb");
  std::string journal_ = folder_ / "run.ufj";
};

/// Queries without a pause, and keeps the lowest depth that it was given.
class Watcher {
 public:
  explicit Watcher(const uf::Terrain& terrain)
      : thread_([this, cursor = terrain.cursor()](const std::stop_token& stop) mutable {
          while (!stop.stop_requested()) {
            const uf_sample sample = cursor.query(100, 0);
            if (sample.status == 0)
              lowest_depth_ = std::min(lowest_depth_.load(), sample.water_depth);
            std::this_thread::yield();
          }
        }) {}
  /// Infinite until it has had an exact answer.
  float lowest_depth() const { return lowest_depth_; }

 private:
  std::atomic<float> lowest_depth_{INFINITY};
  std::jthread thread_;
};

}  // namespace underfoot::testing::served_events
