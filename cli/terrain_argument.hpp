// TERRAIN on a command line: FILE.ufdb [--events FILE [--time T]], or --attach NAME.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "cli/overwrite.hpp"
#include "cli/syntax.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::cli {

class TerrainArgument {
 public:
  /// Call before declaring other positionals.
  void declare(Syntax& syntax) {
    syntax.positional("FILE", file_, "A compiled terrain (.ufdb), unless --attach is given")
        .replaced_by("--attach");
    syntax.option("--attach", "NAME", server_, "Use the terrain that `underfoot serve` offers");
    syntax.option("--events", "FILE", events_, "Apply a scenario or a journal to FILE");
    syntax.option("--time", "T", time_, "Only its events up to this many seconds").between(0, 1e12);
  }

  bool attached() const { return !server_.empty(); }
  /// Throws Error if `output` is the terrain's file or that of its events.
  void refuse_to_overwrite(const std::filesystem::path& output) const {
    if (!attached()) cli::refuse_to_overwrite(file_, output);
    cli::refuse_to_overwrite(events_, output);
  }
  /// Empty if there is none.
  const std::filesystem::path& events() const { return events_; }

  /// Whether there are events, and no --time that picks one moment of them.
  bool has_timeline() const { return !events_.empty() && !time_; }

  /// `options` apply to a file, whose events are applied up to --time, or else to `default_time`.
  /// Throws Error or uf::Error.
  uf::Terrain open(const uf_options& options = uf::sized<uf_options>(),
                   double default_time = INFINITY) const {
    if (time_ && events_.empty()) throw Error("--time picks a moment of a file; add --events FILE");
    if (attached() && !events_.empty()) {
      throw Error("--events: an attached terrain has its server's; give it to `underfoot serve`");
    }
    if (attached()) return uf::Terrain::attach(server_);
    if (file_.empty()) throw Error("no terrain is named; give FILE.ufdb or --attach NAME");
    if (std::error_code ignored;
        !file_.has_extension() && !std::filesystem::exists(file_, ignored)) {
      throw Error(file_.string() + ": no such file; name a .ufdb file, or a server with --attach");
    }
    uf::Terrain terrain = uf::Terrain::open(file_, options);
    if (!events_.empty()) {
      terrain.load_events(events_);
      terrain.advance(time_.value_or(default_time));
    }
    return terrain;
  }

 private:
  std::filesystem::path file_, events_;
  std::optional<double> time_;
  std::string server_;
};

}  // namespace underfoot::cli
