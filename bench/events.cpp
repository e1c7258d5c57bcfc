// What the control socket and the journal add to an event, each beside the bare system calls. The
// event is a change of weather, which itself takes almost nothing.
//
//   bench_events [--rounds=N]     The journal is in TMPDIR: point that at the disk in question.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <thread>

#include "base/error.hpp"
#include "bench/support/program.hpp"
#include "bench/support/timing.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::bench {
namespace {

using namespace underfoot::testing;

struct Contender {
  std::function<void()> once;
  std::vector<double> microseconds = {};

  void time() { microseconds.push_back(1e6 * seconds_to(once)); }
  double median() const { return bench::median(microseconds); }
};

/// A thread that sends back what it gets, over a socket that stays connected.
class Echo {
 public:
  Echo() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw Error("cannot make a socket pair");
    }
    thread_ = std::jthread([far = Descriptor(ends[1])] {
      for (Message bytes{}; ::recv(far.get(), bytes.data(), bytes.size(), MSG_WAITALL) > 0;) {
        ::send(far.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      }
    });
    near_ = Descriptor(ends[0]);
  }

  void round_trip() const {
    Message bytes{};
    ::send(near_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    ::recv(near_.get(), bytes.data(), bytes.size(), MSG_WAITALL);
  }

 private:
  using Message = std::array<char, 96>;

  std::jthread thread_;
  Descriptor near_;  ///< Closed first, which ends the thread.
};

Contender weather_on(const uf::Terrain& terrain) {
  auto event = uf::sized<uf_event>();
  event.kind = UF_EVENT_WEATHER;
  event.given = UF_GIVEN_WETNESS;
  event.wetness = 0.5;
  return {[terrain, event] { terrain.apply(event); }};
}

void run(int rounds) {
  const ScratchDir folder;
  const std::filesystem::path file = folder / "flat.ufdb", journal = folder / "run.ufj";
  write_database(file, {{{{0, 0, 256, 256}, 0}}, {{[](double, double) { return 0.0; }}}});
  const Served plain(file), journaled(file, {"--journal", journal});
  Contender embedded = weather_on(uf::Terrain::open(file));
  Contender attached = weather_on(uf::Terrain::attach(plain.name()));
  Contender recorded = weather_on(uf::Terrain::attach(journaled.name()));

  const uintmax_t before = file_size(journal);
  recorded.once();
  const std::string record(file_size(journal) - before, 'x');
  const Descriptor bare(::open((folder / "bare").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  Contender synced{[&] {
    if (::write(bare.get(), record.data(), record.size()) < 0 || ::fdatasync(bare.get()) != 0) {
      throw Error("cannot write in " + folder.path().string());
    }
  }};
  const Echo echo;
  Contender echoed{[&] { echo.round_trip(); }};

  // In short runs by turns, so that a slow spell of the machine hits all alike.
  for (int round = 0; round < rounds; ++round) {
    for (Contender* contender : {&embedded, &attached, &recorded, &synced, &echoed}) {
      for (int i = 0; i < 20; ++i) contender->time();
    }
  }
  const double socket = attached.median() - embedded.median();
  const double disk = recorded.median() - attached.median();
  fmt::print("an event, embedded  {:8.1f} us\n", embedded.median());
  fmt::print("the socket adds     {:8.1f} us, {:.2f} x a bare round trip of {:.1f} us\n", socket,
             socket / echoed.median(), echoed.median());
  fmt::print(
      "the journal adds    {:8.1f} us, {:.2f} x write and fdatasync of its {} bytes, {:.1f} us\n",
      disk, disk / synced.median(), record.size(), synced.median());
}

}  // namespace
}  // namespace underfoot::bench

int main(int argc, char** argv) {
  using namespace underfoot::bench;
  return run_main([&] {
    run(static_cast<int>(std::clamp(number_option(argc, argv, "rounds", 50), 1.0, 1000.0)));
  });
}
