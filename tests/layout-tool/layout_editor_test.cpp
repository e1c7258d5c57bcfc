#include "compiler/layout/layout_editor.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "compiler/layout/layout_file.hpp"
#include "compiler/layout/layout_keys.hpp"
#include "layout-tool/server/routes.hpp"

namespace underfoot::layout_editor_test {
namespace {

Setting from_json(const std::string& value) {
  return tool::Request::from_json(R"({"value": )" + value + "}")["value"];
}

Setting& at(Setting& table, const std::string& key) {
  for (Setting& child : table.children) {
    if (child.key == key) return child;
  }
  return table.children.emplace_back(text_setting("", key, ""));
}

void set(Setting& table, const std::string& key, const std::string& json) {
  (at(table, key) = from_json(json)).key = key;
}

void erase(Setting& table, const std::string& key) {
  std::erase_if(table.children, [&](const Setting& child) { return child.key == key; });
}

template <class Change>
std::string edited(const std::string& text, const Change& change) {
  const LayoutEditor editor(text, "site.toml");
  Setting document = editor.document();
  change(document);
  return editor.text_for(document);
}

const std::string kFord = R"({"name": "ford", "bounds": [0, 0, 8, 4], "spacing": 0.5})";
const std::string kFordText =
    "[[zone]]\nname = \"ford\"\nbounds = [0.0, 0.0, 8.0, 4.0]\nspacing = 0.5\n";

/// Each says much the same in another way.
const std::vector<std::string> kSpellings{
    R"toml(# The site. “Surveyed” in 2019.
spacing = 2   # metres

[[source]]  # first
path = 'maps\new\dem.tif'
nodata = nan
place = { x = 1, y = 2 } # by eye

# The bridge.
[[zone]]
  name = 'a # b ]'
  bounds = [
    1_0, 10,  # south-west ]
    20, 20,
  ]
  "spacing"="0.25"

[hazards]
spacing = 4
# between
[[ zone ]]
name = """two
[[zone]] # lines"""""
bounds = "1, 2, 3, 4"
spacing = 1
# The end.
)toml",
    R"toml([[source]]
path = "dem.tif"
place.x = 1 # east
place . "y" = 2
[zone] # the only one
bounds = [1, 2, 3, 4]
spacing = 1
)toml",
    R"toml(zone = [
  # inline
  { bounds = [1, 2, 3, 4], spacing = 1 },
]
hazards.spacing = 4
[source]
path = "dem.tif"
[source.place]
x = 1 # east
)toml",
    R"toml(source = { path = "dem.tif", place = [1, 2] }
zone.bounds = [1, 2, 3, 4]
# dotted
zone.spacing = 1
)toml",
    R"toml(source = [{ path = "dem.tif", place.x = 1, place.y = 2 }]
zone = [ # inline
  { bounds = [1,2,3,4], spacing = 1, name = "a, b]" }  # the comma comes late
  ,{ bounds = [ # }
    1, 2, 3, 4], spacing = 1 }, { bounds = [1, 2, 3, 4], spacing = 1 }
  # between
]
)toml",
    "[[source]]\npath = 'dem.tif'\n[[river]]\npath = 'r.shp'\n[source.place]\nx = 1\n"};

TEST(LayoutEditor, changes_no_byte_of_what_was_not_edited) {
  for (const std::string& text : kSpellings) EXPECT_EQ(edited(text, [](Setting&) {}), text);
}

TEST(LayoutEditor, replaces_a_value_and_keeps_the_comments_around_it) {
  const auto change = [](Setting& document) {
    Setting& zone = at(document, "zone").children[0];
    set(zone, "spacing", "0.125");
    set(zone, "bounds", "[0, 0, 5, 5.5]");
    set(zone, "name", R"("a \"b\"\n")");
  };
  EXPECT_EQ(edited("# mine\n[[zone]] # here\nspacing  =  1   # coarse\n"
                   "bounds = [1, 2, # low\n  3, 4] # high\n\n# last\n",
                   change),
            "# mine\n[[zone]] # here\nspacing  =  0.125   # coarse\n"
            "bounds = [0, 0, # low\n  5, 5.5] # high\nname = \"a \\\"b\\\"\\u000A\"\n\n# last\n");
}

TEST(LayoutEditor, puts_new_tables_and_keys_clear_of_the_comments_of_others) {
  const std::string old = "# About the bridge.\n[[zone]]\nbounds = [1, 2, 3, 4]\nspacing = 1\n";
  const auto change = [](Setting& document) {
    std::vector<Setting>& zones = at(document, "zone").children;
    zones = {from_json(kFord), zones[0], from_json(kFord)};
    set(document, "tolerance", "0.05");
  };
  EXPECT_EQ(edited("# Title\n\n" + old + "\n[hazards]\n", change),
            "# Title\n\ntolerance = 0.05\n\n" + kFordText + "\n" + old + "\n" + kFordText +
                "\n[hazards]\n");
}

TEST(LayoutEditor, saves_a_new_order_of_material_patterns) {
  const auto change = [](Setting& document) {
    set(at(document, "source").children[0], "materials", R"({"*": "grass", "R*": "ice"})");
  };
  for (const std::string table : {"materials = { 'R*' = 'ice', '*' = 'grass' }\n",
                                  "[source.materials]\n'R*' = 'ice'\n'*' = 'grass'\n"}) {
    const std::string text = edited("[[source]]\npath = 'a.obj'\n" + table, change);
    EXPECT_LT(text.find("grass"), text.find("ice")) << text;
  }
}

TEST(LayoutEditor, an_entry_of_a_mapping_keeps_its_comments_when_it_is_changed_moved_or_renamed) {
  const std::string top = "[[source]]\npath = 'a.obj'\n[source.materials] # mine\n";
  const std::string road = "# Roads.\n'R*' = 'ice' # wet\n", seven = "7 = \"mud\" # seven\n";
  const std::string rest = "  \"*\"  = \"grass\" # rest\n";
  const auto with = [&](const std::string& json) {
    return edited(top + road + seven + rest, [&](Setting& document) {
      set(at(document, "source").children[0], "materials", json);
    });
  };
  EXPECT_EQ(with(R"({"7": "mud", "R*": "snow", "*": "grass"})"),
            top + "# Roads.\n'R*' = 'snow' # wet\n" + seven + rest);
  EXPECT_EQ(with(R"({"7": "mud", "*": "grass", "R*": "ice"})"), top + rest + seven + road);
  EXPECT_EQ(with(R"({"7": "mud", "Rd": "ice", "*": "grass"})"),
            top + "# Roads.\nRd = 'ice' # wet\n" + seven + rest);
  EXPECT_EQ(with(R"({"7": "mud", "R*": "ice", "K": "rock", "*": "grass"})"),
            top + road + seven + "  K  = \"rock\"\n" + rest);
  EXPECT_EQ(with(R"({"*": "grass"})"), top + "# Roads.\n" + rest);
}

TEST(LayoutEditor, changes_only_the_edited_part_of_a_value_in_brackets) {
  const auto source = [](const std::string& line, const std::string& key, const std::string& json) {
    const std::string top = "[[source]]\npath = 'a.obj'\n";
    const auto change = [&](Setting& document) {
      set(at(document, "source").children[0], key, json);
    };
    return edited(top + key + " = " + line, change).substr(top.size() + key.size() + 3);
  };
  const std::string moved = R"({"x": 1000, "y": 3, "yaw_deg": 0})";
  EXPECT_EQ(source("{y=2,x=1e3}\n", "place", moved), "{y=3,x=1e3}\n");
  EXPECT_EQ(source("[1_000, 2]\n", "place", moved), "[1_000, 3]\n");
  EXPECT_EQ(source("[1_000, 2]\n", "place", R"({"x": 1000, "y": 2, "z": 0.5, "yaw_deg": 0})"),
            "[1_000, 2, 0.5]\n");
  EXPECT_EQ(source("{ x = 1e3, y = 2 }\n", "place", R"({"x": 1000, "y": 2, "yaw_deg": 9})"),
            "{ x = 1e3, y = 2, yaw_deg = 9.0 }\n");
  EXPECT_EQ(source("['a', 'b']\n", "exclude", R"(["b"])"), "['b']\n");
  EXPECT_EQ(source("['a']\n", "exclude", R"(["b", "a"])"), "[\"b\", 'a']\n");
  EXPECT_EQ(source("[\n  'a', # one\n  'b' # two\n]\n", "exclude", R"(["a", "b", "c"])"),
            "[\n  'a', # one\n  'b', # two\n  \"c\"\n]\n");
  EXPECT_EQ(source("{ 'a' = 'ice', b='mud' }\n", "materials", R"({"a": "ice", "b": "sand"})"),
            "{ 'a' = 'ice', b='sand' }\n");
}

TEST(LayoutEditor, writes_a_layout_from_no_text) {
  EXPECT_EQ(edited("", [](Setting& document) { set(document, "zone", "[" + kFord + "]"); }),
            kFordText);
}

void change_at_random(Setting& document, std::mt19937& random) {
  std::vector<Setting>& zones = at(document, "zone").children;
  Setting& source = at(document, "source").children[0];
  const size_t some = random() % std::max<size_t>(zones.size(), 1);
  const std::string number = std::to_string(random() % 9 + 5);
  switch (random() % 10) {
    case 0:
      zones.insert(zones.begin() + random() % (zones.size() + 1), from_json(kFord));
      return;
    case 1:
      return set(source, "place", R"({"x": 1, "y": 2, "z": 0, "yaw_deg": )" + number + "}");
    case 2:
      return random() % 2 == 0 ? erase(source, "place") : set(source, "z_offset", number);
    case 3:
      return random() % 2 == 0 ? erase(document, "spacing") : set(document, "tolerance", number);
    case 4:
      return set(document, "hazards", R"({"spacing": )" + number + "}");
    case 5:
      return set(document, "landcover", R"([{"path": "c.tif", "legend": {"1 a": "ice"}}])");
    default:
      if (zones.empty()) return;
  }
  switch (random() % 4) {
    case 0:
      zones.erase(zones.begin() + static_cast<ptrdiff_t>(some));
      return;
    case 1:
      return std::swap(zones[some], zones.back());
    case 2:
      return set(zones[some], "bounds", "[0, 0, 1, " + number + "]");
    default:
      return random() % 2 == 0 ? erase(zones[some], "name") : set(zones[some], "name", R"("é\\")");
  }
}

/// What the reader makes of the document itself, with no text in between.
Layout meaning_of(Setting document) {
  for (Setting& list : document.children) {
    if (list.kind != Setting::Kind::list) continue;
    for (Setting& item : list.children) {
      erase(item, "id");
      item.key = list.key;
    }
  }
  return layout_from(document, "site.toml", "");
}

TEST(LayoutEditor, any_edits_read_back_as_they_were_made_and_keep_the_lines_of_comment) {
  std::mt19937 random(7);
  for (const std::string& text : kSpellings) {
    const LayoutEditor editor(text, "site.toml");
    for (int trial = 0; trial < 150; ++trial) {
      Setting document = editor.document();
      for (int step = 0; step <= trial % 6; ++step) change_at_random(document, random);
      const std::string written = editor.text_for(document);
      SCOPED_TRACE(written);
      ASSERT_EQ(layout_text(parse_layout(written, "site.toml"), "."),
                layout_text(meaning_of(document), "."));
      for (const char* comment :
           {"# The site.", "# The bridge.", "# between", "# The end.", "# inline", "# dotted"}) {
        ASSERT_EQ(written.find(comment) == std::string::npos,
                  text.find(comment) == std::string::npos)
            << comment;
      }
    }
  }
}

}  // namespace
}  // namespace underfoot::layout_editor_test
