// The XML of an OpenDRIVE file and of the files that it includes.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace underfoot::opendrive {

using Element = pugi::xml_node;

/// These count a file together with its includes, after unpacking.
inline constexpr size_t kMaxXmlBytes = size_t{512} << 20;
inline constexpr size_t kMaxTagsAndAttributes = 40'000'000;
inline constexpr size_t kMaxXmlFiles = 1000;
inline constexpr int kMaxXmlIncludeDepth = 8;

/// Tags and attributes are found in any letter case. Every call throws Error, with the place in the
/// file, for what is damaged.
class Document {
 public:
  /// `bytes` are those of the file at `path`, and may be gzip.
  Document(const std::filesystem::path& path, std::string bytes);

  Element root() const { return root_; }

  /// The children with this tag, or all if it is empty. Those of an included file stand in the
  /// place of its <include>.
  std::vector<Element> children(Element parent, std::string_view tag);
  /// The first of them, or null. A null parent has none.
  Element child(Element parent, std::string_view tag);

  /// Refuses what is missing, no number, or not finite.
  double number(Element element, const char* attribute) const;
  double number(Element element, const char* attribute, double otherwise) const;
  /// Those of an attribute that lists them. It may be missing.
  std::vector<double> numbers(Element element, const char* attribute) const;
  bool flag(Element element, const char* attribute, bool otherwise) const;
  /// The place of an attribute's value among `words`, whatever its case.
  size_t choice(Element element, const char* attribute, const std::vector<std::string>& words,
                std::optional<size_t> otherwise = {}) const;
  /// The file that an attribute names, from the folder of the file that the element is in.
  std::filesystem::path path(Element element, const char* attribute) const;

  /// Such as "town.xodr: line 12: road '7'".
  std::string where(Element element) const;
  [[noreturn]] void fail(Element element, const std::string& cause) const;

 private:
  struct File {
    std::filesystem::path path;
    pugi::xml_document xml;
    std::vector<uint32_t> line_starts;  ///< Empty if the encoding hides them.
    Element include;                    ///< Null for the first file.
    int depth = 0;

    std::string where(ptrdiff_t offset) const;
  };

  File& load(const std::filesystem::path& path, std::string bytes);
  const File& included(Element include);
  const File& file_of(Element element) const { return *by_root_.at(element.root()); }
  void add_children(Element from, Element parent, std::string_view tag, std::vector<Element>& out);
  double to_number(Element element, const char* attribute, std::string_view word) const;

  std::deque<File> files_;
  std::map<Element, const File*> by_root_, by_include_;
  size_t bytes_ = 0, tags_and_attributes_ = 0;
  Element root_;
};

bool has_tag(Element element, std::string_view tag);
bool has_attribute(Element element, const char* attribute);
/// An attribute without the blanks around it. Empty if it is missing.
std::string text_of(Element element, const char* attribute);

}  // namespace underfoot::opendrive
