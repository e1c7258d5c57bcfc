// Parts of a test that run in processes of their own.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <functional>
#include <new>
#include <optional>
#include <string>

namespace underfoot::testing {

/// A fork that runs a function and exits without running destructors. It is killed when this object
/// goes, or when its parent dies.
class Child {
 public:
  static constexpr int kForbidden = 77;

  explicit Child(const std::function<void()>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  bool has_ended();
  void signal(int number) const;
  /// Waits for its end. 0 if every expectation in it held, 1 if not, kForbidden, or 128 + a signal.
  int finish();
  /// signal(), then finish().
  int stop(int number);

 private:
  pid_t pid_ = -1;
  std::optional<int> status_;
};

/// In a child: ends it with kForbidden unless the system has allowed what the test needs.
void need(bool allowed);

/// Waits until `condition` holds. Throws, naming `what`, if that takes minutes.
void await(const std::string& what, const std::function<bool()>& condition);

/// Zeroed memory that later children share with this process. It is never given back.
void* family_memory(size_t bytes);

template <class Value>
Value& shared_with_children() {
  return *new (family_memory(sizeof(Value))) Value{};
}

// The rest is for children, whose changes end with them. Each calls need().

/// Puts an empty file system of that size over `folder`, for this process and its children alone.
void mount_private_tmpfs(const std::string& folder, const std::string& size);
/// The next child is process 1 of a new PID namespace.
void enter_pid_namespace();
/// Leaves no right to real-time priority or locked memory, in programs that it starts either.
void give_up_real_time_rights();
void become_user(uid_t user, gid_t group);

}  // namespace underfoot::testing

/// Expects a child to pass, and skips the test where the system forbids what the child needs.
#define EXPECT_PASSES_OR_SKIP(child, what)                     \
  do {                                                         \
    const int status = (child).finish();                       \
    if (status == ::underfoot::testing::Child::kForbidden) {   \
      GTEST_SKIP() << "this system does not allow " << (what); \
    }                                                          \
    EXPECT_EQ(status, 0);                                      \
  } while (false)
