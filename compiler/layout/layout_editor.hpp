// Changes a layout's text, and leaves alone whatever did not change: comments, order and spelling.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/settings/setting.hpp"
#include "compiler/layout/toml_statements.hpp"

namespace underfoot {

class LayoutEditor {
 public:
  /// `text` is that of a layout at `file`, as decode_text() gives it. Throws Error.
  LayoutEditor(const std::string& text, const std::filesystem::path& file);

  /// The layout's keys in one form, however they were typed. Each of source, landcover, material,
  /// river and zone is a list of tables, which have their place in it as the key `id`. Bounds are
  /// four numbers, a zone's spacing is one, and `place` has x, y, z and yaw_deg.
  const Setting& document() const { return document_; }

  /// The text for a changed document(). A table with no `id`, or one that the text never had, is
  /// new. Throws Error if `wanted` is not of that form; its values are for the reader to judge.
  std::string text_for(const Setting& wanted) const;

 private:
  class Rewrite;
  /// From the root to a key. A table in a list has its number.
  using KeyPath = std::vector<std::string>;

  TomlStatements text_;
  Setting document_;
  std::map<KeyPath, size_t> statement_at_;
  std::vector<size_t> header_depths_;  ///< For each statement, the length of its table's path.
};

}  // namespace underfoot
