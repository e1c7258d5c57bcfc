#include "layout-tool/server/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "compiler/layout/recorded_layout.hpp"
#include "format/database.hpp"
#include "layout-tool/server/stamps.hpp"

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
  first_target_ = fs::weakly_canonical(path, missing);
  fence_.trust(Draft(path, flags).first()->valid_layout());
  start_with(path, flags);
}

fs::path Session::inside(const std::string& name) const {
  return fs::weakly_canonical(fence_.inside(folder() / name));
}

std::string Session::name_of(const fs::path& path) const {
  return path.lexically_relative(folder());
}

void Session::open(const fs::path& input) {
  const fs::path path = (folder() / input).lexically_normal();
  start_with(is_own(path) ? path : fence_.inside(path), {});
}

bool Session::is_own(const fs::path& path) const {
  std::error_code failed;
  return (fs::weakly_canonical(path, failed) == first_target_ && !failed) || fence_.holds(path);
}

void Session::start_with(const fs::path& input, const InputFlags& flags) {
  const std::optional<fs::path> saved = saved_layout_for(input, flags, fence_);
  Draft draft = saved ? Draft(*saved, {}) : Draft(input, flags);
  const std::lock_guard lock(mutex_);
  notice_.clear();
  if (saved) {
    notice_ =
        fmt::format("This is {}, which was saved earlier for {}.", name_of(*saved), name_of(input));
  } else if (!draft.has_file() && draft.file() != usual_layout_name(input)) {
    notice_ = fmt::format("{} is another layout, or has other keys, so this is a new one: {}.",
                          name_of(usual_layout_name(input)), name_of(draft.file()));
  }
  revision_ = draft.first();
  draft_ = std::move(draft);
  ++number_;
  scene_.reset();
  scenes_.forget();
  database_ = database_for(revision_->valid_layout());
  made_ = {};
}

std::optional<Compiled> Session::find_database() const {
  if (!draft_ || !fence_.holds(database_)) return std::nullopt;
  if (std::string stamp = stamp_of(database_); stamp != database_stamp_) {
    database_stamp_ = std::move(stamp);
    database_hash_.clear();
    database_fault_.clear();
    try {
      database_hash_ = Database(database_).content_hash();
    } catch (const Error& error) {
      std::error_code missing;
      if (fs::exists(database_, missing)) database_fault_ = error.what();
    }
  }
  if (database_hash_.empty()) return std::nullopt;
  return Compiled{database_, database_hash_,
                  database_hash_ == made_.content_hash ? made_.scene : nullptr};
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
  state.set("change_on_disk",
            is_own(draft_->file()) ? draft_->change_on_disk().value_or("") : "a link");
  state.set("error", revision_->error);
  state.set("notice", notice_);
  const std::string inputs = revision_->layout ? stamp_of(*revision_->layout, fence_) : "";
  state.set("inputs", inputs);
  state.set("database_fault", Json());
  if (const std::optional<Compiled> compiled = find_database()) {
    const bool is_current =
        compiled->scene && made_.text == revision_->text && made_.inputs == inputs;
    state.set("compiled", Json::object({{"file", name_of(compiled->path)},
                                        {"content_hash", compiled->content_hash},
                                        {"stale", !is_current}}));
  } else if (fence_.holds(database_) && !database_fault_.empty()) {
    state.set("database_fault", database_fault_);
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
  notice_.clear();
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
  database_ = database_for(revision_->valid_layout());
  return std::nullopt;
}

Layout Session::layout() const {
  return open_revision()->valid_layout();
}

Layout Session::layout_of(const Setting& document) const {
  open_revision();
  const std::lock_guard lock(mutex_);
  return draft_.value().revised(document).valid_layout();
}

std::shared_ptr<const Scene> Session::scene(Reporter& reporter) {
  const std::shared_ptr<const Revision> wanted = open_revision();
  const std::string inputs = stamp_of(wanted->valid_layout(), fence_);
  if (const std::lock_guard lock(mutex_); scene_ && scene_inputs_ == inputs) return scene_;
  auto scene = std::make_shared<Scene>(scenes_.open(wanted->valid_layout(), reporter)->scene);
  scene->layout = wanted->valid_layout();
  const std::lock_guard lock(mutex_);
  if (revision_ == wanted) scene_ = scene, scene_inputs_ = inputs;
  return scene;
}

CompileResult Session::compile(const std::shared_ptr<const Revision>& revision,
                               Reporter& reporter) {
  const Layout& layout = revision->valid_layout();
  fence_.check(layout);
  const fs::path output = fence_.inside(database_for(layout));
  const std::string inputs = stamp_of(layout, fence_);
  // The files are read anew, since any of them may have changed.
  FencedOpener opener(fence_);
  const auto scene = std::make_shared<const Scene>(open_scene(layout, reporter, opener));
  CompileResult result = underfoot::compile(*scene, output, {}, reporter);
  if (const std::lock_guard lock(mutex_); draft_ && draft_->file() == layout.file) {
    database_ = output;
    database_stamp_.clear();
    made_ = {result.content_hash, revision->text, inputs, scene};
  }
  return result;
}

std::optional<Compiled> Session::compiled() const {
  const std::lock_guard lock(mutex_);
  return find_database();
}

Verification Session::verify(Reporter& reporter) {
  const auto basis = [this] {
    const std::shared_ptr<const Revision> now = open_revision();
    const std::optional<Compiled> database = compiled();
    return now->text + stamp_of(now->valid_layout(), fence_) +
           (database ? database->content_hash : "");
  };
  const std::string before = basis();
  const std::optional<Compiled> checked = compiled();
  if (!checked) throw Error("there is no database to verify; compile first");
  Layout wanted = layout();
  if (const std::lock_guard lock(mutex_);
      is_own(wanted.file) && draft_.value().change_on_disk().has_value()) {
    wanted = read_layout(wanted.file);
    reporter.warn(name_of(wanted.file) +
                  " has changed on disk, so this is against that file and not the page's layout.");
  }
  fence_.check(wanted);
  const Database database(checked->path);
  if (const std::optional<Provenance> record = database.provenance())
    wanted = with_recorded_keys(std::move(wanted), {}, record->layout);
  if (!wanted.crs && !database.terrain().crs.empty()) wanted.crs = database.terrain().crs;

  FencedOpener opener(fence_);
  const Scene scene = open_scene(wanted, reporter, opener);
  VerifyOptions options;
  options.against.emplace(scene);
  Verification result = underfoot::verify(checked->path, options, reporter);
  if (basis() != before) {
    throw Error("the layout, a source or the database changed meanwhile; verify again");
  }
  return result;
}

}  // namespace underfoot::tool
