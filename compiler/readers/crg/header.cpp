#include "compiler/readers/crg/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text/strings.hpp"
#include "base/text/words.hpp"

namespace underfoot::crg {
namespace {

std::string upper_case(std::string text) {
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

/// In lower case and without blanks, which writers place freely.
std::string squeezed(std::string_view text) {
  std::string result;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    result += word;
  }
  return lower_case(result);
}

Encoding encoding_of(std::string_view code, const std::string& where) {
  if (code == "lrfi") return {true, 10};
  if (code == "ldfi") return {true, 20};
  if (code == "krbi") return {false, 4};
  if (code == "kdbi") return {false, 8};
  fail(where, excerpt(code) + " is not a data format; use LRFI, LDFI, KRBI or KDBI");
}

void add_section(std::string_view label, const std::string& where, Channels& channels) {
  const bool by_number = !label.starts_with("atv=");
  const std::optional<double> value = parse_number(by_number ? label : label.substr(4));
  if (!value || !std::isfinite(*value)) {
    fail(where, "expected a channel such as 'long section 3' or 'long section at v = -1.5'");
  }
  if (!channels.sections.empty() && by_number != channels.by_number) {
    fail(where, "long sections are named both by number and by v; use one way for all");
  }
  if (channels.sections.size() == kMaxSections) {
    fail(where, fmt::format("more long sections than the limit of {}; thin them", kMaxSections));
  }
  channels.by_number = by_number;
  channels.sections.push_back({channels.count, *value});
}

void add_definition(std::string_view line, const std::string& where, Channels& channels) {
  const std::string text = squeezed(line);
  if (text.starts_with("#:")) channels.encoding = encoding_of(text.substr(2), where);
  if (!text.starts_with("d:")) return;

  const size_t comma = std::min(text.find(','), text.size());
  const std::string name = text.substr(2, comma - 2);
  const auto expect_unit = [&](std::string_view expected) {
    const std::string_view rest = std::string_view(text).substr(std::min(comma + 1, text.size()));
    const std::string_view unit = rest.substr(0, rest.find(','));
    if (unit.empty() || unit == expected) return;
    fail(where, fmt::format("the unit is {}, but OpenCRG has this channel in {}; convert it",
                            excerpt(unit), expected));
  };
  const auto set = [&](std::optional<size_t>& column, std::string_view unit) {
    if (column) fail(where, "this channel is defined twice; remove one");
    expect_unit(unit);
    column = channels.count;
  };
  if (constexpr std::string_view kSection = "longsection"; name.starts_with(kSection)) {
    expect_unit("m");
    add_section(std::string_view(name).substr(kSection.size()), where, channels);
  } else if (name == "referencelinephi") {
    set(channels.phi, "rad");
  } else if (name == "referencelineslope") {
    set(channels.slope, "m/m");
  } else if (name == "referencelinebanking") {
    set(channels.banking, "m/m");
  } else {
    fail(where, excerpt(line) +
                    " is not a channel of OpenCRG 1.2; expected a long section, or the "
                    "reference line's phi, slope or banking");
  }
  ++channels.count;
}

void sort_sections(Channels& channels, const std::string& file) {
  std::vector<Section>& sections = channels.sections;
  std::sort(sections.begin(), sections.end(),
            [](const Section& a, const Section& b) { return a.label < b.label; });
  for (size_t i = 0; i < sections.size(); ++i) {
    if (i > 0 && sections[i].label == sections[i - 1].label) {
      fail(file, fmt::format("long section {:g} is defined twice; remove one", sections[i].label));
    }
    if (channels.by_number && sections[i].label != static_cast<double>(i + 1)) {
      fail(file, fmt::format("long section {} is missing; number them from 1", i + 1));
    }
  }
}

/// A path that starts with an environment variable has a $ in the first column, as a section does.
bool is_path_from_variable(std::string_view line) {
  return take_word(line).find_first_of("/\\") != std::string_view::npos;
}

}  // namespace

void fail(const std::string& where, const std::string& problem) {
  throw Error(Fault::format, where + ": " + problem);
}

void Keys::add(std::string_view line, const std::string& where) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) {
    fail(where, "expected KEY = value but found " + excerpt(line) + "; start a comment with *");
  }
  entries_[lower_case(trimmed(line.substr(0, equals)))] = {
      std::string(trimmed(line.substr(equals + 1))), where};
}

std::optional<double> Keys::find(const std::string& key) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return std::nullopt;
  entry->second.read = true;
  const std::optional<double> value = parse_number(entry->second.value);
  if (!value || !std::isfinite(*value)) refuse(key, "a number such as 2 or 2.0e+00");
  return value;
}

int Keys::mode(const std::string& key, int otherwise, int last) const {
  const double value = get(key, otherwise);
  if (value < 0 || value > last || value != std::floor(value)) {
    refuse(key, fmt::format("a whole number from 0 to {}", last));
  }
  return static_cast<int>(value);
}

bool Keys::has_prefix(const std::string& prefix) const {
  const auto entry = entries_.lower_bound(prefix);
  return entry != entries_.end() && entry->first.starts_with(prefix);
}

void Keys::refuse(const std::string& key, const std::string& expected) const {
  const Entry& entry = entries_.at(key);
  fail(entry.where,
       fmt::format("{} is {}; write {}", upper_case(key), excerpt(entry.value), expected));
}

std::vector<std::string> Keys::unread() const {
  std::vector<std::string> places;
  for (const auto& [key, entry] : entries_) {
    if (!entry.read) places.push_back(entry.where + ": " + excerpt(upper_case(key)));
  }
  return places;
}

Header parse_header(std::string_view bytes, const std::string& file) {
  Header header;
  std::string section;
  bool has_sections = false, path_goes_on = false;
  std::string_view rest = bytes.substr(0, kMaxHeaderBytes);
  if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
  while (!rest.empty() && !header.data_offset) {
    const std::string_view whole = take_line(rest);
    const std::string_view line = trimmed(whole.substr(0, whole.find('!')));
    ++header.lines;
    const auto where = [&] { return fmt::format("{}:{}", file, header.lines); };
    if (whole.starts_with("$$$$")) {
      header.data_offset = rest.data() - bytes.data();
    } else if (whole.starts_with('$') &&
               !(section == "$road_crg_file" && is_path_from_variable(line))) {
      std::string_view words = line;
      section = lower_case(take_word(words));
      has_sections = true;
      path_goes_on = false;
      if (section == "$road_crg_opts" && !header.options) header.options.emplace();
      if (section == "$road_crg_mods" && !header.modifiers) header.modifiers.emplace();
      if (section == "$road_crg_mpro") header.has_projection = true;
    } else if (line.empty() || line.starts_with('*')) {
      continue;
    } else if (section == "$road_crg") {
      header.road.add(line, where());
    } else if (section == "$road_crg_opts") {
      header.options->add(line, where());
    } else if (section == "$road_crg_mods") {
      header.modifiers->add(line, where());
    } else if (section == "$road_crg_file") {
      // A section may list several paths and wrap each, so only the extension shows where one ends.
      if (!path_goes_on) header.includes.emplace_back();
      header.includes.back() += line;
      path_goes_on = !lower_case(header.includes.back()).ends_with(".crg");
    } else if (section == "$kd_definition") {
      add_definition(line, where(), header.channels);
    }
  }
  if (!has_sections) fail(file, "this is not an OpenCRG file: no line starts a section with $");
  if (!header.data_offset && bytes.size() >= kMaxHeaderBytes) {
    fail(file, "no $$$$ line ends the header within the limit of " + size_text(kMaxHeaderBytes));
  }
  sort_sections(header.channels, file);
  return header;
}

}  // namespace underfoot::crg
