// A layout while it is being edited, and the file that it came from and goes to.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/json/json.hpp"
#include "compiler/layout/layout_editor.hpp"
#include "compiler/layout/layout_file.hpp"
#include "layout-tool/server/fence.hpp"

namespace underfoot::tool {

/// The layout after some edits, which need not be a valid one.
struct Revision {
  std::string text;
  Setting document;
  Json lines;  ///< For each list of the document, the line of `text` that each table begins at.
  std::optional<Layout> layout;
  std::string error;  ///< Why there is no layout.

  /// Throws `error` if there is none.
  const Layout& valid_layout() const;
};

/// "dem.toml" for "dem.tif", and "tiles/tiles.toml" for the pattern "tiles/*.laz".
std::filesystem::path usual_layout_name(const std::filesystem::path& source);

/// The newest of "dem.toml", "dem-2.toml" and so on that has the source `input` with the keys that
/// `flags` give it. None if `input` is a layout. Throws Error if the flags do not suit it.
std::optional<std::filesystem::path> saved_layout_for(const std::filesystem::path& input,
                                                      const InputFlags& flags, const Fence& fence);

/// Every call throws Error on failure.
class Draft {
 public:
  /// `input` is a layout, or a source for which a layout is made that has no file yet.
  Draft(const std::filesystem::path& input, const InputFlags& flags);

  const std::filesystem::path& file() const { return file_; }
  /// As it was opened.
  const std::shared_ptr<const Revision>& first() const { return first_; }
  /// `document` is that of any revision, changed.
  Revision revised(const Setting& document) const;

  bool has_file() const { return disk_.has_value(); }
  bool is_saved(const Revision& revision) const { return revision.text == saved_text_; }
  /// If the file is not as it was last read or written: a name for what it is now.
  std::optional<std::string> change_on_disk() const;
  /// Replaces the file, unless it has a change other than `accepted`. Returns that change.
  std::optional<std::string> save(const Revision& revision, const std::string& accepted);
  /// Saves to a new file beside it, which is its file from then on.
  void save_apart(const Revision& revision);

 private:
  Revision read(std::string text, Setting document) const;

  std::filesystem::path file_;
  std::optional<std::string> disk_;
  std::string saved_text_;
  std::optional<LayoutEditor> editor_;
  std::shared_ptr<const Revision> first_;
};

}  // namespace underfoot::tool
