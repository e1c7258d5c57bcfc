// Small operations on UTF-8 text, and numbers to and from it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace underfoot {

/// The way out of every error about a file's encoding.
inline constexpr const char* kSaveAsUtf8 =
    "save the file as UTF-8, with Save As in an editor or as \"CSV UTF-8\" in a spreadsheet";

/// Throws Error, which begins with `where`, if `text` has U+FFFD, the sign of a character that was
/// lost in decoding.
void check_decoded(std::string_view text, const std::string& where);

/// Without blanks at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// ASCII letters only.
std::string lower_case(std::string_view text);
/// The whole of `text` as a number with a decimal point, in any locale. Takes nan and inf too.
std::optional<double> parse_number(std::string_view text);
/// The fewest digits that parse_number() reads back as the same bits.
std::string exact_text(double value);
/// Rounded to at most two decimals, for messages.
std::string rounded_text(double value);

}  // namespace underfoot
