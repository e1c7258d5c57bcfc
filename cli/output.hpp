// Standard output, which carries results, and standard error, which carries everything else.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "base/json/json.hpp"

namespace underfoot::cli {

/// Buffered. Throws Error if standard output cannot be written.
void write_output(std::string_view text);
void flush_output();

template <class... Values>
void print(fmt::format_string<Values...> format, Values&&... values) {
  write_output(fmt::format(format, std::forward<Values>(values)...));
}

/// What --json prints: the value, on one line.
inline void print_json(const Json& value) {
  write_output(value.text() + "\n");
}

/// One line of a report: a label, and a value that is made printable.
void print_row(std::string_view label, std::string_view value);

/// Writes "underfoot: KIND: message" to standard error. KIND is error, warning or note.
void print_message(std::string_view kind, std::string_view message);

/// A user's text with its control characters replaced, so that it cannot command a terminal.
std::string printable(std::string_view text);

/// "1 page" or "4096 pages".
std::string counted(unsigned long long count, std::string_view noun);

}  // namespace underfoot::cli
