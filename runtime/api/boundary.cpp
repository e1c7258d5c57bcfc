#include "runtime/api/boundary.hpp"

#include <array>
#include <cstdio>

#include "format/material.hpp"

namespace underfoot {

namespace {

static_assert(int(Fault::argument) == UF_ERR_ARGUMENT && int(Fault::io) == UF_ERR_IO &&
              int(Fault::format) == UF_ERR_FORMAT && int(Fault::version) == UF_ERR_VERSION &&
              int(Fault::no_server) == UF_ERR_NO_SERVER && int(Fault::memory) == UF_ERR_MEMORY &&
              int(Fault::no_cursor) == UF_ERR_NO_CURSOR && int(Fault::timeout) == UF_ERR_TIMEOUT &&
              int(Fault::loader_dead) == UF_ERR_LOADER_DEAD &&
              int(Fault::permission) == UF_ERR_PERMISSION && int(Fault::busy) == UF_ERR_BUSY &&
              int(Fault::bad_page) == UF_ERR_BAD_PAGE && int(Fault::internal) == UF_ERR_INTERNAL &&
              int(Fault::no_route) == UF_ERR_NO_ROUTE && int(Fault::limit) == UF_ERR_LIMIT);
static_assert(kWaterMaterial == UF_MATERIAL_WATER);

/// Fixed in size, so that reporting a lack of memory needs none.
thread_local std::array<char, 4096> last_error{};

}  // namespace

uf_result record_failure(Failure failure) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", failure.message);
  return static_cast<uf_result>(failure.fault);
}

void refuse_null(const char* call, const char* parameter) {
  throw Error(std::string(call) + ": `" + parameter + "` is NULL");
}

void refuse_size(const char* call) {
  throw Error(std::string(call) + ": struct_size is not set; set it to the sizeof its struct");
}

}  // namespace underfoot

const char* uf_last_error(void) {
  return underfoot::last_error.data();
}
