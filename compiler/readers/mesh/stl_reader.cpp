// STL: text and binary. A facet's front is given by the order of its corners, not by its normal.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/mesh/model.hpp"

namespace underfoot::mesh {
namespace {

class StlReader {
 public:
  StlReader(std::string_view bytes, std::string file, Reporter& reporter)
      : bytes_(bytes), file_(std::move(file)), reporter_(reporter) {}

  Model read() {
    // Many binary files begin with "solid" too, but the count of their facets has a zero byte.
    std::string_view text = bytes_;
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    std::string_view start = text.substr(0, kHeader + kFacet);
    const bool fits_binary = bytes_.size() >= kHeader && bytes_.size() == binary_size();
    if (!fits_binary && start.find('\0') == std::string_view::npos &&
        lower_case(take_word(start)).starts_with("solid")) {
      read_text(text);
    } else {
      read_binary();
    }
    return std::move(model_);
  }

 private:
  static constexpr size_t kHeader = 84, kFacet = 50;

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(Fault::format, fmt::format("{}: {}; export the mesh again", file_, cause));
  }

  [[noreturn]] void fail_before(std::string_view rest, const std::string& cause) const {
    const auto line = 1 + std::count(bytes_.begin(), bytes_.end() - rest.size(), '\n');
    fail(fmt::format("line {}: {}", line, cause));
  }

  template <class Value>
  Value at(size_t offset) const {
    Value value;
    std::memcpy(&value, &bytes_[offset], sizeof value);
    return value;
  }

  size_t binary_size() const { return kHeader + kFacet * at<uint32_t>(kHeader - 4); }

  void add_corner(const Vec3& v, size_t offset) {
    model_.corners.push_back(static_cast<uint32_t>(model_.vertices.size()));
    model_.vertices.push_back(v);
    if (model_.vertices.size() % kItemsPerReport == 0)
      reporter_.progress("reading", offset, bytes_.size());
  }

  void read_binary() {
    if (bytes_.size() < kHeader) fail("this is not an STL file");
    // Padding that is too short to be a facet hides nothing.
    const size_t end = binary_size();
    if (bytes_.size() < end || bytes_.size() >= end + kFacet) {
      fail(fmt::format("as binary STL it declares {} facets, but has the size of {}",
                       (end - kHeader) / kFacet, (bytes_.size() - kHeader) / kFacet));
    }
    model_.parts.emplace_back();
    for (size_t facet = kHeader; facet < end; facet += kFacet) {
      for (size_t corner = 1; corner <= 3; ++corner) {
        const auto [x, y, z] = at<std::array<float, 3>>(facet + corner * 3 * sizeof(float));
        add_corner({x, y, z}, facet);
        model_.largest_float = std::max<double>(model_.largest_float,
                                                std::max({std::abs(x), std::abs(y), std::abs(z)}));
      }
      model_.close_polygon();
    }
  }

  double take_number(std::string_view& rest) const {
    const std::string_view word = take_word(rest);
    const std::optional<double> number = parse_number(word);
    if (!number) fail_before(rest, excerpt(word) + " is not a number");
    return *number;
  }

  void read_text(std::string_view rest) {
    bool in_facet = false;
    for (std::string word; !(word = lower_case(take_word(rest))).empty();) {
      if (word == "vertex" && in_facet) {
        const Vec3 v{take_number(rest), take_number(rest), take_number(rest)};
        add_corner(v, bytes_.size() - rest.size());
      } else if (word == (in_facet ? "endfacet" : "facet")) {
        if (in_facet) model_.close_polygon();
        in_facet = !in_facet;
      } else if (word.starts_with("solid") && !in_facet) {
        model_.parts.push_back({{take_name(rest)}, {}});
      } else if (word == "endsolid" && !in_facet) {
        take_name(rest);
      } else if (word == "vertex" || word == "facet" || word == "endfacet" || word == "endsolid") {
        fail_before(rest, excerpt(word) + " is out of place");
      }
    }
    if (in_facet) fail_before(rest, "the file ends inside a facet");
  }

  /// The rest of the line, or of a file that is all on one line, what comes before the first facet.
  static std::string take_name(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    const std::string_view name = line.substr(0, line.find("facet normal"));
    rest.remove_prefix(name.size());
    return std::string(trimmed(name));
  }

  std::string_view bytes_;
  std::string file_;
  Reporter& reporter_;
  Model model_;
};

}  // namespace

Model read_stl(const std::filesystem::path& path, Reporter& reporter) {
  return StlReader(InputFile(path).read_from(0), path.string(), reporter).read();
}

}  // namespace underfoot::mesh
