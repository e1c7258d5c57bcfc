#include "compiler/readers/mesh/collada/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/mesh/node_walk.hpp"

namespace underfoot::mesh::collada {
namespace {

/// Calls `visit` with each word of an element's text, which a comment may have cut into pieces.
template <class Visit>
void for_each_word(Element element, Visit&& visit) {
  for (const Element piece : element.children()) {
    std::string_view rest = piece.value();
    for (std::string_view word; !(word = take_word(rest)).empty();) visit(word);
  }
}

std::string unescaped_url(std::string_view url) {
  std::string plain;
  for (size_t i = 0; i < url.size(); ++i) {
    unsigned char byte = 0;
    const bool escaped =
        url[i] == '%' && i + 2 < url.size() &&
        std::from_chars(&url[i + 1], &url[i + 2] + 1, byte, 16).ptr == &url[i + 2] + 1;
    plain += escaped ? static_cast<char>(byte) : url[i];
    if (escaped) i += 2;
  }
  return plain;
}

Vec3 of_length_one(const Vec3& v) {
  return stepped({}, v, 1 / std::sqrt(dot(v, v)));
}

/// The node stands at the eye, and looks along its own -z.
Transform3 look_at(const std::vector<double>& n) {
  const Vec3 eye{n[0], n[1], n[2]}, back = of_length_one(eye - Vec3{n[3], n[4], n[5]});
  const Vec3 right = of_length_one(cross({n[6], n[7], n[8]}, back));
  return {right, cross(back, right), back, eye};
}

}  // namespace

Document::Document(std::string name, std::string bytes)
    : name_(std::move(name)), bytes_(std::move(bytes)) {
  const pugi::xml_parse_result parsed = xml_.load_buffer(bytes_.data(), bytes_.size());
  has_lines_ = parsed.encoding == pugi::encoding_utf8;
  if (!parsed)
    fail_at(parsed.offset, fmt::format("it is not sound XML ({})", parsed.description()));
  if (!root()) fail_at(-1, "this is not a COLLADA file");
  root().find_node([&](Element element) {
    if (const pugi::xml_attribute id = element.attribute("id")) by_id_.emplace(id.value(), element);
    return false;
  });
}

Element Document::find(std::string_view tag, std::string_view id) const {
  if (id.starts_with('#')) id.remove_prefix(1);
  const std::string plain = unescaped_url(id);
  for (const std::string_view spelling : {id, std::string_view(plain)}) {
    Element found;
    for (auto [entry, end] = by_id_.equal_range(spelling); entry != end; ++entry) {
      // Of several, the first in the file counts.
      const Element element = entry->second;
      if (is(element, tag) && (!found || element.offset_debug() < found.offset_debug()))
        found = element;
    }
    if (found) return found;
  }
  return {};
}

Element Document::follow(Element from, const char* attribute,
                         std::initializer_list<std::string_view> tags) const {
  const std::string_view url = trimmed(from.attribute(attribute).value());
  for (const std::string_view tag : tags) {
    if (const Element found = find(tag, url)) return found;
  }
  if (!url.starts_with('#') && url.find_first_of("#.") != std::string_view::npos) {
    throw NotRead{"a reference to another file, " + excerpt(url), "export the scene as one file"};
  }
  fail(from, fmt::format("the file has no <{}> called {}", *tags.begin(), excerpt(url)));
}

double Document::number(Element place, std::string_view word) const {
  if (const std::optional<double> parsed = parse_number(word)) return *parsed;
  // Some exporters write the decimal comma of their user's language.
  std::string with_point(word);
  std::replace(with_point.begin(), with_point.end(), ',', '.');
  const std::optional<double> parsed = parse_number(with_point);
  if (!parsed) fail(place, excerpt(word) + " is not a number");
  return *parsed;
}

std::vector<double> Document::numbers(Element element) const {
  std::vector<double> all;
  for_each_word(element, [&](std::string_view word) { all.push_back(number(element, word)); });
  return all;
}

std::vector<double> Document::numbers(Element element, size_t exactly) const {
  std::vector<double> all = numbers(element);
  if (all.size() != exactly)
    fail(element, fmt::format("it has {} numbers, not {}", all.size(), exactly));
  return all;
}

uint32_t Document::to_index(Element place, double number) const {
  if (!(number >= 0 && number <= UINT32_MAX) || number != std::floor(number))
    fail(place, fmt::format("{} is not a count or an index", number));
  return static_cast<uint32_t>(number);
}

std::vector<uint32_t> Document::indices(Element element) const {
  std::vector<uint32_t> all;
  for_each_word(element, [&](std::string_view word) {
    // This stands for no joint in a skin, and for no normal or texture in some exporters' faces.
    all.push_back(word == "-1" ? UINT32_MAX : to_index(element, number(element, word)));
  });
  return all;
}

size_t Document::count(Element element, const char* attribute, size_t otherwise) const {
  const pugi::xml_attribute found = element.attribute(attribute);
  return found ? to_index(element, number(element, found.value())) : otherwise;
}

Element Document::source(Element owner, const char* semantic) const {
  const Element input = owner.find_child_by_attribute("input", "semantic", semantic);
  if (!input) fail(owner, fmt::format("it has no input for {}", semantic));
  return follow(input, "source", {"source"});
}

std::vector<double> Document::items(Element source, size_t width) const {
  const Element accessor = source.child("technique_common").child("accessor");
  if (!accessor) fail(source, "it has no accessor");
  const std::vector<double> array =
      numbers(follow(accessor, "source", {"float_array", "int_array"}));
  const size_t stride = count(accessor, "stride", width), first = count(accessor, "offset", 0);
  const size_t total = count(accessor, "count", 0);

  // A parameter with no name is skipped, unless that leaves too few, as with a matrix.
  std::vector<size_t> columns;
  size_t column = 0;
  for (const Element parameter : accessor.children("param")) {
    if (*parameter.attribute("name").value() != '\0') columns.push_back(column);
    ++column;
  }
  if (columns.size() < width) {
    columns.resize(width);
    std::iota(columns.begin(), columns.end(), 0);
  }
  columns.resize(width);
  if (total > 0 &&
      (columns.back() >= stride || first + (total - 1) * stride + columns.back() >= array.size())) {
    fail(accessor, fmt::format("its array does not hold {} items of {} numbers", total, width));
  }
  std::vector<double> all;
  all.reserve(total * width);
  for (size_t item = 0; item < total; ++item) {
    for (const size_t offset : columns) all.push_back(array[first + item * stride + offset]);
  }
  return all;
}

std::vector<std::string> Document::names(Element source) const {
  std::vector<std::string> all;
  for (const char* tag : {"Name_array", "IDREF_array", "SIDREF_array"})
    for_each_word(source.child(tag), [&](std::string_view word) { all.emplace_back(word); });
  return all;
}

Transform3 Document::matrix(const double* rows) {
  constexpr double kRounding = 1e-5;
  const auto column = [&](int i) { return Vec3{rows[i], rows[4 + i], rows[8 + i]}; };
  if (std::abs(rows[12]) + std::abs(rows[13]) + std::abs(rows[14]) + std::abs(rows[15] - 1) >
      kRounding) {
    throw NotRead{"a <matrix> whose last row is not 0 0 0 1", "bake the node's transform"};
  }
  return {column(0), column(1), column(2), column(3)};
}

Transform3 Document::transform_of(Element node) const {
  Transform3 all;
  for (const Element step : node.children()) {
    const auto vector = [](const std::vector<double>& n) { return Vec3{n[0], n[1], n[2]}; };
    if (is(step, "matrix")) all = all * matrix(numbers(step, 16).data());
    if (is(step, "translate")) all = all * Transform3::shift(vector(numbers(step, 3)));
    if (is(step, "scale")) all = all * Transform3::scale(vector(numbers(step, 3)));
    if (is(step, "lookat")) all = all * look_at(numbers(step, 9));
    if (is(step, "rotate")) {
      const std::vector<double> n = numbers(step, 4);
      if (vector(n) != Vec3{}) all = all * Transform3::turn(of_length_one(vector(n)), n[3]);
    }
    if (is(step, "skew") && numbers(step, 7)[0] != 0)
      throw NotRead{"a <skew>", "export transforms as matrices"};
  }
  return all;
}

void Document::fail(Element place, const std::string& cause) const {
  fail_at(place.offset_debug(), place ? fmt::format("<{}>: {}", place.name(), cause) : cause);
}

void Document::fail_at(ptrdiff_t offset, const std::string& cause) const {
  std::string where;
  if (has_lines_ && offset >= 0) {
    const std::string_view before = std::string_view(bytes_).substr(0, offset);
    where = fmt::format("line {}: ", 1 + std::count(before.begin(), before.end(), '\n'));
  }
  throw Error(Fault::format, fmt::format("{}: {}{}; export the mesh again", name_, where, cause));
}

std::string name_of(Element element) {
  std::string name = element.attribute("name").value();
  return name.empty() ? element.attribute("id").value() : name;
}

}  // namespace underfoot::mesh::collada
