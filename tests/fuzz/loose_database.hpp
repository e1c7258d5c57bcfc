// A database in a form that survives mutation: no offsets, checksums or compression.
//
// It is a run of chunks, each a kind (1 byte), a length (2 bytes) and that many bytes. A chunk is a
// part, or a page (its key, its sheet count and its plain body), or the plain body of a hazard
// tile, or bytes to XOR into the page index, the directory or the header before their checksums are
// taken.
#pragma once

#include <string>
#include <string_view>

namespace underfoot::testing {

/// The loose form of a sound .ufdb file.
std::string loosened(std::string_view file);
/// A .ufdb file whose checksums are all right, from any bytes.
std::string framed(std::string_view loose);

}  // namespace underfoot::testing
