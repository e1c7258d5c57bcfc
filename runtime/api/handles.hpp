// The two opaque types of the C API.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/api/host.hpp"
#include "runtime/query/cursor.hpp"
#include "runtime/soil/soil_step.hpp"
#include "shm/fork_safe_mutex.hpp"

struct uf_cursor : underfoot::Cursor {
  static constexpr std::chrono::microseconds kPollInterval{200};

  using Cursor::Cursor;

  uf_terrain* terrain = nullptr;
  uint32_t index = 0;  ///< Of its record.
  int process = 0;     ///< That took the record; a forked child leaves it alone.

  underfoot::SoilStepper stepper;

  /// The last disc asked for, in the database's coordinates; no ticket before the first.
  underfoot::Point disc_centre;
  double disc_radius = 0;
  uint64_t owner = 0, ticket = 0;

  /// The process in which a thread waits on this cursor, or 0. A forked child has no such thread.
  std::atomic<int> waiting_process{0};
  std::atomic<bool> is_ending{false};  ///< Tells that thread to return.
};

struct uf_terrain {
  explicit uf_terrain(std::unique_ptr<underfoot::Host> opened);
  ~uf_terrain();

  /// Throws Error when every record is taken.
  uf_cursor& create_cursor();
  /// First ends a wait that another thread is in.
  void destroy_cursor(uf_cursor& cursor);

  const std::unique_ptr<underfoot::Host> host;

 private:
  std::optional<uint32_t> take_record();

  underfoot::ForkSafeMutex mutex_;
  std::vector<std::unique_ptr<uf_cursor>> cursors_;  ///< By record.
  uint32_t next_record_ = 0;                         ///< Where the search for a free record begins.
};
