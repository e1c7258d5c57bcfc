// Hosts that lack memory, keep processes apart, or forbid what is asked of them.

#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/faults/fault_test.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/errors.hpp"

namespace underfoot::testing::host_test {
namespace {

namespace fs = std::filesystem;

class HostFault : public FaultTest {
 protected:
  /// Ids that need not exist: only the kernel sees them.
  static constexpr uid_t kGuest = 61001;
  static constexpr gid_t kCrew = 61002, kStrangers = 61003;

  Refusal refusal_of_options(const uf_options& options) const {
    return refusal_from([&] { uf::Terrain::open(file, options); });
  }
};

TEST_F(HostFault, too_little_shared_memory_is_an_error_with_the_size_and_leaves_nothing) {
  Child container([&] {
    mount_private_tmpfs("/dev/shm", "6m");
    EXPECT_THAT(refusal_of(serve_arguments({"--memory", "8M"})),
                AllOf(HasSubstr("cannot have 8"), HasSubstr("6 MiB free"), HasSubstr("--memory")));
    EXPECT_TRUE(fs::is_empty("/dev/shm"));
    const Served fitting = serve();
    Driver driver(site, name);
    driver.await_loading();
    EXPECT_EQ(driver.finish(), 0);
  });
  EXPECT_PASSES_OR_SKIP(container, "a mount namespace");
}

TEST_F(HostFault, a_loader_with_no_room_for_new_content_leaves_the_old_to_be_served_again) {
  const fs::path other = scratch / "other.ufdb";
  Site{.lift = 100}.write(other);
  Child container([&] {
    mount_private_tmpfs("/dev/shm", "6m");
    Served first = serve();
    Driver driver(site, name);
    first.process().stop(SIGTERM);
    EXPECT_THAT(refusal_of({"serve", other, "--name", name, "--memory", "4M"}),
                HasSubstr("of shared memory"));
    const Served again = serve();
    ASSERT_EQ(attach().health().loader_starts, 2);
    driver.await_loading();
    EXPECT_EQ(driver.finish(), 0);
  });
  EXPECT_PASSES_OR_SKIP(container, "a mount namespace");
}

TEST_F(HostFault, a_limit_on_file_size_is_an_error_and_no_signal) {
  Child limited([&] {
    const rlimit limit{1 << 20, 1 << 20};
    need(::setrlimit(RLIMIT_FSIZE, &limit) == 0);
    EXPECT_THAT(refusal_of(serve_arguments()), HasSubstr("of shared memory"));
  });
  EXPECT_PASSES_OR_SKIP(limited, "a limit on file size");
  EXPECT_THAT(segments_of(name), IsEmpty());
}

TEST_F(HostFault, a_client_that_cannot_see_the_segment_is_told_its_name) {
  const Served server = serve();
  Child container([&] {
    mount_private_tmpfs("/dev/shm", "1m");
    const Refusal refusal = refusal_from([&] { attach(); });
    EXPECT_EQ(refusal.code, UF_ERR_NO_SERVER);
    EXPECT_THAT(refusal.message, AllOf(HasSubstr(segment("terrain")), HasSubstr("container")));
  });
  EXPECT_PASSES_OR_SKIP(container, "a mount namespace");
}

TEST_F(HostFault, a_client_in_another_pid_namespace_is_served_until_it_really_dies) {
  const Served server = serve();
  Child container([&] {
    const uf::Terrain terrain = attach();
    enter_pid_namespace();
    Driver driver(site, name);
    EXPECT_EQ(terrain.cursor_status(0).pid, 1);
    // Long enough for the loader to look for the dead twice.
    for (const double end = monotonic_seconds() + 0.6; monotonic_seconds() < end;) {
      driver.await_loading();
    }
    driver.await_loading();
    EXPECT_EQ(terrain.health().cursors, Driver::kCursors);
    EXPECT_EQ(driver.process().stop(SIGKILL), 128 + SIGKILL);
    EXPECT_EQ(terrain.health().cursors, 0);
  });
  EXPECT_PASSES_OR_SKIP(container, "a PID namespace");
}

TEST_F(HostFault, segments_are_private_whatever_the_umask) {
  const mode_t before = ::umask(0);
  const Served server = serve();
  ::umask(before);
  for (const char* which : {"terrain", "cursors"}) {
    EXPECT_EQ(fs::status(segment(which)).permissions(), fs::perms(0600));
  }
  Child guest([&] {
    become_user(kGuest, kCrew);
    const Refusal refusal = refusal_from([&] { attach(); });
    EXPECT_EQ(refusal.code, UF_ERR_PERMISSION);
    EXPECT_THAT(refusal.message, HasSubstr("--group"));
  });
  EXPECT_PASSES_OR_SKIP(guest, "a change of user");
}

TEST_F(HostFault, a_group_is_let_in_and_may_not_write_the_terrain) {
  Child probe([] { become_user(kGuest, kCrew); });
  EXPECT_PASSES_OR_SKIP(probe, "a change of user");

  const Served server = serve({"--group", std::to_string(kCrew)});
  Child member([&] {
    become_user(kGuest, kCrew);
    Driver driver(site, name);
    driver.await_loading();
    EXPECT_EQ(driver.finish(), 0);
    EXPECT_NE(::access(segment("terrain").c_str(), W_OK), 0);
    EXPECT_EQ(attach().hazards().generation, 0);
  });
  EXPECT_EQ(member.finish(), 0);
  Child stranger([&] {
    become_user(kGuest, kStrangers);
    EXPECT_EQ(refusal_from([&] { attach(); }).code, UF_ERR_PERMISSION);
  });
  EXPECT_EQ(stranger.finish(), 0);
}

TEST_F(HostFault, a_group_that_is_unknown_or_not_the_users_is_refused) {
  EXPECT_THAT(refusal_of(serve_arguments({"--group", "no such crew"})),
              HasSubstr("there is no group \"no such crew\""));
  fs::permissions(scratch.path(), fs::perms(0755));
  fs::permissions(file, fs::perms(0644));
  Child guest([&] {
    become_user(kGuest, kStrangers);
    need(::access(file.c_str(), R_OK) == 0);
    ServiceOptions options = service();
    options.group = std::to_string(kCrew);
    EXPECT_THAT(error_of([&] { const Service refused(options); }), HasSubstr("must be a member"));
  });
  EXPECT_PASSES_OR_SKIP(guest, "a change of user");
  EXPECT_THAT(segments_of(name), IsEmpty());
}

TEST_F(HostFault, a_new_terrain_that_is_refused_leaves_old_clients_their_name) {
  fs::permissions(scratch.path(), fs::perms(0777));
  fs::permissions(file, fs::perms(0644));
  Child guest([&] {
    give_up_real_time_rights();
    become_user(kGuest, kStrangers);
    need(::access(file.c_str(), R_OK) == 0);
    std::optional<Service> first(service());
    const uf::Terrain terrain = attach();
    first.reset();
    ServiceOptions other = service();
    other.database = scratch / "other.ufdb";
    write_database(other.database, {{{{0, 0, 64, 64}, 0}}, {{[](double, double) { return 1; }}}});
    other.group = std::to_string(kCrew);
    EXPECT_THAT(error_of([&] { const Service refused(other); }), HasSubstr("must be a member"));
#ifndef UNDERFOOT_SANITIZED
    other.group.clear();
    other.require_locked_memory = true;
    EXPECT_THAT(error_of([&] { const Service refused(other); }), HasSubstr("cannot lock"));
#endif
    EXPECT_FALSE(terrain.health().content_changed);
    EXPECT_TRUE(Service(service()).adopted());
  });
  EXPECT_PASSES_OR_SKIP(guest, "a change of user");
}

TEST_F(HostFault, forbidden_priority_and_processors_are_refused_with_the_way_out) {
  Child plain([&] {
    give_up_real_time_rights();
    EXPECT_THAT(refusal_of(serve_arguments({"--priority", "50"})),
                AllOf(HasSubstr("priority 50"), HasSubstr("LimitRTPRIO")));
    EXPECT_THAT(refusal_of(serve_arguments({"--cpus", "0,1023"})),
                AllOf(HasSubstr("processors 0,1023"), HasSubstr("cpuset")));

    auto options = uf::sized<uf_options>();
    options.mode = UF_MODE_REALTIME;
    options.loader_priority = 50;
    EXPECT_EQ(refusal_of_options(options).code, UF_ERR_PERMISSION);
    options.loader_priority = 0;
    options.loader_cpus = "1023";
    EXPECT_EQ(refusal_of_options(options).code, UF_ERR_PERMISSION);
  });
  EXPECT_PASSES_OR_SKIP(plain, "giving up rights");
  EXPECT_THAT(segments_of(name), IsEmpty());
}

TEST_F(HostFault, memory_that_cannot_be_locked_is_reported_or_refused_as_asked) {
#ifdef UNDERFOOT_SANITIZED
  GTEST_SKIP() << "sanitizers make mlock() do nothing and succeed";
#endif
  Child plain([&] {
    give_up_real_time_rights();
    const auto way_out = AllOf(HasSubstr("cannot lock"), HasSubstr("LimitMEMLOCK"));
    EXPECT_THAT(refusal_of(serve_arguments({"--lock-memory"})), way_out);
    EXPECT_THAT(segments_of(name), IsEmpty());

    const Served server = serve();
    EXPECT_THAT(server.ready_line(), HasSubstr("unlocked"));
    EXPECT_FALSE(attach().health().memory_locked);
    EXPECT_FALSE(attach().health().loader_memory_locked);
    auto options = uf::sized<uf_options>();
    options.require_locked_memory = 1;
    EXPECT_THAT(refusal_from([&] { uf::Terrain::attach(name, options); }).message, way_out);
    options.mode = UF_MODE_REALTIME;
    EXPECT_EQ(refusal_of_options(options).code, UF_ERR_PERMISSION);
  });
  EXPECT_PASSES_OR_SKIP(plain, "giving up rights");
}

TEST_F(HostFault, health_says_locked_when_the_kernel_does) {
#ifdef UNDERFOOT_SANITIZED
  GTEST_SKIP() << "sanitizers make mlock() do nothing and succeed";
#endif
  Served server = serve();
  const uf::Terrain terrain = attach();
  const uf_health health = terrain.health();
  const auto is_locked_in = [&](pid_t process) {
    const std::string status = read_file("/proc/" + std::to_string(process) + "/status");
    return std::stoull(status.substr(status.find("VmLck:") + 6)) << 10 >= health.memory;
  };
  EXPECT_EQ(health.memory_locked != 0, is_locked_in(::getpid()));
  EXPECT_EQ(health.loader_memory_locked != 0, is_locked_in(server.process().pid()));
}

}  // namespace
}  // namespace underfoot::testing::host_test
