// The parameters of an interaction, in the encodings of IEEE 1516.2-2010.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace underfoot::hla {

/// The bytes of each, by its name. One that is left out is not given.
using Parameters = std::map<std::string, std::string>;

/// HLAinteger32BE or HLAinteger64BE, with 4 or 8 bytes.
std::string encode_integer(uint64_t value, size_t bytes);
/// HLAfloat64BE, or a fixed record of them.
std::string encode_floats(std::span<const double> values);
/// A variable array of records of x and y.
std::string encode_line(std::span<const double> xy);
/// HLAunicodeString, from UTF-8.
std::string encode_text(const std::string& text);

/// Each throws Error, which names the parameter, if its bytes are malformed. One that is left out
/// reads as 0 or as empty.
uint64_t decode_integer(const Parameters& parameters, const char* name, size_t bytes);
void decode_floats(const Parameters& parameters, const char* name, std::span<double> out);
std::vector<double> decode_line(const Parameters& parameters, const char* name);
std::string decode_text(const Parameters& parameters, const char* name);

}  // namespace underfoot::hla
