#include "compiler/layout/value_editor.hpp"

#include <algorithm>
#include <cctype>
#include <climits>
#include <cmath>
#include <cstdint>
#include <utility>

#include "compiler/layout/toml_text.hpp"

namespace underfoot {
namespace {

using SettingKind = Setting::Kind;

/// The order of this table's keys matters, because the first pattern that matches wins.
constexpr std::string_view kOrderedTable = "materials";

/// JavaScript moves such keys to the front of an object, so their order in `wanted` means nothing.
bool is_all_digits(const std::string& text) {
  return text.find_first_not_of("0123456789") == std::string::npos;
}

std::vector<std::string> ordered_keys(const Setting& table) {
  std::vector<std::string> keys;
  for (const Setting& child : table.children) {
    if (!is_all_digits(child.key)) keys.push_back(child.key);
  }
  return keys;
}

std::string value_text(const Setting& value, bool has_id = false) {
  if (value.kind == SettingKind::number) return toml_text(value.value);
  if (value.kind == SettingKind::text) return toml_text(value.content);
  if (value.kind == SettingKind::other) return value.boolean() ? "true" : "false";
  const bool is_table = value.kind == SettingKind::table;
  std::string text;
  for (const Setting& child : value.children) {
    if (has_id && child.key == kItemId) continue;
    if (!text.empty()) text += ", ";
    text += (is_table ? key_text(child.key) + " = " : "") + value_text(child);
  }
  return is_table ? "{ " + text + " }" : "[" + text + "]";
}

/// `text` with no decimal point, or in single quotes, if `old` is written so and it can be too.
std::string spelled_like(const std::string& old, std::string text) {
  const bool was_whole = old.find_first_not_of("+-_0123456789") == std::string::npos;
  if (was_whole && text.ends_with(".0")) text.resize(text.size() - 2);
  if (old.starts_with('\'') && text.starts_with('"') &&
      text.find_first_of("'\\") == std::string::npos) {
    text.front() = text.back() = '\'';
  }
  return text;
}

/// For each new item, the place of the old one that it continues. A place past their end is none.
using Origins = std::vector<size_t>;
constexpr size_t kNoOrigin = SIZE_MAX;

std::string indent_of(const TomlStatement& item) {
  return item.lead.substr(item.lead.rfind('\n') + 1);
}

/// Puts `items`, which is not empty, in the order of `origins`. A new item is a copy of the last
/// without its comments. The lines of comment above a removed item go to the next that stays, and
/// are returned if none does.
std::string rearrange(std::vector<TomlStatement>& items, const Origins& origins) {
  TomlStatement blank = items.back();
  const bool has_own_line = blank.tail.ends_with('\n');
  blank.lead = indent_of(blank);
  if (items.size() == 1 && !has_own_line) blank.lead = " ";
  blank.tail = has_own_line ? "\n" : "";
  blank.inner_comments.clear();
  blank.comma_at = 0;

  std::vector<bool> stays(items.size());
  for (const size_t origin : origins) {
    if (origin < items.size()) stays[origin] = true;
  }
  std::string orphans;
  for (size_t k = 0; k < items.size(); ++k) {
    std::string& lead = items[k].lead;
    if (stays[k]) {
      lead.insert(0, std::exchange(orphans, ""));
    } else if (lead.find('#') != std::string::npos) {
      orphans += lead.substr(0, lead.rfind('\n') + 1);
    }
  }
  std::vector<TomlStatement> arranged;
  for (const size_t origin : origins) {
    arranged.push_back(origin < items.size() ? items[origin] : blank);
  }
  items = std::move(arranged);
  return orphans;
}

void edit_item(TomlStatement& item, const Setting& old, const Setting& wanted, bool has_id);

void edit_items(TomlBrackets& list, const Setting& old, const Setting& wanted, bool have_ids) {
  Origins origins;
  for (const Setting& item : wanted.children) {
    const auto says_it = [&](const Setting& other) { return is_unchanged(other, item); };
    if (have_ids) {
      const Setting* id = item.find(kItemId);
      origins.push_back(id != nullptr ? id->integer_in(0, INT_MAX) : kNoOrigin);
    } else if (old.children.size() == wanted.children.size()) {
      origins.push_back(origins.size());
    } else {
      origins.push_back(std::ranges::find_if(old.children, says_it) - old.children.begin());
    }
  }
  list.end.insert(0, rearrange(list.items, origins));
  for (size_t k = 0; k < origins.size(); ++k) {
    if (origins[k] < old.children.size()) {
      edit_item(list.items[k], old.children[origins[k]], wanted.children[k], have_ids);
    } else {
      list.items[k].value = value_text(wanted.children[k], have_ids);
    }
  }
}

const Setting* setting_at(const Setting& table, const std::vector<std::string>& key) {
  const Setting* found = &table;
  for (const std::string& part : key) found = found != nullptr ? found->find(part) : nullptr;
  return found;
}

/// Appends what `wanted` has below `key` and no member says. A default that `old` has stays out.
void add_members(std::vector<TomlStatement>& members, const std::vector<std::string>& key,
                 const Setting& old, const Setting& wanted) {
  for (const Setting& child : setting_at(wanted, key)->children) {
    TomlStatement added;
    added.key = key;
    added.key.push_back(child.key);
    const Setting* before = setting_at(old, added.key);
    if (before != nullptr && is_unchanged(*before, child)) continue;
    const auto member = std::ranges::find_if(members, [&](const TomlStatement& each) {
      return each.key.size() >= added.key.size() &&
             std::equal(added.key.begin(), added.key.end(), each.key.begin());
    });
    if (member == members.end()) {
      for (const std::string& part : key) added.head += key_text(part) + ".";
      added.head += key_text(child.key) + " = ";
      added.lead = " ";
      added.value = value_text(child);
      members.push_back(std::move(added));
    } else if (member->key != added.key) {
      add_members(members, added.key, old, wanted);
    }
  }
}

void edit_members(TomlBrackets& table, const Setting& old, const Setting& wanted) {
  std::erase_if(table.items, [&](const TomlStatement& member) {
    const Setting *before = old.find(member.key.front()), *after = wanted.find(member.key.front());
    // A mapping in dotted keys is written anew, so that it gets its new order.
    const bool is_rewritten = member.key.size() > 1 && before != nullptr && after != nullptr &&
                              is_mapping(*before) && !is_unchanged(*before, *after);
    return is_rewritten ||
           (setting_at(old, member.key) != nullptr && setting_at(wanted, member.key) == nullptr);
  });
  for (TomlStatement& member : table.items) {
    if (const Setting* before = setting_at(old, member.key))
      edit_value(member, *before, *setting_at(wanted, member.key));
  }
  add_members(table.items, {}, old, wanted);
}

/// The first `count` of x, y, z and yaw_deg, or more if it takes more to say the whole of `place`.
/// Empty if a list cannot say it.
Setting place_as_list(const Setting& place, size_t count) {
  Setting list{"", "", SettingKind::list, 0, "", {}};
  const Setting* yaw = place.find("yaw_deg");
  const bool is_turned = yaw != nullptr && yaw->value != 0;
  count = is_turned ? 4 : place.find("z") != nullptr ? std::max<size_t>(count, 3) : 2;
  for (const char* name : {"x", "y", "z", "yaw_deg"}) {
    const Setting* part = place.find(name);
    if (part != nullptr && list.children.size() < count) list.children.push_back(*part);
  }
  if (list.children.size() < count) list.children.clear();
  return list;
}

/// Returns false if `wanted` is of another form than what is between the brackets.
bool edit_brackets(TomlBrackets& brackets, const Setting& old, const Setting& wanted,
                   bool have_ids) {
  const size_t count = brackets.items.size();
  if (old.kind != wanted.kind || count == 0) return false;
  if (brackets.start.starts_with('{')) {
    if (is_mapping(old) && old.children.size() == count) {
      edit_mapping(brackets.items, old, wanted);
    } else {
      edit_members(brackets, old, wanted);
    }
  } else if (old.kind == SettingKind::table) {
    const Setting list = place_as_list(wanted, count);
    return !list.children.empty() &&
           edit_brackets(brackets, place_as_list(old, count), list, false);
  } else if (old.children.size() == count) {
    edit_items(brackets, old, wanted, have_ids);
  } else {
    return false;
  }
  return true;
}

/// `has_id` says that it is a table with an id, or a list of those.
void edit_item(TomlStatement& item, const Setting& old, const Setting& wanted, bool has_id) {
  if (is_unchanged(old, wanted)) return;
  if (item.value.starts_with('[') || item.value.starts_with('{')) {
    TomlBrackets brackets = split_brackets(item.value);
    const std::string first = brackets.items.empty() ? "" : brackets.items.front().lead;
    if (edit_brackets(brackets, old, wanted, has_id)) {
      // On one line, the first item has other spacing before it than the rest do.
      if (item.value.find('\n') == std::string::npos && !brackets.items.empty()) {
        const bool is_spaced = item.value.find(',') == item.value.find(", ");
        for (TomlStatement& each : brackets.items) {
          if (each.lead.empty() && is_spaced) each.lead = " ";
        }
        brackets.items.front().lead = first;
      }
      item.value = brackets.text();
      return;
    }
  }
  item.lead += std::exchange(item.inner_comments, "");
  item.value = spelled_like(item.value, value_text(wanted, has_id));
}

}  // namespace

bool is_unchanged(const Setting& old, const Setting& wanted) {
  // JSON has no nan or inf, so the page sends them back as text.
  if (old.kind == SettingKind::number && !std::isfinite(old.value)) {
    return wanted.content == toml_text(old.value) ||
           toml_text(wanted.value) == toml_text(old.value);
  }
  // True and false also come back as text.
  if (old.kind == SettingKind::other) return old.content == wanted.content;
  if (old.kind != wanted.kind || old.value != wanted.value || old.content != wanted.content ||
      old.children.size() != wanted.children.size()) {
    return false;
  }
  if (old.key == kOrderedTable && ordered_keys(old) != ordered_keys(wanted)) return false;
  for (size_t k = 0; k < old.children.size(); ++k) {
    const Setting& child = old.children[k];
    const Setting* other =
        old.kind == SettingKind::list ? &wanted.children[k] : wanted.find(child.key);
    if (other == nullptr || !is_unchanged(child, *other)) return false;
  }
  return true;
}

std::string key_text(const std::string& key) {
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !key.empty() && std::all_of(key.begin(), key.end(), is_bare) ? key : toml_text(key);
}

std::string assignment_text(const Setting& setting) {
  return key_text(setting.key) + " = " + value_text(setting) + "\n";
}

void edit_value(TomlStatement& statement, const Setting& old, const Setting& wanted) {
  edit_item(statement, old, wanted, false);
}

void edit_list_of_tables(TomlStatement& statement, const Setting& old, const Setting& wanted) {
  if (statement.value.starts_with('{')) {
    if (wanted.children.size() == 1 && wanted.children[0].find(kItemId) != nullptr &&
        wanted.children[0].require(kItemId).value == 0) {
      return edit_item(statement, old.children[0], wanted.children[0], true);
    }
    statement.value = "[\n  " + statement.value + ",\n]";
  }
  if (!old.children.empty()) return edit_item(statement, old, wanted, true);
  statement.lead += statement.inner_comments;
  statement.value = "[\n";
  for (const Setting& item : wanted.children)
    statement.value += "  " + value_text(item, true) + ",\n";
  statement.value += "]";
}

bool is_mapping(const Setting& setting) {
  return setting.kind == SettingKind::table &&
         (setting.key == kOrderedTable || setting.key == "legend");
}

std::string edit_mapping(std::vector<TomlStatement>& entries, const Setting& old,
                         const Setting& wanted) {
  std::vector<const Setting*> order;
  for (const Setting& entry : wanted.children) {
    if (!is_all_digits(entry.key) || old.find(entry.key) == nullptr) order.push_back(&entry);
  }
  for (size_t k = 0; k < old.children.size(); ++k) {
    const Setting* entry = wanted.find(old.children[k].key);
    if (entry == nullptr || !is_all_digits(entry->key)) continue;
    order.insert(order.begin() + static_cast<ptrdiff_t>(std::min(k, order.size())), entry);
  }

  Origins origins;
  for (const Setting* entry : order) {
    const size_t place = origins.size();
    const bool is_renamed =
        place < old.children.size() && wanted.find(old.children[place].key) == nullptr;
    const Setting* before = old.find(entry->key);
    origins.push_back(before != nullptr ? before - old.children.data()
                      : is_renamed      ? place
                                        : kNoOrigin);
  }
  const Setting& last = old.children.back();
  std::string orphans = rearrange(entries, origins);
  for (size_t k = 0; k < order.size(); ++k) {
    TomlStatement& entry = entries[k];
    const Setting& before = origins[k] != kNoOrigin ? old.children[origins[k]] : last;
    if (before.key != order[k]->key) {
      entry.head.replace(entry.name_at, entry.name_size, key_text(order[k]->key));
    }
    edit_value(entry, before, *order[k]);
  }
  return orphans;
}

}  // namespace underfoot
