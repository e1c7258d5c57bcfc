// underfoot ruts: saves, loads, resets and exports the ruts of a served terrain.

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::cli {
namespace {

class Ruts : public Command {
  void declare(Syntax& syntax) override {
    syntax.describe(
        "`save` writes every rut to FILE, `load` adds those of FILE to the ground, and `reset`\n"
        "removes them all. `export` writes their depths in metres as a GeoTIFF.");
    syntax.positional("NAME", name_, "As given to `underfoot serve --name`").required();
    syntax.positional("ACTION", action_, "save, load, reset or export")
        .required()
        .one_of({"save", "load", "reset", "export"});
    syntax.positional("FILE", file_, "A file of ruts, or for `export` a .tif");
    syntax.option("--bounds", "XMIN,YMIN,XMAX,YMAX", bounds_, "Export this (default all the ruts)");
    syntax.example("underfoot ruts site save monday.ruts");
    syntax.example("underfoot ruts site export ruts.tif");
  }

  void check_arguments() const {
    if (action_ == "reset" && !file_.empty()) throw Error("`reset` takes no file; leave it out");
    if (action_ != "reset" && file_.empty())
      throw Error("`" + action_ + "` needs a FILE; name one");
    if (action_ != "export" && bounds_) throw Error("--bounds is for `export`; leave it out");
    const std::string extension = lower_case(file_.extension().string());
    const bool is_tiff = extension == ".tif" || extension == ".tiff";
    if (action_ == "export" && !is_tiff) {
      throw Error(file_.string() + ": ruts are exported as GeoTIFF; name a .tif file");
    }
    if (action_ == "save" && (is_tiff || extension == ".ufdb")) {
      throw Error(file_.string() + ": `save` writes a file of ruts, so name one such as " +
                  "site.ruts; `export` writes a GeoTIFF");
    }
  }

  ExitStatus run() override {
    check_arguments();
    const uf::Terrain terrain = uf::Terrain::attach(name_);
    if (action_ == "reset") {
      terrain.reset_ruts();
      print("removed every rut\n");
    } else if (action_ == "load") {
      terrain.load_ruts(file_.string());
      print("added the ruts of {}\n", printable(file_.string()));
    } else if (action_ == "save") {
      terrain.save_ruts(file_.string());
      print("wrote {}\n", printable(file_.string()));
    } else {
      const Box box = bounds_.value_or(Box{});
      const std::array corners{box.xmin, box.ymin, box.xmax, box.ymax};
      terrain.export_ruts(file_.string(), bounds_ ? corners.data() : nullptr);
      print("wrote {}\n", printable(file_.string()));
    }
    return ExitStatus::done;
  }

  std::string name_, action_;
  std::filesystem::path file_;
  std::optional<Box> bounds_;
};

const Registration<Ruts> kRuts(Topic::run, "ruts", "Save, load, reset or export a server's ruts");

}  // namespace
}  // namespace underfoot::cli
