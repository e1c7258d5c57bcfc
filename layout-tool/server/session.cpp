#include "layout-tool/server/session.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "format/database.hpp"

namespace underfoot::tool {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& input) {
  std::error_code failed;
  if (fs::is_directory(input, failed)) return fs::canonical(input);
  fs::path folder = fs::canonical(fs::absolute(input).parent_path(), failed);
  if (failed) throw Error(input.string() + ": " + failed.message() + "; check the path");
  return folder;
}

/// "site.ufdb" for "site.toml", unless that is an endless world which the layout reads.
fs::path database_for(const Layout& layout) {
  fs::path path = fs::path(layout.file).replace_extension(".ufdb");
  const auto reads_it = [&](const SourceSpec& source) {
    std::error_code missing;
    return fs::equivalent(source.path, path, missing);
  };
  while (std::any_of(layout.sources.begin(), layout.sources.end(), reads_it)) {
    path.replace_filename(path.stem().string() + "-compiled.ufdb");
  }
  return path;
}

std::optional<Compiled> earlier_database(const Layout& layout, const Fence& fence) {
  try {
    const fs::path path = fence.inside(database_for(layout));
    return Compiled{path, Database(path).content_hash(), nullptr};
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Of a layout that is not valid too, since the page then needs a source's fields to mend it.
Json kinds_of(const Revision& revision, const fs::path& file) {
  Json kinds = Json::array();
  if (revision.layout) {
    for (const SourceSpec& source : revision.layout->sources) kinds.push(kind_of(source).name);
    return kinds;
  }
  const Setting* sources = revision.document.find("source");
  if (sources == nullptr) return kinds;
  for (const Setting& source : sources->children) {
    SourceSpec spec;
    if (const Setting* path = source.find("path")) spec.path = file.parent_path() / path->content;
    if (source.find("course") != nullptr) spec.course.emplace();
    kinds.push(kind_of(spec).name);
  }
  return kinds;
}

void check_number(int given, int current) {
  if (given == current) return;
  throw Error(Fault::busy, "the layout has been changed in another window; reload this page");
}

}  // namespace

Session::Session(const fs::path& input, const InputFlags& flags) : fence_(folder_of(input)) {
  std::error_code missing;
  if (fs::is_directory(input, missing)) {
    if (flags.empty()) return;
    throw Error(input.string() + ": is a folder; name the source that the flags describe");
  }
  const fs::path path = folder() / input.filename();
  Draft draft(path, flags);
  const Layout& layout = draft.first()->valid_layout();
  fence_.trust(layout);
  first_target_ = fs::weakly_canonical(path, missing);
  start_with(std::move(draft));
}

fs::path Session::inside(const std::string& name) const {
  return fs::weakly_canonical(fence_.inside(folder() / name));
}

std::string Session::name_of(const fs::path& path) const {
  return path.lexically_relative(folder());
}

void Session::open(const fs::path& input) {
  const fs::path path = (folder() / input).lexically_normal();
  start_with(Draft(is_own(path) ? path : fence_.inside(path), {}));
}

bool Session::is_own(const fs::path& path) const {
  std::error_code failed;
  return (fs::weakly_canonical(path, failed) == first_target_ && !failed) || fence_.holds(path);
}

void Session::start_with(Draft draft) {
  std::optional<Compiled> compiled = earlier_database(draft.first()->valid_layout(), fence_);
  const std::lock_guard lock(mutex_);
  revision_ = draft.first();
  draft_ = std::move(draft);
  ++number_;
  scene_.reset();
  scenes_.forget();
  compiled_ = std::move(compiled);
  compiled_text_.reset();
}

Json Session::state(bool in_full) const {
  const std::lock_guard lock(mutex_);
  Json state = Json::object({{"folder", folder().string()},
                             {"file", draft_ ? Json(name_of(draft_->file())) : Json()},
                             {"revision", number_},
                             {"compiled", Json()}});
  if (!draft_) return state;
  state.set("has_file", draft_->has_file());
  state.set("saved", draft_->is_saved(*revision_));
  state.set("changed_on_disk", !is_own(draft_->file()) || draft_->change_on_disk());
  state.set("error", revision_->error);
  if (compiled_) {
    state.set("compiled", Json::object({{"file", name_of(compiled_->path)},
                                        {"content_hash", compiled_->content_hash},
                                        {"stale", compiled_text_ != revision_->text}}));
  }
  if (in_full) {
    state.set("lines", revision_->lines);
    state.set("kinds", kinds_of(*revision_, draft_->file()));
  }
  return state;
}

std::shared_ptr<const Revision> Session::revision() const {
  const std::lock_guard lock(mutex_);
  return revision_;
}

std::shared_ptr<const Revision> Session::open_revision() const {
  std::shared_ptr<const Revision> now = revision();
  if (!now) throw Error("no layout is open; open or generate one");
  return now;
}

std::shared_ptr<const Revision> Session::revision(int number) const {
  std::shared_ptr<const Revision> now = open_revision();
  const std::lock_guard lock(mutex_);
  check_number(number, number_);
  return now;
}

Draft& Session::draft_at(int number) {
  check_number(number, number_);
  if (!draft_) throw Error("no layout is open; open or generate one");
  return *draft_;
}

void Session::edit(int number, const Setting& document) {
  const std::lock_guard lock(mutex_);
  revision_ = std::make_shared<const Revision>(draft_at(number).revised(document));
  ++number_;
  scene_.reset();
}

std::optional<std::string> Session::save(int number, const std::string& accepted, bool apart) {
  const std::lock_guard lock(mutex_);
  Draft& draft = draft_at(number);
  // A saved layout is trusted when it is next opened.
  fence_.check(revision_->valid_layout());
  if (!apart) {
    if (!is_own(draft.file())) fence_.inside(draft.file());
    return draft.save(*revision_, accepted);
  }
  draft.save_apart(*revision_);
  revision_ = std::make_shared<const Revision>(draft.revised(revision_->document));
  scene_.reset();
  return std::nullopt;
}

Layout Session::layout() const {
  return open_revision()->valid_layout();
}

std::shared_ptr<const Scene> Session::scene(Reporter& reporter) {
  if (const std::lock_guard lock(mutex_); scene_) return scene_;
  const std::shared_ptr<const Revision> wanted = open_revision();
  auto scene = std::make_shared<Scene>(scenes_.open(wanted->valid_layout(), reporter)->scene);
  scene->layout = wanted->valid_layout();
  const std::lock_guard lock(mutex_);
  if (revision_ == wanted) scene_ = scene;
  return scene;
}

CompileResult Session::compile(const std::shared_ptr<const Revision>& revision,
                               Reporter& reporter) {
  const Layout& layout = revision->valid_layout();
  fence_.check(layout);
  const fs::path output = fence_.inside(database_for(layout));
  // The files are read anew, since any of them may have changed.
  FencedOpener opener(fence_);
  const auto scene = std::make_shared<const Scene>(open_scene(layout, reporter, opener));
  CompileResult result = underfoot::compile(*scene, output, {}, reporter);
  if (const std::lock_guard lock(mutex_); draft_ && draft_->file() == layout.file) {
    compiled_ = Compiled{output, result.content_hash, scene};
    compiled_text_ = revision->text;
    scene_.reset();
  }
  return result;
}

std::optional<Compiled> Session::compiled() const {
  const std::lock_guard lock(mutex_);
  return compiled_;
}

}  // namespace underfoot::tool
