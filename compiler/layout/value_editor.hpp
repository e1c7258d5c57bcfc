// Changes one value of a layout, and keeps the comments and spellings of the parts that stay.
#pragma once

#include <string>
#include <vector>

#include "base/settings/setting.hpp"
#include "compiler/layout/toml_statements.hpp"

namespace underfoot {

/// The key that ties a table of a list to its place in the text. It is never written.
inline constexpr const char* kItemId = "id";

/// Whether `wanted`, which has been through JSON, still says what `old` does.
bool is_unchanged(const Setting& old, const Setting& wanted);

/// A line for a key that the text never had.
std::string assignment_text(const Setting& setting);
std::string key_text(const std::string& key);

/// Gives `statement`, which says `old`, the value `wanted`.
void edit_value(TomlStatement& statement, const Setting& old, const Setting& wanted);
/// The same for a list of tables that have ids. `statement` may hold one table in place of a list.
void edit_list_of_tables(TomlStatement& statement, const Setting& old, const Setting& wanted);

/// Whether this is a table whose keys the user chooses, as `materials` and `legend` are.
bool is_mapping(const Setting& setting);
/// Turns `entries`, which has one statement for each key of the mapping `old`, into those of
/// `wanted`. An entry takes its comments along when it is moved or renamed. Returns the lines of
/// comment that have no entry left below them.
std::string edit_mapping(std::vector<TomlStatement>& entries, const Setting& old,
                         const Setting& wanted);

}  // namespace underfoot
