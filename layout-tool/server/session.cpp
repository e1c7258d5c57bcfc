#include "layout-tool/server/session.hpp"

#include "format/database.hpp"
#include "format/error.hpp"

namespace underfoot::tool {

namespace fs = std::filesystem;

Session::Session(const fs::path& input, const InputFlags& flags) {
  const bool bare = fs::is_directory(input);
  folder_ = fs::weakly_canonical(bare ? input : fs::absolute(input).parent_path());
  if (!bare) start_with(read_input(folder_ / input.filename(), flags));
}

fs::path Session::inside(const std::string& name) const {
  fs::path path = fs::weakly_canonical(folder_ / name);
  if (*path.lexically_relative(folder_).begin() == "..") {
    throw Error(Fault::permission, name + ": lies outside the layout's folder");
  }
  return path;
}

void Session::open(const fs::path& input) {
  start_with(read_input(inside(input)));
}

void Session::start_with(Layout layout) {
  const std::lock_guard lock(mutex_);
  layout_ = std::move(layout);
  scene_.reset();
  compiled_.reset();
  const fs::path database = fs::path(layout_.file).replace_extension(".ufdb");
  if (fs::exists(database)) compiled_ = Compiled{database, Database(database).content_hash(), {}};
}

Layout Session::layout() const {
  const std::lock_guard lock(mutex_);
  return layout_;
}

std::shared_ptr<const Scene> Session::scene(Reporter& reporter) {
  const std::lock_guard opening(opening_);
  if (const std::lock_guard lock(mutex_); scene_) return scene_;
  auto scene = std::make_shared<const Scene>(open_scene(layout(), reporter));
  const std::lock_guard lock(mutex_);
  return scene_ = std::move(scene);
}

std::optional<Compiled> Session::compiled() const {
  const std::lock_guard lock(mutex_);
  return compiled_;
}

}  // namespace underfoot::tool
