#include "compiler/layout/layout_editor.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "compiler/layout/layout_keys.hpp"
#include "compiler/layout/value_editor.hpp"

namespace underfoot {
namespace {

using Kind = Setting::Kind;

constexpr std::array kLists{"source", "landcover", "material", "river", "zone"};

bool is_list_name(const std::string& key) {
  return std::count(kLists.begin(), kLists.end(), key) > 0;
}

Setting made(const std::string& key, Kind kind, std::vector<Setting> children = {}) {
  return {"", key, kind, 0, "", std::move(children)};
}

Setting number(const std::string& key, double value) {
  return {"", key, Kind::number, value, "", {}};
}

Setting& member(Setting& table, const std::string& key) {
  const auto found = std::find_if(table.children.begin(), table.children.end(),
                                  [&](const Setting& child) { return child.key == key; });
  return found != table.children.end() ? *found
                                       : table.children.emplace_back(made(key, Kind::list));
}

Setting plain_document(Setting root, const Layout& layout) {
  for (const char* name : kLists) {
    Setting& list = member(root, name);
    if (list.kind == Kind::table) list = made(name, Kind::list, {list});
    for (size_t k = 0; k < list.children.size(); ++k) {
      member(list.children[k], kItemId) = number(kItemId, static_cast<double>(k));
    }
  }
  for (size_t k = 0; k < layout.zones.size(); ++k) {
    Setting& zone = member(root, "zone").children[k];
    const auto [xmin, ymin, xmax, ymax] = layout.zones[k].bounds;
    member(zone, "spacing") = number("spacing", layout.zones[k].spacing);
    member(zone, "bounds") =
        made("bounds", Kind::list,
             {number("", xmin), number("", ymin), number("", xmax), number("", ymax)});
  }
  for (size_t k = 0; k < layout.sources.size(); ++k) {
    if (const auto& at = layout.sources[k].place) {
      std::vector<Setting> parts{number("x", at->x), number("y", at->y)};
      if (at->has_z) parts.push_back(number("z", at->z));
      parts.push_back(number("yaw_deg", at->yaw_deg));
      member(member(root, "source").children[k], "place") =
          made("place", Kind::table, std::move(parts));
    }
  }
  return root;
}

std::string item_text(const std::string& list, const Setting& item) {
  std::string text = "[[" + list + "]]\n";
  for (const Setting& child : item.children) {
    if (child.key != kItemId) text += assignment_text(child);
  }
  return text;
}

/// Where the comments begin that stand directly above a statement.
size_t start_of_own_comments(const std::string& lead) {
  size_t start = 0;
  for (size_t at = 0; at < lead.size();) {
    const size_t end = lead.find('\n', at) + 1;
    if (lead.find_first_not_of(" \t", at) + 1 == end) start = end;
    at = end;
  }
  return start;
}

template <class Path>
Path extended(Path path, std::string part) {
  path.push_back(std::move(part));
  return path;
}

}  // namespace

class LayoutEditor::Rewrite {
 public:
  explicit Rewrite(const LayoutEditor& base)
      : base_(base), statements_(base.text_.statements), added_(statements_.size()) {}

  std::string text_for(const Setting& wanted) {
    if (wanted.kind != Kind::table) wanted.fail("is not a table");
    update_keys({}, base_.document_, wanted);
    for (const char* name : kLists) {
      const Setting* list = wanted.find(name);
      update_list(base_.document_.require(name), list != nullptr ? *list : kNoItems);
    }
    if (!top_.empty() && !statements_.empty()) {
      std::string& lead = statements_.front().lead;
      const size_t place = start_of_own_comments(base_.text_.statements.front().lead);
      lead.insert(place, std::exchange(top_, "") + "\n");
    }
    std::string text = top_;
    for (size_t k = 0; k < statements_.size(); ++k) {
      text += statements_[k].text() + added_[k];
    }
    text += base_.text_.end;
    return text + (text.empty() && !new_lists_.empty() ? new_lists_.substr(1) : new_lists_);
  }

 private:
  static inline const Setting kNoItems = made("", Kind::list);

  /// The statements at and below `path`, in the order of the text.
  std::vector<size_t> under(const KeyPath& path) const {
    std::vector<size_t> found;
    for (auto at = base_.statement_at_.lower_bound(path);
         at != base_.statement_at_.end() && at->first.size() >= path.size() &&
         std::equal(path.begin(), path.end(), at->first.begin());
         ++at) {
      found.push_back(at->second);
    }
    std::sort(found.begin(), found.end());
    return found;
  }

  /// The statement that gives the whole of `path` its value, if one does.
  TomlStatement* assignment(const KeyPath& path) {
    const auto at = base_.statement_at_.find(path);
    if (at == base_.statement_at_.end()) return nullptr;
    TomlStatement& statement = statements_[at->second];
    return statement.kind == TomlStatement::Kind::value ? &statement : nullptr;
  }

  /// Comments on lines of their own stay, since they may describe more than what is removed.
  void remove(const KeyPath& path) {
    for (const size_t k : under(path)) {
      std::string lead = std::move(statements_[k].lead);
      statements_[k] = {};
      if (k == 0 || lead.find('#') != std::string::npos) statements_[k].lead = std::move(lead);
    }
  }

  void add_key(const KeyPath& table, const Setting& setting) {
    const std::string line = assignment_text(setting);
    const std::vector<size_t> own = under(table);
    // The last statement that is not under a header of a deeper table.
    const auto last = std::find_if(own.rbegin(), own.rend(), [&](size_t k) {
      return base_.header_depths_[k] <= table.size();
    });
    if (last == own.rend()) {
      top_ += line;
      return;
    }
    for (size_t part = base_.header_depths_[*last]; part < table.size(); ++part) {
      added_[*last] += key_text(table[part]) + ".";
    }
    added_[*last] += line;
  }

  /// Returns false unless each entry of the mapping is a statement of its own.
  bool update_mapping(const KeyPath& path, const Setting& old, const Setting& wanted) {
    std::vector<size_t> places = under(path);
    std::erase_if(places, [&](size_t k) { return statements_[k].value.empty(); });
    if (places.empty() || places.size() != old.children.size()) return false;
    std::vector<TomlStatement> entries;
    entries.reserve(places.size());
    for (const size_t k : places) entries.push_back(std::exchange(statements_[k], {}));
    const std::string orphans = edit_mapping(entries, old, wanted);
    for (size_t k = 0; k < entries.size(); ++k) {
      statements_[places[std::min(k, places.size() - 1)]].lead += entries[k].text();
    }
    statements_[places.back()].lead += orphans;
    return true;
  }

  void update_keys(const KeyPath& table, const Setting& old, const Setting& wanted) {
    const auto is_apart = [&](const std::string& key) {
      return table.empty() ? is_list_name(key) : table.size() <= 2 && key == kItemId;
    };
    for (const Setting& child : old.children) {
      if (!is_apart(child.key) && wanted.find(child.key) == nullptr) {
        remove(extended(table, child.key));
      }
    }
    for (const Setting& child : wanted.children) {
      const Setting* before = old.find(child.key);
      if (is_apart(child.key) || (before != nullptr && is_unchanged(*before, child))) continue;
      const KeyPath path = extended(table, child.key);
      if (TomlStatement* statement = assignment(path)) {
        edit_value(*statement, before != nullptr ? *before : kNoItems, child);
      } else if (before != nullptr && child.kind == Kind::table && !under(path).empty()) {
        if (!is_mapping(child) || !update_mapping(path, *before, child))
          update_keys(path, *before, child);
      } else {
        remove(path);
        add_key(table, child);
      }
    }
  }

  void update_list(const Setting& old, const Setting& wanted) {
    if (wanted.kind != Kind::list) wanted.fail("is not a list");
    if (is_unchanged(old, wanted)) return;
    for (const Setting& item : wanted.children) {
      if (item.kind != Kind::table) item.fail("is not a table");
    }
    if (TomlStatement* statement = assignment({old.key})) {
      edit_list_of_tables(*statement, old, wanted);
    } else if (base_.statement_at_.contains({old.key, "0"})) {
      update_tables(old, wanted);
    } else if (old.children.size() == 1 && wanted.children.size() == 1) {
      // The one table is written in dotted keys.
      update_keys({old.key}, old.children[0], wanted.children[0]);
    } else {
      remove({old.key});
      for (const Setting& item : wanted.children) new_lists_ += "\n" + item_text(old.key, item);
    }
  }

  void update_tables(const Setting& old, const Setting& wanted) {
    const auto path_of = [&](size_t id) { return KeyPath{old.key, std::to_string(id)}; };
    const size_t first = base_.statement_at_.at(path_of(0));
    if (statements_[first].kind == TomlStatement::Kind::table && wanted.children.size() > 1) {
      statements_[first].head = "[[" + old.key + "]]";
    }
    size_t next = 0;  // Every earlier table has been kept or removed.
    std::string before_first;
    for (const Setting& item : wanted.children) {
      const Setting* key = item.find(kItemId);
      const size_t id = key != nullptr ? key->integer_in(0, INT_MAX) : SIZE_MAX;
      if (id >= next && id < old.children.size()) {
        for (; next < id; ++next) remove(path_of(next));
        if (!is_unchanged(old.children[id], item)) update_keys(path_of(id), old.children[id], item);
        next = id + 1;
      } else if (next == 0) {
        before_first += item_text(old.key, item) + "\n";
      } else {
        added_[under(path_of(next - 1)).back()] += "\n" + item_text(old.key, item);
      }
    }
    for (; next < old.children.size(); ++next) remove(path_of(next));
    std::string& lead = statements_[first].lead;
    if (statements_[first].head.empty() && !before_first.empty()) {
      before_first.pop_back();
      lead += "\n" + before_first;
    } else {
      lead.insert(start_of_own_comments(lead), before_first);
    }
  }

  const LayoutEditor& base_;
  std::vector<TomlStatement> statements_;
  std::vector<std::string> added_;  ///< After each statement.
  std::string top_, new_lists_;
};

LayoutEditor::LayoutEditor(const std::string& text, const std::filesystem::path& file) {
  Setting root = parse_toml(text, file);
  const Layout layout = layout_from(root, file, file.parent_path());
  document_ = plain_document(std::move(root), layout);
  text_ = split_toml(text.empty() || text.ends_with('\n') ? text : text + '\n');

  std::map<std::string, size_t> counts;
  KeyPath table;
  for (const TomlStatement& statement : text_.statements) {
    KeyPath path = table;
    if (statement.kind == TomlStatement::Kind::value) {
      path.insert(path.end(), statement.key.begin(), statement.key.end());
    } else {
      table = statement.key;
      if (is_list_name(table.front())) {
        size_t& count = counts[table.front()];
        if (table.size() == 1) ++count;
        table.insert(table.begin() + 1, std::to_string(std::max<size_t>(count, 1) - 1));
      }
      path = table;
    }
    statement_at_.emplace(std::move(path), header_depths_.size());
    header_depths_.push_back(table.size());
  }
}

std::string LayoutEditor::text_for(const Setting& wanted) const {
  return Rewrite(*this).text_for(wanted);
}

}  // namespace underfoot
