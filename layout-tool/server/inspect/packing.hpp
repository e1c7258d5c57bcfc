// Arrays for the page, as it reads them into typed arrays.
#pragma once

#include <string>
#include <vector>

namespace underfoot::tool {

/// The bytes of each array, one after the other.
template <class... Items>
std::string packed(const std::vector<Items>&... arrays) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(arrays.data()), arrays.size() * sizeof(Items)), ...);
  return bytes;
}

inline constexpr const char* kPackedType = "application/octet-stream";

}  // namespace underfoot::tool
