// Stanford PLY: text, and binary in either byte order.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/mesh/model.hpp"

namespace underfoot::mesh {
namespace {

struct Type {
  std::string_view name, sized_name;
  size_t bytes;
  double (*decode)(const char* native);
};

template <class T>
constexpr Type type_of(std::string_view name, std::string_view sized_name) {
  return {name, sized_name, sizeof(T), [](const char* native) {
            T value;
            std::memcpy(&value, native, sizeof value);
            return static_cast<double>(value);
          }};
}

constexpr Type kTypes[] = {
    type_of<int8_t>("char", "int8"),    type_of<uint8_t>("uchar", "uint8"),
    type_of<int16_t>("short", "int16"), type_of<uint16_t>("ushort", "uint16"),
    type_of<int32_t>("int", "int32"),   type_of<uint32_t>("uint", "uint32"),
    type_of<float>("float", "float32"), type_of<double>("double", "float64")};

struct Property {
  std::string_view name;
  const Type* type = nullptr;
  const Type* count = nullptr;  ///< Only a list has one.
};

bool is_corners(const Property& property) {
  return property.count != nullptr &&
         (property.name == "vertex_indices" || property.name == "vertex_index");
}

struct Element {
  std::string_view name;
  size_t count = 0;
  std::vector<Property> properties;
};

class PlyReader {
 public:
  PlyReader(std::string_view bytes, std::string file) : rest_(bytes), file_(std::move(file)) {}

  Model read(Reporter& reporter) {
    const size_t bytes = rest_.size();
    model_.parts.emplace_back();
    for (const Element& element : read_header()) {
      element_ = element.name;
      if (element.properties.empty()) continue;
      for (item_ = 0; item_ < element.count; ++item_) {
        read_item(element);
        if ((item_ + 1) % kItemsPerReport == 0)
          reporter.progress("reading", bytes - rest_.size(), bytes);
      }
    }
    if (text_ && !take_word(rest_).empty()) {
      element_ = {};
      fail("there is more data than the header declares");
    }
    return std::move(model_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    const std::string place =
        element_.empty() ? "header" : fmt::format("{} {}", element_, item_ + 1);
    throw Error(Fault::format,
                fmt::format("{}: {}: {}; export the mesh again", file_, place, cause));
  }

  const Type* find_type(std::string_view name) const {
    for (const Type& type : kTypes) {
      if (name == type.name || name == type.sized_name) return &type;
    }
    fail(excerpt(name) + " is not a PLY type");
  }

  size_t to_count(std::optional<double> value) const {
    if (!value || !(*value >= 0 && *value <= UINT32_MAX) || *value != std::floor(*value)) {
      fail("a count or an index is not a whole number from 0 to 4294967295");
    }
    return static_cast<size_t>(*value);
  }

  void read_format(std::string_view name) {
    text_ = name == "ascii";
    if (!text_ && name != "binary_little_endian" && name != "binary_big_endian") {
      fail(excerpt(name) + " is not a PLY format");
    }
    swapped_ = (name == "binary_big_endian") != (std::endian::native == std::endian::big);
  }

  std::vector<Element> read_header() {
    if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
    if (trimmed(take_line(rest_)) != "ply") fail("this is not a PLY file");
    std::vector<Element> elements;
    for (;;) {
      if (rest_.empty()) fail("there is no end_header");
      std::string_view line = take_line(rest_);
      const std::string_view keyword = take_word(line), first = take_word(line);
      if (keyword == "end_header") break;
      if (keyword == "format") read_format(first);
      if (keyword == "element")
        elements.push_back({first, to_count(parse_number(take_word(line))), {}});
      if (keyword != "property") continue;
      if (elements.empty()) fail("a property comes before any element");
      Property& property = elements.back().properties.emplace_back();
      if (first == "list") property.count = find_type(take_word(line));
      property.type = find_type(first == "list" ? take_word(line) : first);
      property.name = take_word(line);
    }
    for (const Element& element : elements) {
      if (element.name == "vertex") check_axes(element);
      if ((element.name == "face" || element.name == "tristrips") && element.count > 0 &&
          std::none_of(element.properties.begin(), element.properties.end(), is_corners)) {
        fail(fmt::format("the element {} has no list called vertex_indices", element.name));
      }
    }
    return elements;
  }

  void check_axes(const Element& vertex) const {
    for (const std::string_view axis : {"x", "y", "z"}) {
      const auto is_axis = [&](const Property& p) { return p.name == axis && p.count == nullptr; };
      if (std::none_of(vertex.properties.begin(), vertex.properties.end(), is_axis)) {
        fail(fmt::format("vertices have no {}", axis));
      }
    }
  }

  std::string_view take(const Type& type) {
    const std::string_view value = text_ ? take_word(rest_) : rest_.substr(0, type.bytes);
    if (value.size() < (text_ ? 1 : type.bytes)) fail("the file ends here, too soon");
    if (!text_) rest_.remove_prefix(type.bytes);
    return value;
  }

  double read_value(const Type& type) {
    const std::string_view value = take(type);
    if (text_) {
      const std::optional<double> number = parse_number(value);
      if (!number) fail(excerpt(value) + " is not a number");
      return *number;
    }
    char native[sizeof(double)];
    std::copy(value.begin(), value.end(), native);
    if (swapped_) std::reverse(native, native + value.size());
    return type.decode(native);
  }

  void read_item(const Element& element) {
    const bool is_vertex = element.name == "vertex", is_face = element.name == "face";
    const bool is_strips = element.name == "tristrips";
    Vec3 v;
    for (const Property& property : element.properties) {
      const std::string_view name = property.name;
      if (is_strips && is_corners(property)) {
        read_strips(property);
      } else if (property.count != nullptr) {
        read_list(property, is_face && is_corners(property));
      } else if (is_vertex && (name == "x" || name == "y" || name == "z")) {
        const double value = read_value(*property.type);
        (name == "x" ? v.x : name == "y" ? v.y : v.z) = value;
        if (!text_ && property.type->name == "float") {
          model_.largest_float = std::max(model_.largest_float, std::abs(value));
        }
      } else {
        take(*property.type);
      }
    }
    if (is_vertex) model_.vertices.push_back(v);
  }

  void read_list(const Property& property, bool is_polygon) {
    for (size_t left = to_count(read_value(*property.count)); left > 0; --left) {
      if (is_polygon) {
        model_.corners.push_back(static_cast<uint32_t>(to_count(read_value(*property.type))));
      } else {
        take(*property.type);
      }
    }
    if (is_polygon) model_.close_polygon();
  }

  /// An index of -1 ends one strip and starts the next.
  void read_strips(const Property& property) {
    uint32_t a = 0, b = 0;
    size_t length = 0;
    for (size_t left = to_count(read_value(*property.count)); left > 0; --left) {
      const double index = read_value(*property.type);
      if (index == -1 || index == UINT32_MAX) {
        length = 0;
        continue;
      }
      const auto c = static_cast<uint32_t>(to_count(index));
      if (++length >= 3 && a != b && b != c && c != a) {
        const bool reversed = length % 2 == 0;
        model_.corners.insert(model_.corners.end(), {reversed ? b : a, reversed ? a : b, c});
        model_.close_polygon();
      }
      a = std::exchange(b, c);
    }
  }

  std::string_view rest_;
  std::string file_;
  bool text_ = true, swapped_ = false;
  std::string_view element_;  ///< With `item_`, the place being read.
  size_t item_ = 0;
  Model model_;
};

}  // namespace

Model read_ply(const std::filesystem::path& path, Reporter& reporter) {
  return PlyReader(InputFile(path).read_from(0), path.string()).read(reporter);
}

}  // namespace underfoot::mesh
