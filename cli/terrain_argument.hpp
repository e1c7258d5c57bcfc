// TERRAIN on a command line: FILE.ufdb, or --attach NAME.
#pragma once

#include <filesystem>
#include <string>

#include "cli/syntax.hpp"
#include "format/error.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::cli {

class TerrainArgument {
 public:
  /// Call before declaring other positionals.
  void declare(Syntax& syntax) {
    syntax.positional("FILE", file_, "A compiled terrain (.ufdb), unless --attach is given")
        .replaced_by("--attach");
    syntax.option("--attach", "NAME", server_, "Use the terrain that `underfoot serve` offers");
  }

  bool attached() const { return !server_.empty(); }
  /// The file's or the server's, for messages.
  std::string name() const { return attached() ? server_ : file_.string(); }

  /// `options` apply to a file. Throws Error or uf::Error.
  uf::Terrain open(const uf_options& options = uf::sized<uf_options>()) const {
    if (attached()) return uf::Terrain::attach(server_);
    if (file_.empty()) throw Error("no terrain is named; give FILE.ufdb or --attach NAME");
    if (std::error_code ignored;
        !file_.has_extension() && !std::filesystem::exists(file_, ignored)) {
      throw Error(file_.string() + ": no such file; name a .ufdb file, or a server with --attach");
    }
    return uf::Terrain::open(file_, options);
  }

 private:
  std::filesystem::path file_;
  std::string server_;
};

}  // namespace underfoot::cli
