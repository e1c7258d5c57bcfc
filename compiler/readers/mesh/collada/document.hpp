// A COLLADA file's elements, the references between them, and their lists of numbers.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/readers/mesh/transform3.hpp"

namespace underfoot::mesh::collada {

using Element = pugi::xml_node;

/// Every call throws Error, with the place in the file, for what is damaged.
class Document {
 public:
  Document(std::string name, std::string bytes);

  Element root() const { return xml_.child("COLLADA"); }
  /// Null if no element of that `tag` has the id, which may begin with '#'. Exporters give elements
  /// of different tags one id.
  Element find(std::string_view tag, std::string_view id) const;
  /// The element, of one of `tags`, that an attribute of `from` refers to. Throws NotRead if it is
  /// in another file.
  Element follow(Element from, const char* attribute,
                 std::initializer_list<std::string_view> tags) const;

  double number(Element place, std::string_view word) const;
  /// The numbers in an element's text.
  std::vector<double> numbers(Element element) const;
  std::vector<double> numbers(Element element, size_t exactly) const;
  std::vector<uint32_t> indices(Element element) const;
  size_t count(Element element, const char* attribute, size_t otherwise) const;

  /// The source that `owner` has as its input of that `semantic`.
  Element source(Element owner, const char* semantic) const;
  /// The first `width` numbers of each item of a source.
  std::vector<double> items(Element source, size_t width) const;
  /// The names or ids in a source.
  std::vector<std::string> names(Element source) const;

  /// From 16 numbers, row by row. Throws NotRead for a perspective.
  static Transform3 matrix(const double* rows);
  /// A node's own transform. Throws NotRead.
  Transform3 transform_of(Element node) const;

  [[noreturn]] void fail(Element place, const std::string& cause) const;

 private:
  [[noreturn]] void fail_at(ptrdiff_t offset, const std::string& cause) const;
  uint32_t to_index(Element place, double number) const;

  std::string name_, bytes_;
  pugi::xml_document xml_;
  bool has_lines_ = false;  ///< Whether the parser's offsets are offsets into `bytes_`.
  std::unordered_multimap<std::string_view, Element> by_id_;
};

inline bool is(Element element, std::string_view tag) {
  return element.name() == tag;
}

/// What a user would call it: its name, or else its id.
std::string name_of(Element element);

}  // namespace underfoot::mesh::collada
