#include "tests/faults/fault_test.hpp"

#include <unistd.h>

namespace underfoot::testing {
namespace {

volatile std::sig_atomic_t stop_asked = 0;

Words with_little_memory(Words options) {
  if (std::find(options.begin(), options.end(), "--memory") == options.end()) {
    options.insert(options.end(), {"--memory", std::to_string(Site::kLittleMemory >> 20) + "M"});
  }
  return options;
}

}  // namespace

LoaderProcess::LoaderProcess(const ServiceOptions& options)
    : process_([&] {
        ::signal(SIGTERM, [](int) { stop_asked = 1; });
        Service service(options);
        ready_ = true;
        while (stop_asked == 0) ::usleep(static_cast<useconds_t>(service.step() * 1e6));
      }) {
  await("a loader to start", [this] { return ready_ || process_.has_ended(); });
}

Refusal refusal_from(const std::function<void()>& call) {
  try {
    call();
  } catch (const uf::Error& error) {
    return {error.code(), error.what()};
  }
  return {};
}

FaultTest::FaultTest(const Site& wanted) : site(wanted) {
  site.write(file);
}

FaultTest::~FaultTest() {
  remove_segments(SegmentNames(name));
}

ServiceOptions FaultTest::service() const {
  return {.database = file, .name = name, .memory = Site::kLittleMemory};
}

Served FaultTest::serve(const Words& more_options) const {
  return Served(file, with_little_memory(more_options), name);
}

Words FaultTest::serve_arguments(const Words& more_options) const {
  Words arguments = with_little_memory(more_options);
  arguments.insert(arguments.begin(), {"serve", file, "--name", name});
  return arguments;
}

}  // namespace underfoot::testing
