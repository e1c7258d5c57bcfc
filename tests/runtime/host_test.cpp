// The library inside a program that traps floating-point exceptions, pins and cancels its threads,
// and gives them small stacks.
#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <pthread.h>

#include <cfenv>
#include <cfloat>
#include <cstring>
#include <fstream>
#include <future>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/os/thread.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/query/cut_cell.hpp"
#include "runtime/query/ray_roots.hpp"
#include "runtime/query/sample_arrays.hpp"
#include "tests/runtime/mixed_terrain.hpp"
#include "tests/runtime/tyre_site.hpp"

namespace underfoot::testing::host_test {
namespace {

using ::testing::HasSubstr;

constexpr int kTrapped = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;

/// While it lives, an exception kills the test. Where the processor cannot trap, its flag fails it.
struct Trapping {
  Trapping() {
    std::feclearexcept(FE_ALL_EXCEPT);
    ::feenableexcept(kTrapped);
  }
  ~Trapping() {
    ::fedisableexcept(kTrapped);
    EXPECT_EQ(std::fetestexcept(kTrapped), 0);
  }
};

uf_options options_for(int mode, uint64_t memory = 32 << 20) {
  auto options = uf::sized<uf_options>();
  options.mode = mode, options.memory = memory;
  return options;
}

/// Points over a box, with bad input replaced by the most extreme that is valid.
Points valid_points(const Box& box, double z_min, double z_max) {
  const os::Undisturbed without_traps;
  Points points = mixed_points(6000, 7);
  for (size_t at = 0; at < points.size(); ++at) {
    double &x = points.x[at], &y = points.y[at], &z_ref = points.z_ref[at];
    x = std::isfinite(x) && std::abs(x) < 1e9
            ? box.xmin + (x - kMixedCorner.x) * ((box.xmax - box.xmin) / 400)
            : -1e300;
    y = std::isfinite(y) && std::abs(y) < 1e9
            ? box.ymin + (y - kMixedCorner.y) * ((box.ymax - box.ymin) / 200)
            : 1e300;
    if (std::isnan(z_ref)) z_ref = DBL_MAX;
    if (std::abs(z_ref) < 1000) z_ref = z_min + (z_ref - 895) / 35 * (z_max - z_min);
    if (at % 97 == 0) z_ref = -INFINITY;
  }
  return points;
}

/// Wheels that stand, lie, float and are buried, and rays that run along every axis and face.
uint32_t touch_and_look(uf::Cursor& cursor, const Vec3& ground, size_t turn) {
  constexpr std::array<Vec3, 9> kWays{{{1, 0, 0},
                                       {0, -1, 0},
                                       {0, 0, -1},
                                       {0, 0, 1},
                                       {1, 1, 0},
                                       {2, 1, -0.5},
                                       {1, 1e-320, -1e-310},
                                       {1e-200, 1e-17, -1},
                                       {DBL_MAX, -DBL_MAX, -1e307}}};
  constexpr std::array kLifts{0.29, 0.0, 1.5, -0.2, 9e8, 40.0, -9e8};
  constexpr std::array kRadii{0.3, 0.3, 0.001, 1000.0};
  const double z = ground.z + kLifts[turn % kLifts.size()], radius = kRadii[turn % kRadii.size()];
  uint32_t status = 0;
  for (const Vec3& way : kWays) {
    for (const int model :
         {UF_CONTACT_SINGLE_POINT, UF_CONTACT_FOUR_POINT, UF_CONTACT_ENVELOPING}) {
      const double width = turn % 3 == 0 ? 0 : radius;
      const uf_wheel wheel{
          sizeof wheel, {ground.x, ground.y, z}, {way.x, way.y, way.z}, radius, width, model};
      status |= cursor.wheel_contact(wheel).status;
    }
    // The middle of a cell of half a metre is in the plane of its sign.
    const double y = turn % 2 == 0 ? ground.y : std::floor(ground.y) + 0.25;
    const uf_ray ray{sizeof ray, {ground.x, y, z}, {way.x, way.y, way.z}, INFINITY, 0, 40};
    status |= cursor.ray_cast(ray).status;
  }
  return status;
}

/// Makes every real-time call, and returns the statuses ORed.
uint32_t ask_everything(uf::Cursor& cursor, const Points& points) {
  uint32_t status = 0;
  std::array<uf_sample, UF_MAX_SURFACES> all;
  for (size_t at = 0; at < points.size(); ++at) {
    const double x = points.x[at], y = points.y[at];
    const uf_sample sample = cursor.query(x, y, points.z_ref[at]);
    status |= sample.status;
    cursor.query_all(x, y, all.data(), all.size());
    if (at % 47 != 0 || std::abs(x) > 1e8 || std::abs(y) > 1e8) continue;
    status |= touch_and_look(cursor, {x, y, sample.z}, at / 47);
    cursor.hint(x, y, at % 2 == 0 ? 0 : 20, 0);
    cursor.prefetch(x, y, at % 5 == 0 ? INFINITY : 0);
    cursor.ready();
  }
  std::vector<std::vector<double>> storage;
  auto out = uf::sized<uf_samples>();
  for_each_array(out, [&]<class Value>(Value*& array, auto /*member*/) {
    array = reinterpret_cast<Value*>(storage.emplace_back(points.size()).data());
  });
  for (const double* z_ref : {points.z_ref.data(), static_cast<const double*>(nullptr)}) {
    status |= cursor.query_batch(points.size() - 3, points.x.data(), points.y.data(), z_ref, out);
  }
  return status;
}

std::filesystem::path released(const char* name) {
  return source_path("tests/released") / name;
}

Points points_over(const uf::Terrain& terrain) {
  const uf_info info = terrain.info();
  if (info.endless != 0) return valid_points({-200, -100, 200, 100}, -50, 50);
  return valid_points({info.bounds[0], info.bounds[1], info.bounds[2], info.bounds[3]}, info.z_min,
                      info.z_max);
}

/// The scenario has every kind of event. The route crosses the middle of the terrain.
void play_events_and_find_a_route(const uf::Terrain& terrain,
                                  const std::function<void()>& after_each) {
  const uf_info info = terrain.info();
  auto request = uf::sized<uf_route_request>();
  for (const int axis : {0, 1}) {
    request.from[axis] = std::lerp(info.bounds[axis], info.bounds[axis + 2], 0.4);
    request.to[axis] = std::lerp(info.bounds[axis], info.bounds[axis + 2], 0.6);
  }
  request.max_slope_deg = 60, request.ford = 100;
  EXPECT_GE(terrain.route(request)->points, 2U);
  terrain.load_events(released("scenario.toml"));
  for (int tick = 1; tick <= 20; ++tick) {
    const uint32_t before = terrain.generation();
    terrain.advance(tick / 10.0);
    if (terrain.generation() != before) after_each();
  }
  terrain.advance(INFINITY);
  EXPECT_GT(terrain.hazards().generation, 8U);
}

class Traps : public ::testing::TestWithParam<SurfaceKind> {
 protected:
  Traps() { write_database(path, mixed_terrain(GetParam())); }

  ScratchDir dir;
  std::string path = dir / "mixed.ufdb";
};

TEST_P(Traps, spring_on_no_exact_answer_with_any_instruction_set) {
  const Trapping trapping;
  const uf::Terrain terrain = uf::Terrain::open(path);
  const Points points = points_over(terrain);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    uf::Cursor cursor = terrain.cursor();
    EXPECT_EQ(ask_everything(cursor, points) & ~UF_UNFINISHED, UF_OUTSIDE | UF_FILLED | UF_BELOW);
  }
  hwy::SetSupportedTargetsForTest(0);
  uf::Cursor cursor = terrain.cursor();
  cursor.set_frame(1, 2, 3, 1e-7);
  for (const double allowance : {double{INFINITY}, double{NAN}}) {
    cursor.set_allowance(allowance);
    EXPECT_EQ(ask_everything(cursor, points) & UF_BAD_INPUT, 0U);
  }
}

TEST_P(Traps, spring_on_no_coarse_answer_and_not_in_the_loader) {
  const Trapping trapping;
  for (const std::string& file : {path, released("endless.ufdb").string()}) {
    const uf::Terrain terrain = uf::Terrain::open(file, options_for(UF_MODE_REALTIME, 3 << 20));
    const Points points = points_over(terrain);
    uf::Cursor cursor = terrain.cursor();
    EXPECT_EQ(ask_everything(cursor, points) & (UF_COARSE | UF_BAD_INPUT), UF_COARSE);
    cursor.wait(points.x[0], points.y[0], 1, INFINITY);
    EXPECT_EQ(terrain.health().loader_alive, 1);
  }
}

INSTANTIATE_TEST_SUITE_P(, Traps, ::testing::Values(SurfaceKind::linear, SurfaceKind::smooth),
                         [](const auto& test) { return test.index == 0 ? "linear" : "smooth"; });

TEST(InAHost, events_and_routes_spring_no_trap_and_leave_the_environment_as_it_was) {
  const Trapping trapping;
  const int traps = ::fegetexcept();
  std::fesetround(FE_UPWARD);
  const uf::Terrain terrain = uf::Terrain::open(released("layers.ufdb"));
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  const Points points = points_over(terrain);
  uf::Cursor cursor = terrain.cursor();
  play_events_and_find_a_route(terrain, [&] { ask_everything(cursor, points); });
  EXPECT_EQ(::fegetexcept(), traps);
}

TEST(InAHost, a_root_where_the_slope_is_zero_springs_no_trap) {
  const Trapping trapping;
  // This is (1 - 2 t)^3, and the search starts at its root.
  EXPECT_NEAR(first_root(Polynomial<6>{1, -6, 12, -8, 0, 0, 0}).value_or(0), 0.5, 1e-4);
}

TEST(InAHost, cuts_that_are_overwritten_during_a_query_spring_no_trap) {
  TyreSite site(mixed_terrain(SurfaceKind::linear));
  site.cursor.query(kMixedCorner.x + 50.1, kMixedCorner.y + 77.1);
  const Cursor& cursor = *site.cursor.get();
  const ResidentCuts cuts = current_cuts(cursor);
  ASSERT_TRUE(cuts.exist());
  const CutLink root = cuts.cell(1).root;
  ASSERT_FALSE(is_piece(root));

  // The loader begins to reuse the slots, and NaNs land where the lines were.
  cursor.slots.heads[cursor.page.slot].sequence.add(1);
  auto* bytes = reinterpret_cast<char*>(&cursor.slots.sheets[cursor.page.head->cuts.get()]);
  CutDirectory directory;
  std::memcpy(&directory, bytes, sizeof directory);
  for (uint32_t at = directory.starts[3]; at < directory.starts[4]; ++at) {
    auto* slot =
        reinterpret_cast<char*>(&cursor.slots.sheets[directory.slots[at / kCutSlotStride]]);
    slot[at % kCutSlotStride] = '\xFF';
  }
  const Trapping trapping;
  EXPECT_TRUE(is_piece(find_piece(cuts, root, {1, 1}, [](const CutLine&, double) {})));
}

/// Runs `work` on a new thread, and returns whether that was cancelled. A `stack` of 0 is the
/// default.
bool is_cancelled_in(std::function<void()> work, size_t stack = 0) {
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  if (stack != 0) {
    EXPECT_EQ(::pthread_attr_setstacksize(&attributes, std::max<size_t>(stack, PTHREAD_STACK_MIN)),
              0);
    // No large frame may jump over the guard.
    ::pthread_attr_setguardsize(&attributes, 1 << 20);
  }
  const auto run = [](void* given) -> void* {
    (*static_cast<std::function<void()>*>(given))();
    return nullptr;
  };
  pthread_t thread{};
  void* result = nullptr;
  EXPECT_EQ(::pthread_create(&thread, &attributes, run, &work), 0);
  ::pthread_join(thread, &result);
  ::pthread_attr_destroy(&attributes);
  return result == PTHREAD_CANCELED;
}

// A sanitizer makes frames several times larger, and does not follow a thread that is cancelled.
#ifndef UNDERFOOT_SANITIZED

TEST(InAHost, every_call_fits_in_a_stack_of_64_KiB) {
  const ScratchDir dir;
  write_database(dir / "mixed.ufdb", mixed_terrain(SurfaceKind::smooth));
  const auto work = [&] {
    for (const int mode : {UF_MODE_BLOCKING, UF_MODE_REALTIME}) {
      for (const auto& file :
           {dir / "mixed.ufdb", released("endless.ufdb"), released("layers.ufdb")}) {
        const uf::Terrain terrain = uf::Terrain::open(file, options_for(mode));
        if (file.stem() == "layers") play_events_and_find_a_route(terrain, [] {});
        uf::Cursor cursor = terrain.cursor();
        cursor.set_frame(0, 0, 1, 0);
        EXPECT_EQ(ask_everything(cursor, points_over(terrain)) & UF_BAD_INPUT, 0U);
      }
    }
  };
  EXPECT_FALSE(is_cancelled_in(work, 64 << 10));
}

TEST(InAHost, no_call_but_a_wait_is_a_cancellation_point) {
  bool finished = false;
  EXPECT_TRUE(is_cancelled_in([&] {
    ::pthread_cancel(::pthread_self());
    for (const int mode : {UF_MODE_BLOCKING, UF_MODE_REALTIME}) {
      const uf::Terrain terrain = uf::Terrain::open(released("layers.ufdb"), options_for(mode));
      uf::Cursor cursor = terrain.cursor();
      ask_everything(cursor, points_over(terrain));
      play_events_and_find_a_route(terrain, [] {});
    }
    finished = true;
    ::pthread_testcancel();
  }));
  EXPECT_TRUE(finished);
}

TEST(InAHost, a_wait_can_be_cancelled_and_its_cursor_goes_on) {
  const TyreSite site(wide_hills());
  Service service(site.starved_service());
  uf::Cursor cursor = uf::Terrain::attach(service.names().server).cursor();
  EXPECT_TRUE(is_cancelled_in([&] {
    ::pthread_cancel(::pthread_self());
    cursor.wait(500, 500, 10, INFINITY);
  }));
  while (!cursor.ready()) service.step();
  EXPECT_EQ(cursor.query(500, 500).status, 0U);
}

#endif

TEST(InAHost, closing_the_terrain_or_destroying_the_cursor_ends_a_wait) {
  const TyreSite site(wide_hills());
  const Service stalled(site.starved_service());
  for (const bool closes : {true, false}) {
    uf_terrain* terrain = nullptr;
    uf_cursor* cursor = nullptr;
    uf::check(uf_attach(stalled.names().server.c_str(), nullptr, &terrain));
    uf::check(uf_cursor_create(terrain, &cursor));
    const CursorRecord& record = *cursor->record;
    auto wait = std::async(std::launch::async, [cursor] {
      EXPECT_EQ(uf_cursor_wait(cursor, 500, 500, 10, INFINITY), UF_ERR_LOADER_DEAD);
      return std::string(uf_last_error());
    });
    while (record.disc_ticket.acquire() == 0) std::this_thread::yield();
    closes ? uf_close(terrain) : uf_cursor_destroy(cursor);
    EXPECT_THAT(wait.get(), HasSubstr("another thread closed"));
    if (!closes) uf_close(terrain);
  }
}

pid_t loader_thread_id() {
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name == "uf-loader") return std::stoi(task.path().filename());
  }
  return -1;
}

TEST(InAHost, the_loader_takes_neither_the_policy_nor_the_core_of_its_caller) {
  cpu_set_t allowed, loaders;
  ASSERT_EQ(::sched_getaffinity(0, sizeof allowed, &allowed), 0);
  is_cancelled_in([&] {
    os::apply_scheduling({0, std::to_string(::sched_getcpu())});
    // Where real-time priority is forbidden, another policy that threads inherit stands in for it.
    const sched_param high{10}, none{0};
    if (::pthread_setschedparam(::pthread_self(), SCHED_FIFO, &high) != 0) {
      ::pthread_setschedparam(::pthread_self(), SCHED_BATCH, &none);
    }
    const int policy = ::sched_getscheduler(0);
    const auto terrain = uf::Terrain::open(released("linear.ufdb"), options_for(UF_MODE_REALTIME));
    EXPECT_EQ(::sched_getscheduler(loader_thread_id()), SCHED_OTHER);
    ASSERT_EQ(::sched_getaffinity(loader_thread_id(), sizeof loaders, &loaders), 0);
    CPU_AND(&loaders, &loaders, &allowed);
    EXPECT_TRUE(CPU_EQUAL(&loaders, &allowed));
    EXPECT_EQ(::sched_getscheduler(0), policy);
  });
}

/// A host whose records are shared with other clients. It counts the attempts to take one.
struct CountingHost final : Host {
  explicit CountingHost(const Host& real, std::set<uint32_t>& held, size_t& attempts)
      : real_(real), held_(held), attempts_(attempts) {}

  const TerrainView& view() const override { return real_.view(); }
  std::span<CursorRecord> records() const override { return real_.records(); }
  SoilView soil() const override { return {}; }
  std::string subject() const override { return ""; }
  int mode() const override { return UF_MODE_BLOCKING; }
  decltype(std::declval<Host>().asker()) asker() override { return {}; }
  bool is_loader_alive() const override { return true; }
  bool is_memory_locked() const override { return false; }
  bool try_take(uint32_t record) override { return ++attempts_, held_.insert(record).second; }
  void drop(uint32_t record) override { held_.erase(record); }
  bool is_held(uint32_t record) const override { return held_.contains(record); }

 private:
  const Host& real_;
  std::set<uint32_t>& held_;
  size_t& attempts_;
};

TEST(InAHost, a_new_cursor_tries_no_record_of_a_living_client_while_one_is_free) {
  const uf::Terrain real = uf::Terrain::open(released("linear.ufdb"));
  std::set<uint32_t> held;
  size_t attempts = 0;
  const auto client = [&] {
    return std::make_unique<CountingHost>(*real.get()->host, held, attempts);
  };
  uf_terrain first(client()), second(client());
  for (int made = 0; made < 256; ++made) (made < 128 ? first : second).create_cursor();
  EXPECT_EQ(attempts, 256U);

  // A client that dies leaves its records as they were, but holds them no longer.
  attempts = 0;
  for (uint32_t record = 64; record < 128; ++record) held.erase(record);
  for (uint32_t record = 64; record < 128; ++record)
    EXPECT_EQ(second.create_cursor().index, record);
  EXPECT_EQ(attempts, 128U);
  EXPECT_THROW(second.create_cursor(), Error);
}

}  // namespace
}  // namespace underfoot::testing::host_test
