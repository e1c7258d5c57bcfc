#include "compiler/readers/opendrive/document.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/typed_path.hpp"

namespace underfoot::opendrive {
namespace {

constexpr double kLargestNumber = 1e30;

/// Stops once it has more than `most` bytes.
std::string gunzipped(std::string& packed, size_t most, const std::string& file) {
  constexpr size_t kChunk = size_t{1} << 20;
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string text, chunk(kChunk, '\0');
  while (text.size() <= most) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = kChunk;
    const int status = inflate(&stream, Z_NO_FLUSH);
    text.append(chunk, 0, kChunk - stream.avail_out);
    if (status == Z_STREAM_END) break;
    if (status != Z_OK)
      throw Error(Fault::format, file + ": its gzip data is damaged or cut short; copy it again");
  }
  return text;
}

/// As offsets into the UTF-8 that the parser works on.
std::vector<uint32_t> line_starts_of(std::string_view bytes, pugi::xml_encoding encoding) {
  if (encoding != pugi::encoding_utf8 && encoding != pugi::encoding_latin1) return {};
  std::vector<uint32_t> starts{0};
  uint32_t offset = 0;
  for (const unsigned char byte : bytes) {
    offset += encoding == pugi::encoding_latin1 && byte >= 0x80 ? 2 : 1;
    if (byte == '\n') starts.push_back(offset);
  }
  return starts;
}

bool is_same_name(std::string_view a, std::string_view b) {
  const auto small = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, small, small);
}

pugi::xml_attribute attribute_of(Element element, const char* name) {
  if (const pugi::xml_attribute exact = element.attribute(name)) return exact;
  return element.find_attribute(
      [&](pugi::xml_attribute own) { return is_same_name(own.name(), name); });
}

}  // namespace

bool has_tag(Element element, std::string_view tag) {
  return is_same_name(element.name(), tag);
}

bool has_attribute(Element element, const char* attribute) {
  return !attribute_of(element, attribute).empty();
}

std::string text_of(Element element, const char* attribute) {
  return std::string(trimmed(attribute_of(element, attribute).value()));
}

std::string Document::File::where(ptrdiff_t offset) const {
  if (line_starts.empty() || offset < 0) return path.string();
  return fmt::format("{}: line {}", path.string(),
                     std::ranges::upper_bound(line_starts, offset) - line_starts.begin());
}

Document::Document(const std::filesystem::path& path, std::string bytes)
    : root_(load(path, std::move(bytes)).xml.child("OpenDRIVE")) {
  if (!root_) {
    throw Error(Fault::format,
                path.string() + ": has no <OpenDRIVE> element; export it as OpenDRIVE 1.4 to 1.8");
  }
}

Document::File& Document::load(const std::filesystem::path& path, std::string bytes) {
  const std::string name = path.string();
  if (bytes.size() <= kMaxXmlBytes && bytes.starts_with("\x1f\x8b"))
    bytes = gunzipped(bytes, kMaxXmlBytes - bytes_, name);
  if (bytes.starts_with("PK\3\4"))
    throw Error(Fault::format, name + ": is a zip archive, not gzip; unzip it");
  bytes_ += bytes.size();
  if (bytes_ <= kMaxXmlBytes)
    tags_and_attributes_ += std::ranges::count(bytes, '<') + std::ranges::count(bytes, '=');
  if (bytes_ > kMaxXmlBytes || tags_and_attributes_ > kMaxTagsAndAttributes) {
    throw Error(Fault::limit,
                fmt::format("{}: the network's XML passes the limit of {}, or of {} tags and "
                            "attributes; export it in parts, and give each a [[source]]",
                            name, size_text(kMaxXmlBytes), kMaxTagsAndAttributes));
  }
  File& file = files_.emplace_back();
  file.path = path;
  const pugi::xml_parse_result parsed =
      file.xml.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_doctype);
  file.line_starts = line_starts_of(bytes, parsed.encoding);
  if (!parsed) {
    throw Error(Fault::format, fmt::format("{}: it is not sound XML ({}); export it again",
                                           file.where(parsed.offset), parsed.description()));
  }
  // The parser leaves entities as they are, so whatever they stand for would go missing.
  for (const Element node : file.xml.children()) {
    if (node.type() == pugi::node_doctype &&
        std::string_view(node.value()).find("<!ENTITY") != std::string_view::npos) {
      throw Error(Fault::format, file.where(node.offset_debug()) +
                                     ": it declares entities, which are never expanded or "
                                     "fetched; write their text in their place");
    }
  }
  by_root_[file.xml.root()] = &file;
  return file;
}

const Document::File& Document::included(Element include) {
  if (const auto known = by_include_.find(include); known != by_include_.end())
    return *known->second;
  const int depth = file_of(include).depth + 1;
  if (depth > kMaxXmlIncludeDepth || files_.size() == kMaxXmlFiles) {
    fail(include, fmt::format("includes pass the limit of {} levels or {} files; join some of them",
                              kMaxXmlIncludeDepth, kMaxXmlFiles));
  }
  const std::filesystem::path name = path(include, "file");
  std::string bytes;
  try {
    bytes = InputFile(name).read_from(0, kMaxXmlBytes + 1);
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{}: <include>: {}", where(include), error.what()));
  }
  for (Element outer = include; outer; outer = file_of(outer).include) {
    if (std::error_code ignored; equivalent(name, file_of(outer).path, ignored))
      fail(include, name.string() + " includes itself; name another file");
  }
  File& file = load(name, std::move(bytes));
  file.include = include;
  file.depth = depth;
  return *(by_include_[include] = &file);
}

void Document::add_children(Element from, Element parent, std::string_view tag,
                            std::vector<Element>& out) {
  for (const Element element : from.children()) {
    if (has_tag(element, "include")) {
      // An included file has the including element for its root, or else just what goes into that.
      const Element top = included(element).xml.root();
      const Element same = top.find_child([&](Element own) { return has_tag(own, parent.name()); });
      add_children(same ? same : top, parent, tag, out);
    } else if (tag.empty() ? element.type() == pugi::node_element : has_tag(element, tag)) {
      out.push_back(element);
    }
  }
}

std::vector<Element> Document::children(Element parent, std::string_view tag) {
  std::vector<Element> found;
  add_children(parent, parent, tag, found);
  return found;
}

Element Document::child(Element parent, std::string_view tag) {
  const std::vector<Element> found = children(parent, tag);
  return found.empty() ? Element() : found.front();
}

double Document::to_number(Element element, const char* attribute, std::string_view word) const {
  // Some exporters write the decimal comma of their user's language.
  std::string with_point(word);
  std::ranges::replace(with_point, ',', '.');
  const std::optional<double> value = parse_number(with_point);
  if (!value || !(std::abs(*value) <= kLargestNumber))
    fail(element,
         fmt::format("{} is {}, which is no usable number; correct it", attribute, excerpt(word)));
  return *value;
}

double Document::number(Element element, const char* attribute) const {
  if (!has_attribute(element, attribute))
    fail(element, fmt::format("it has no {}; add it", attribute));
  return number(element, attribute, 0);
}

double Document::number(Element element, const char* attribute, double otherwise) const {
  const pugi::xml_attribute found = attribute_of(element, attribute);
  return found ? to_number(element, attribute, trimmed(found.value())) : otherwise;
}

std::vector<double> Document::numbers(Element element, const char* attribute) const {
  std::vector<double> all;
  std::string_view rest = attribute_of(element, attribute).value();
  for (std::string_view word; !(word = take_word(rest)).empty();)
    all.push_back(to_number(element, attribute, word));
  return all;
}

size_t Document::choice(Element element, const char* attribute,
                        const std::vector<std::string>& words,
                        std::optional<size_t> otherwise) const {
  const std::string text = text_of(element, attribute);
  if (text.empty() && otherwise) return *otherwise;
  const auto found = std::ranges::find(words, lower_case(text), lower_case);
  if (found == words.end()) {
    fail(element, fmt::format("{} is {}; make it one of {}", attribute, excerpt(text),
                              fmt::join(words, ", ")));
  }
  return found - words.begin();
}

bool Document::flag(Element element, const char* attribute, bool otherwise) const {
  return choice(element, attribute, {"false", "true", "0", "1"}, otherwise ? 1 : 0) % 2 == 1;
}

std::filesystem::path Document::path(Element element, const char* attribute) const {
  const std::string text = text_of(element, attribute);
  if (text.empty()) fail(element, fmt::format("it has no {}; add it", attribute));
  return typed_path(file_of(element).path.parent_path(), text);
}

std::string Document::where(Element element) const {
  std::string line = file_of(element).where(element.offset_debug());
  for (Element at = element; at; at = at.parent() ? at.parent() : file_of(at).include) {
    if (has_tag(at, "road") || has_tag(at, "junction"))
      return fmt::format("{}: {} {}", line, at.name(), excerpt(text_of(at, "id")));
  }
  return line;
}

void Document::fail(Element element, const std::string& cause) const {
  throw Error(Fault::format, fmt::format("{}: <{}>: {}", where(element), element.name(), cause));
}

}  // namespace underfoot::opendrive
