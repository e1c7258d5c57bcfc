// The terrain of the fault tests, and clients that hold every answer against its formula.
#pragma once

#include <atomic>
#include <filesystem>
#include <random>

#include "format/lattice.hpp"
#include "tests/faults/child.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {

/// A square of rippled ground. No two pages are alike, and a summary is decimetres off. The second
/// quarter from the south has one deck on each page, the third has two, and the last has cut cells.
struct Site {
  static constexpr double kPageMetres = 64;
  /// Holds about a quarter of the slots that the usual site takes.
  static constexpr uint64_t kLittleMemory = 4 << 20;

  int pages_across = 16;
  double lift = 0;  ///< Tells one content from another.

  void write(const std::filesystem::path& path) const;

  static Point centre_of_page(int i, int j) {
    return {(i + 0.5) * kPageMetres, (j + 0.5) * kPageMetres};
  }
  std::vector<Point> page_centres() const;
  /// Never on the edge of a cell, where the normal is ambiguous.
  Point random_point(std::mt19937& random) const;
  /// The heights over a point, lowest first.
  std::vector<double> surfaces(Point at) const;

  /// Asks for each surface at a point, and then for all at once. Throws if an answer is neither
  /// exact nor flagged, within its error and on its own deck. Returns whether all were exact.
  bool check(uf::Cursor& cursor, Point at) const;
  /// The same for a batch of random points.
  void check_batch(uf::Cursor& cursor, std::mt19937& random) const;
  /// Checks every page through a new cursor, and returns the centres of those that are exact.
  std::vector<Point> exact_pages(const uf::Terrain& terrain) const;
  /// Checks the point again and again until it is exact.
  void await_exact(uf::Cursor& cursor, Point at) const;
};

/// A client process that keeps the loader evicting and loading, while it checks answers all over
/// the site. It attaches once, and takes three cursors.
class Driver {
 public:
  static constexpr uint32_t kCursors = 3;

  /// Returns once it has attached.
  Driver(const Site& site, const std::string& name);

  /// Waits until places that were coarse after this call have become exact.
  void await_loading();
  /// Waits for many more answers, some exact and some coarse.
  void await_answers();
  /// Lets it close the terrain. Returns 0 if every answer was right.
  int finish();
  Child& process() { return process_; }

 private:
  struct Log {
    std::atomic<uint64_t> ticks, exact, coarse, arrivals;
    std::atomic<bool> stop;
  };

  static void drive(const Site& site, const std::string& name, Log& log);
  void await_more(const std::string& what, const std::atomic<uint64_t>& count, uint64_t more);

  Log& log_ = shared_with_children<Log>();
  Child process_;
};

}  // namespace underfoot::testing
