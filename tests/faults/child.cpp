#include "tests/faults/child.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "base/os/file.hpp"
#include "shm/mapping.hpp"
#include "tests/support/process.hpp"

namespace underfoot::testing {
namespace {

[[noreturn]] void end_child(int status) {
  std::fflush(nullptr);
  ::_exit(status);
}

int failures_so_far() {
  const auto& result = *::testing::UnitTest::GetInstance()->current_test_info()->result();
  int failures = 0;
  for (int part = 0; part < result.total_part_count(); ++part) {
    failures += result.GetTestPartResult(part).failed() ? 1 : 0;
  }
  return failures;
}

bool write_setting(const char* path, const std::string& text) {
  const Descriptor file(::open(path, O_WRONLY));
  return file && ::write(file.get(), text.data(), text.size()) == std::ssize(text);
}

/// Without root, it takes a user namespace to make the others.
void enter_namespace(int kind) {
  if (::unshare(kind) == 0) return;
  const std::string user = std::to_string(::geteuid()), group = std::to_string(::getegid());
  need(::unshare(CLONE_NEWUSER | kind) == 0 && write_setting("/proc/self/setgroups", "deny") &&
       write_setting("/proc/self/uid_map", user + " " + user + " 1") &&
       write_setting("/proc/self/gid_map", group + " " + group + " 1"));
}

}  // namespace

Child::Child(const std::function<void()>& body) {
  std::fflush(nullptr);
  pid_ = ::fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;

  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int inherited = failures_so_far();
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "in a child: " << error.what();
  }
  end_child(failures_so_far() > inherited ? 1 : 0);
}

Child::~Child() {
  if (status_) return;
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Child::has_ended() {
  int raw = 0;
  if (!status_ && ::waitpid(pid_, &raw, WNOHANG) == pid_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
  return status_.has_value();
}

void Child::signal(int number) const {
  if (!status_) ::kill(pid_, number);
}

int Child::finish() {
  await("a child to end", [this] { return has_ended(); });
  return status_.value_or(-1);
}

int Child::stop(int number) {
  signal(number);
  return finish();
}

void need(bool allowed) {
  if (!allowed) end_child(Child::kForbidden);
}

void await(const std::string& what, const std::function<bool()>& condition) {
  const double deadline = monotonic_seconds() + Process::kPatienceSeconds;
  while (!condition()) {
    if (monotonic_seconds() > deadline) throw std::runtime_error("waited in vain for " + what);
    ::usleep(300);
  }
}

void* family_memory(size_t bytes) {
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return memory;
}

void mount_private_tmpfs(const std::string& folder, const std::string& size) {
  enter_namespace(CLONE_NEWNS);
  need(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
       ::mount("tmpfs", folder.c_str(), "tmpfs", 0, ("size=" + size).c_str()) == 0);
}

void enter_pid_namespace() {
  enter_namespace(CLONE_NEWPID);
}

void give_up_real_time_rights() {
  const rlimit none{0, 0};
  need(::setrlimit(RLIMIT_RTPRIO, &none) == 0 && ::setrlimit(RLIMIT_MEMLOCK, &none) == 0);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> rights{};
  need(::syscall(SYS_capget, &header, rights.data()) == 0);
  for (const int right : {CAP_SYS_NICE, CAP_IPC_LOCK}) {
    if ((rights[0].permitted & 1U << right) != 0) need(::prctl(PR_CAPBSET_DROP, right) == 0);
    for (auto* set : {&rights[0].effective, &rights[0].permitted, &rights[0].inheritable}) {
      *set &= ~(1U << right);
    }
  }
  need(::syscall(SYS_capset, &header, rights.data()) == 0);
}

void become_user(uid_t user, gid_t group) {
  need(::setgroups(0, nullptr) == 0 && ::setgid(group) == 0 && ::setuid(user) == 0);
  // A change of user clears this.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

}  // namespace underfoot::testing
