// Wavefront OBJ. An .mtl file gives only the names of textures, so it may be missing.
#define TINYOBJLOADER_USE_DOUBLE
#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <algorithm>
#include <charconv>
#include <istream>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/mesh/model.hpp"
#include "compiler/readers/read_guard.hpp"

namespace underfoot::mesh {
namespace {

constexpr size_t kMaxObjBytes = size_t{8} << 30;

/// Blanks a backslash and the line ending after it, which continue a line.
void join_lines(std::string& text) {
  bool joins = false;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_line(rest);
    if (!line.ends_with('\\') || rest.empty()) {
      joins = false;
      continue;
    }
    // A comment or a name may well end in a folder's backslash.
    const std::string_view keyword = take_word(line);
    joins = joins || keyword == "f" || keyword == "v" || keyword == "g";
    if (joins) std::fill_n(text.begin() + (rest.data() - text.data() - 2), 2, ' ');
  }
}

bool is_coordinate(std::string_view word) {
  const std::optional<double> value = parse_number(word);
  return value && std::isfinite(*value);
}

bool is_index(std::string_view word) {
  const std::string_view number = word.substr(0, word.find('/'));
  int index = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), index);
  return error == std::errc() && end == number.end() && index != 0;
}

/// The library reads what is no number as 0, and "1,5" as 1, so numbers are checked beforehand.
/// Comments after them are blanked. Returns how many vertices and faces there are.
size_t check_numbers(std::string& text, const std::string& file, Reporter& reporter) {
  std::string_view rest = text;
  size_t items = 0;
  for (size_t number = 1; !rest.empty(); ++number) {
    std::string_view line = take_line(rest);
    const std::string_view keyword = take_word(line);
    if (keyword != "v" && keyword != "f") continue;
    if (++items % kItemsPerReport == 0) {
      reporter.progress("checking", text.size() - rest.size(), text.size());
    }
    if (const size_t comment = line.find('#'); comment != std::string_view::npos) {
      std::fill_n(text.begin() + (line.data() - text.data() + comment), line.size() - comment, ' ');
    }
    for (int count = 0; count < 3 || keyword == "f"; ++count) {
      const std::string_view word = take_word(line);
      if (word.empty() && count >= (keyword == "f" ? 1 : 3)) break;
      if (keyword == "f" ? is_index(word) : is_coordinate(word)) continue;
      throw Error(
          Fault::format,
          fmt::format("{}:{}: expected {} but found {}; export the mesh again", file, number,
                      keyword == "f" ? "a vertex number" : "a coordinate such as 1.5",
                      word.empty() ? "the end of the line" : excerpt(word)));
    }
  }
  return items;
}

class TextBuffer : public std::streambuf {
 public:
  explicit TextBuffer(std::string& text) {
    setg(text.data(), text.data(), text.data() + text.size());
  }
};

/// The files that `mtllib` lines may mean. A line is a list of names, or one name with blanks.
std::set<std::string> material_libraries(std::string_view text) {
  std::set<std::string> names;
  for (size_t at = 0; (at = text.find("mtllib", at)) != std::string_view::npos;) {
    std::string_view rest = text.substr(at), line = take_line(rest);
    at = text.size() - rest.size();
    take_word(line);
    names.emplace(trimmed(line));
    while (!line.empty()) names.emplace(take_word(line));
  }
  return names;
}

void add_textures(const std::filesystem::path& library, std::map<std::string, std::string>& out) {
  constexpr size_t kMaxMtlBytes = size_t{256} << 20;
  if (std::error_code ignored; !is_regular_file(library, ignored)) return;
  std::string text = read_text_file(ReadGuard::checked(library), kMaxMtlBytes), warnings, errors;
  TextBuffer buffer(text);
  std::istream stream(&buffer);
  std::map<std::string, int> places;
  std::vector<tinyobj::material_t> materials;
  tinyobj::LoadMtl(&places, &materials, &stream, &warnings, &errors);
  for (const tinyobj::material_t& material : materials)
    out.emplace(trimmed(material.name), material.diffuse_texname);
}

struct Reading {
  Reading(Reporter& to, size_t all_items) : reporter(to), items(all_items) {}

  Reporter& reporter;
  size_t items;
  Model model;
  std::string object, material;
  std::vector<std::string> groups;
  bool renamed = true;

  static Reading& renaming(void* self) {
    static_cast<Reading*>(self)->renamed = true;
    return *static_cast<Reading*>(self);
  }

  void report() {
    const size_t done = model.vertices.size() + model.polygons.size();
    if (done % kItemsPerReport == 0) reporter.progress("reading", done, items);
  }

  void add_vertex(const Vec3& vertex) {
    model.vertices.push_back(vertex);
    report();
  }

  void add_face(const tinyobj::index_t* indices, int count) {
    if (std::exchange(renamed, false)) {
      std::vector<std::string>& names = model.parts.emplace_back(Part{groups, material}).names;
      if (!object.empty()) names.insert(names.begin(), object);
    }
    const auto known = static_cast<int64_t>(model.vertices.size());
    for (int i = 0; i < count; ++i) {
      const int64_t index = indices[i].vertex_index;
      model.corners.push_back(static_cast<uint32_t>(index < 0 ? known + index : index - 1));
    }
    model.close_polygon();
    report();
  }
};

tinyobj::callback_t callbacks() {
  tinyobj::callback_t on;
  on.vertex_cb = [](void* self, double x, double y, double z, double) {
    static_cast<Reading*>(self)->add_vertex({x, y, z});
  };
  on.index_cb = [](void* self, tinyobj::index_t* indices, int count) {
    static_cast<Reading*>(self)->add_face(indices, count);
  };
  on.usemtl_cb = [](void* self, const char* name, int) {
    Reading::renaming(self).material = trimmed(name);
  };
  on.object_cb = [](void* self, const char* name) {
    Reading& reading = Reading::renaming(self);
    reading.object = trimmed(name);
    reading.groups.clear();
  };
  on.group_cb = [](void* self, const char** names, int count) {
    std::vector<std::string>& groups = Reading::renaming(self).groups;
    groups.assign(names, names + count);
    // Several words are several groups, though many exporters mean one name.
    if (count > 1) groups.push_back(fmt::format("{}", fmt::join(groups, " ")));
  };
  return on;
}

}  // namespace

Model read_obj(const std::filesystem::path& path, Reporter& reporter) {
  std::string text = read_text_file(path, kMaxObjBytes);
  join_lines(text);
  Reading reading(reporter, check_numbers(text, path.string(), reporter));
  TextBuffer buffer(text);
  std::istream stream(&buffer);
  std::string error;
  if (!tinyobj::LoadObjWithCallback(stream, callbacks(), &reading, nullptr, nullptr, &error)) {
    throw Error(Fault::format, fmt::format("{}: {}; export the mesh again", path.string(), error));
  }
  std::map<std::string, std::string> textures;
  for (std::string name : material_libraries(text)) {
    std::ranges::replace(name, '\\', '/');
    try {
      add_textures(path.parent_path() / name, textures);
    } catch (const Error& error) {
      reading.model.warnings.push_back(
          fmt::format("{}; until then, the names of its textures give no materials", error.what()));
    }
  }
  for (Part& part : reading.model.parts) part.texture = textures[part.material];
  return std::move(reading.model);
}

}  // namespace underfoot::mesh
