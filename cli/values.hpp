// The kinds of value on a command line. Each parse_value() ignores the locale, and throws Error
// unless the whole text is one such value.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "format/lattice.hpp"

namespace underfoot::cli {

/// An amount of memory: 256M, 1.5G, 64MiB or plain bytes. K, M, G and T are powers of 1024.
struct Size {
  uint64_t bytes = 0;
};

/// Not empty.
void parse_value(const std::string& text, std::string& out);
void parse_value(const std::string& text, std::filesystem::path& out);
/// Finite.
void parse_value(const std::string& text, double& out);
void parse_value(const std::string& text, int& out);
void parse_value(const std::string& text, int64_t& out);
void parse_value(const std::string& text, uint32_t& out);
void parse_value(const std::string& text, uint64_t& out);
void parse_value(const std::string& text, Size& out);
/// X,Y
void parse_value(const std::string& text, Point& out);
/// XMIN,YMIN,XMAX,YMAX, with an area.
void parse_value(const std::string& text, Box& out);

template <class Value>
void parse_value(const std::string& text, std::optional<Value>& out) {
  parse_value(text, out.emplace());
}

/// Appends, for a repeatable option.
template <class Value>
void parse_value(const std::string& text, std::vector<Value>& out) {
  parse_value(text, out.emplace_back());
}

}  // namespace underfoot::cli
