// A folder with a layout in it, and the tool's routes for that, with no socket.
#pragma once

#include <memory>
#include <string>

#include "layout-tool/server/routes.hpp"
#include "tests/support/files.hpp"

namespace underfoot::tool {
class Session;
}

namespace underfoot::testing {

/// An Esri grid of `posts` x `posts` on z = 100 + 0.1 x + 0.2 y, 1 m apart from the origin.
std::string plane_grid(int posts);

class EditedSite {
 public:
  /// Makes the folder "site" with dem.asc and site.toml, and beside it "secret" with dem.asc.
  explicit EditedSite(const std::string& layout = "[[source]]\npath = \"dem.asc\"\n");
  ~EditedSite();

  const ScratchDir& scratch() const { return scratch_; }
  std::filesystem::path folder() const { return scratch_ / "site"; }
  /// Starts the tool, which the first call does by itself. `input` is relative to the folder.
  void start(const std::string& input = "site.toml");

  // They throw Error as the routes do. `members` is the inside of a JSON object.
  std::string bytes(const std::string& path, const std::string& members);
  Setting get(const std::string& path, const std::string& members = "");
  /// Adds the present revision to `members`.
  Setting post(const std::string& path, const std::string& members = "");
  /// Sends the document that has these members.
  Setting edit(const std::string& members);
  /// The last status of the job that `started` names.
  Setting finish(const Setting& started);
  /// The error of the job that this starts; empty if it is done.
  std::string failure_of(const std::string& path);

 private:
  const tool::Routes& routes();

  ScratchDir scratch_;
  std::unique_ptr<tool::Session> session_;
  tool::Routes routes_;
};

}  // namespace underfoot::testing
