// What mapping.cpp needs from each platform.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace underfoot {

/// Zeroed. Null on failure, with the cause in errno.
std::shared_ptr<void> map_private_memory(size_t bytes);
/// The way out, when Mapping::lock() has failed.
std::string how_to_lock_more();
/// Calls touch_pages() on this library's code and constants, and on the C library's.
void touch_code();

/// Reads a byte of each page. This one is the same on every platform.
void touch_pages(uintptr_t start, size_t bytes);

}  // namespace underfoot
