// Real-time calls make no system call, allocation or page fault, while a loader recycles the slots
// and publishes overlays.
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "format/world/recipe.hpp"
#include "runtime/loader/service.hpp"
#include "runtime/soil/rut_keeper.hpp"
#include "shm/overlay_writer.hpp"
#include "shm/soil_segment.hpp"
#include "tests/runtime/mixed_terrain.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "tests/support/soil_site.hpp"
#include "underfoot/underfoot.hpp"

// A sanitizer's own allocator, faults and system calls would be what these tests measure.
#ifndef UNDERFOOT_SANITIZED

namespace {
thread_local uint64_t allocations = 0;
}

extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* memory, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

#pragma GCC visibility push(default)
void* malloc(size_t bytes) noexcept {
  return ++allocations, __libc_malloc(bytes);
}
void* calloc(size_t count, size_t bytes) noexcept {
  return ++allocations, __libc_calloc(count, bytes);
}
void* realloc(void* memory, size_t bytes) noexcept {
  return ++allocations, __libc_realloc(memory, bytes);
}
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return ++allocations, __libc_memalign(alignment, bytes);
}
#pragma GCC visibility pop
}

namespace underfoot::testing::realtime_test {
namespace {

/// In memory that the child shares with the test.
struct Tally {
  uint64_t queries, exact, coarse, patched, deformed, allocations, faults;
};

/// From here on, any call but the two that end the measurement kills the process.
bool forbid_system_calls() {
  std::array<sock_filter, 5> rules{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getrusage, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{rules.size(), rules.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

uint64_t page_faults() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

/// Makes every real-time call around one point. Creating a cursor touches only the stack below its
/// caller's frame. If this were inlined, its arrays would lie above that, where the forked client
/// may not have written yet.
[[gnu::noinline]] void tick(const uf::Terrain& terrain, uf::Cursor& cursor, const Points& points,
                            size_t at, Tally& tally) {
  constexpr size_t kBatch = 70;
  const double x = points.x[at], y = points.y[at], z_ref = points.z_ref[at];
  const uf_sample sample = cursor.query(x, y, z_ref);
  tally.queries += 1;
  tally.exact += sample.status == 0 ? 1 : 0;
  tally.coarse += (sample.status & UF_COARSE) != 0 ? 1 : 0;
  tally.patched += sample.overlay == UF_PATCHED ? 1 : 0;
  if (at % 64 != 0 || at + kBatch > points.size()) return;

  cursor.hint(x, y, 20, -5);
  cursor.prefetch(x, y, 3);
  cursor.ready();
  cursor.set_allowance(0.4);
  cursor.counters();
  terrain.material(sample.material);
  std::array<uf_sample, UF_MAX_SURFACES> all;
  cursor.query_all(x, y, all.data(), all.size());
  std::array<double, kBatch> z;
  std::array<float, kBatch> nx, friction;
  std::array<uint32_t, kBatch> status;
  auto out = uf::sized<uf_samples>();
  out.z = z.data(), out.nx = nx.data(), out.friction = friction.data(), out.status = status.data();
  cursor.query_batch(kBatch, &points.x[at], &points.y[at], &points.z_ref[at], out);
  for (const int model : {UF_CONTACT_SINGLE_POINT, UF_CONTACT_FOUR_POINT, UF_CONTACT_ENVELOPING}) {
    cursor.wheel_contact({sizeof(uf_wheel), {x, y, sample.z + 0.29}, {1, 2, 0.1}, 0.3, 0.2, model});
  }
  cursor.ray_cast({sizeof(uf_ray), {x, y, sample.z + 1}, {2, 1, -0.5}, 30, 0, 64});
  if (at % 512 != 0) return;
  std::array<uf_ray, 8> rays;
  std::array<uf_ray_hit, 8> hits;
  rays.fill({sizeof(uf_ray), {x, y, sample.z + 1}, {2, 1, -0.5}, 30, 0, 0});
  cursor.ray_cast_batch(rays.size(), rays.data(), hits.data());
  cursor.soil_step(
      {sizeof(uf_soil_wheel), {x, y, sample.z + 0.27}, {1, 2, 0.1}, {4, -2, 0}, 20, 0.3, 0.2},
      1e-3);
  tally.deformed += (cursor.query(x, y, z_ref).overlay & UF_DEFORMED) != 0 ? 1 : 0;
}

class RealTime : public ::testing::TestWithParam<SurfaceKind> {
 protected:
  static constexpr uint64_t kMemory = 3 << 20;
  static constexpr int kNoSeccomp = 77;

  void SetUp() override {
    write_soil_database(path, mixed_terrain(GetParam()));
    tally = static_cast<Tally*>(
        ::mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  }
  void TearDown() override { ::munmap(tally, sizeof(Tally)); }

  /// Runs a client in a child under the filter, with `misdeed` in its loop, while this process
  /// serves. Returns its wait status.
  int run_client(bool attached, void (*misdeed)() = nullptr) {
    const std::string name = unique_server_name();
    Service service({.database = path, .name = name, .memory = kMemory, .soil_memory = soil});
    std::optional<SoilSegment> segment;
    RutStore store({});
    std::optional<RutKeeper> keeper;
    if (soil != 0) {
      segment = SoilSegment::create(service.names(), service.header().plan.soil);
      const SoilView view = service.view().soil_in(segment->mapping().data());
      keeper.emplace(RutKeeperSetup{service.view(), view, service.records(), 3, true}, store);
    }
    const pid_t child = ::fork();
    if (child == 0) {
      auto options = uf::sized<uf_options>();
      options.mode = UF_MODE_REALTIME, options.memory = kMemory, options.soil_memory = soil;
      client(attached ? uf::Terrain::attach(name) : uf::Terrain::open(path, options), misdeed);
    }
    const SurfacePatch patch{
        Box{kMixedCorner.x, kMixedCorner.y, kMixedCorner.x, kMixedCorner.y}.grown(150), {}};
    int status = 0;
    for (uint32_t generation = 1; ::waitpid(child, &status, WNOHANG) == 0; ++generation) {
      publish_overlay(service.view(), {{}, {}, {&patch, 1}, 0.5F}, generation);
      if (keeper) keeper->step();
      ::usleep(static_cast<useconds_t>(service.step() * 1e6));
    }
    return status;
  }

  [[noreturn]] void client(const uf::Terrain& terrain, void (*misdeed)()) const {
    const Points points = mixed_points(50000, 2);
    uf::Cursor plain = terrain.cursor(), framed = terrain.cursor();
    framed.set_frame(1, 2, 3, 1e-7);
    plain.wait(kMixedCorner.x + 200, kMixedCorner.y + 40, 10, 100);
    *tally = {};
    page_faults();
    if (!forbid_system_calls()) ::_exit(kNoSeccomp);

    const uint64_t faults = page_faults(), allocated = allocations;
    for (int lap = 0; lap < 20; ++lap) {
      for (size_t at = 0; at < points.size(); ++at)
        tick(terrain, lap % 4 == 3 ? framed : plain, points, at, *tally);
      if (misdeed != nullptr) misdeed();
    }
    tally->faults = page_faults() - faults;
    tally->allocations = allocations - allocated;
    ::_exit(0);
  }

  void expect_clean_runs() {
    for (const bool attached : {true, false}) {
      SCOPED_TRACE(attached ? "attached" : "embedded");
      int status = run_client(attached);
      // The kernel may reclaim a page of code at any time. A fault of our own comes in every run.
      for (int again = 0; again < 2 && status == 0 && tally->faults != 0; ++again) {
        status = run_client(attached);
      }
      if (WIFEXITED(status) && WEXITSTATUS(status) == kNoSeccomp) GTEST_SKIP() << "no seccomp here";
      ASSERT_EQ(status, 0);
      EXPECT_EQ(tally->queries, 1'000'000U);
      EXPECT_GT(tally->exact, 1000U);
      EXPECT_GT(tally->coarse, 1000U);
      EXPECT_EQ(tally->patched > 1000, attached);
      EXPECT_EQ(tally->deformed > 10, soil != 0);
      EXPECT_EQ(tally->allocations, 0U);
      EXPECT_EQ(tally->faults, 0U);
    }
  }

  ScratchDir dir;
  std::string path = dir / "mixed.ufdb";
  uint64_t soil = 0;  ///< Bytes of memory for it.
  Tally* tally = nullptr;
};

TEST_P(RealTime, a_million_hits_and_misses_make_no_system_call_allocation_or_fault) {
  expect_clean_runs();
}

TEST_P(RealTime, nor_do_they_in_soft_soil_whose_ruts_are_paged) {
  soil = 1 << 20;
  expect_clean_runs();
}

TEST_P(RealTime, nor_do_they_in_an_endless_world) {
  const auto materials = describe(mixed_terrain(GetParam())).materials;
  DatabaseWriter(path, world::describe_world({1, 0, to_height_units(200), 0, 0}, materials))
      .commit();
  expect_clean_runs();
}

TEST_P(RealTime, the_watch_notices_a_system_call_an_allocation_and_a_fault) {
  const int status = run_client(true, [] { ::getppid(); });
  if (WIFEXITED(status) && WEXITSTATUS(status) == kNoSeccomp) GTEST_SKIP() << "no seccomp here";
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS);

  ASSERT_EQ(run_client(true,
                       [] {
                         static volatile char untouched[1 << 20];
                         untouched[1 << 19] = untouched[0];
                         char* volatile memory = new char;
                         delete memory;
                       }),
            0);
  EXPECT_EQ(tally->allocations, 20U);
  EXPECT_GT(tally->faults, 0U);
}

INSTANTIATE_TEST_SUITE_P(, RealTime, ::testing::Values(SurfaceKind::linear, SurfaceKind::smooth),
                         [](const auto& test) { return test.index == 0 ? "linear" : "smooth"; });

}  // namespace
}  // namespace underfoot::testing::realtime_test

#endif
