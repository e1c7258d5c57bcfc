#include "layout-tool/server/draft.hpp"

#include <fmt/core.h>

#include <span>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "base/os/replacing_file.hpp"
#include "base/text/line_reader.hpp"
#include "base/text/strings.hpp"
#include "compiler/layout/layout_keys.hpp"
#include "compiler/readers/input_file.hpp"

namespace underfoot::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_taken(const fs::path& path) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(path, missing));
}

std::optional<std::string> bytes_of(const fs::path& path) {
  if (!is_taken(path)) return std::nullopt;
  return InputFile(path).read_from(0, kMaxLayoutBytes + 1);
}

bool is_layout(const fs::path& input) {
  return lower_case(input.extension().string()) == ".toml";
}

/// "site.toml" for 1, and then "site-2.toml" and so on.
fs::path numbered_layout_name(const fs::path& beside, int number) {
  fs::path path = usual_layout_name(beside);
  if (number > 1) path.replace_filename(fmt::format("{}-{}.toml", path.stem().string(), number));
  return path;
}

fs::path unused_layout_name(const fs::path& beside) {
  int number = 1;
  while (is_taken(numbered_layout_name(beside, number))) ++number;
  return numbered_layout_name(beside, number);
}

bool has_every_line(const std::string& text, const std::string& lines) {
  std::istringstream wanted(lines);
  for (std::string line; std::getline(wanted, line);) {
    if (('\n' + text).find('\n' + line + '\n') == std::string::npos && !line.empty()) return false;
  }
  return true;
}

/// With the line ends and the byte order mark of `old`, if that is UTF-8.
std::string encoded_like(const std::string& text, const std::string& old) {
  const bool crlf = old.find("\r\n") != std::string::npos;
  std::string bytes(old.starts_with(kByteOrderMark) ? kByteOrderMark : "");
  for (const char c : text) {
    if (c == '\n' && crlf) bytes += '\r';
    bytes += c;
  }
  return bytes;
}

Json lines_of(const Setting& root) {
  Json lines = Json::object();
  for (const Setting& list : root.children) {
    if (list.kind != Setting::Kind::list && list.kind != Setting::Kind::table) continue;
    Json numbers = Json::array();
    for (const Setting& table :
         list.kind == Setting::Kind::list ? std::span(list.children) : std::span(&list, 1)) {
      numbers.push(std::stoi(table.where.substr(table.where.rfind(':') + 1)));
    }
    lines.set(list.key, std::move(numbers));
  }
  return lines;
}

}  // namespace

fs::path usual_layout_name(const fs::path& source) {
  const bool is_pattern = source.stem().string().find_first_of("*?") != std::string::npos;
  const fs::path folder = source.parent_path();
  return folder / ((is_pattern ? folder.filename() : source.stem()).string() + ".toml");
}

std::optional<fs::path> saved_layout_for(const fs::path& input, const InputFlags& flags,
                                         const Fence& fence) {
  if (is_layout(input)) return std::nullopt;
  const std::string asked = layout_text(read_input(input, flags), input.parent_path());
  std::optional<fs::path> newest;
  for (int number = 1; is_taken(numbered_layout_name(input, number)); ++number) {
    const fs::path path = numbered_layout_name(input, number);
    try {
      if (!has_every_line(layout_text(read_layout(fence.inside(path)), input.parent_path()), asked))
        continue;
    } catch (const Error&) {
      continue;
    }
    if (!newest || fs::last_write_time(path) > fs::last_write_time(*newest)) newest = path;
  }
  return newest;
}

const Layout& Revision::valid_layout() const {
  if (!layout) throw Error(error);
  return *layout;
}

Draft::Draft(const fs::path& input, const InputFlags& flags) : file_(input) {
  if (is_layout(input)) {
    if (!flags.empty()) {
      throw Error(input.string() +
                  ": is edited as it stands, so it takes no flags; set those keys in the page");
    }
    disk_ = InputFile(input).read_from(0, kMaxLayoutBytes + 1);
    check_layout_size(*disk_, input);
    saved_text_ = decode_text(*disk_, input);
    // Saving would write the loss into the file, even where it is only in a comment.
    check_decoded(saved_text_, input);
  } else {
    file_ = unused_layout_name(input);
    saved_text_ = layout_text(read_input(input, flags), input.parent_path());
  }
  const LayoutEditor& editor = editor_.emplace(saved_text_, file_);
  saved_text_ = editor.text_for(editor.document());
  first_ = std::make_shared<const Revision>(read(saved_text_, editor.document()));
}

Revision Draft::revised(const Setting& document) const {
  return read(editor_.value().text_for(document), document);
}

Revision Draft::read(std::string text, Setting document) const {
  Revision revision{std::move(text), std::move(document), Json::object(), {}, {}};
  try {
    check_layout_size(revision.text, file_);
    const Setting root = parse_toml(revision.text, file_);
    revision.lines = lines_of(root);
    revision.layout = layout_from(root, file_, file_.parent_path());
  } catch (const Error& error) {
    revision.error = error.what();
  }
  return revision;
}

std::optional<std::string> Draft::change_on_disk() const {
  const std::optional<std::string> now = bytes_of(file_);
  // Writing a file that has been deleted loses nothing.
  if (!now || now == disk_) return std::nullopt;
  return fmt::format("{:x}", std::hash<std::string>{}(*now));
}

std::optional<std::string> Draft::save(const Revision& revision, const std::string& accepted) {
  revision.valid_layout();
  std::string bytes = encoded_like(revision.text, disk_.value_or(""));
  ReplacingFile out(file_);
  out.append(bytes);
  if (auto change = change_on_disk(); change && *change != accepted) return change;
  out.commit();
  disk_ = std::move(bytes);
  saved_text_ = revision.text;
  return std::nullopt;
}

void Draft::save_apart(const Revision& revision) {
  const fs::path old = std::exchange(file_, unused_layout_name(file_));
  try {
    if (save(revision, "")) throw Error(file_.string() + ": has just appeared; save again");
  } catch (...) {
    file_ = old;
    throw;
  }
}

}  // namespace underfoot::tool
