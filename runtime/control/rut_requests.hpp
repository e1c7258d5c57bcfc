// Saving, loading and resetting ruts, as requests. The side that asks has the files, and only
// tiles cross to the side that answers, so a server never opens a path for a client.
#pragma once

#include "runtime/control/requests.hpp"
#include "runtime/soil/rut_keeper.hpp"

namespace underfoot {

inline bool is_about_ruts(RequestKind kind) {
  return kind == RequestKind::read_ruts || kind == RequestKind::merge_ruts ||
         kind == RequestKind::reset_ruts;
}

/// Each throws Error.
Bytes answer_about_ruts(RutKeeper& keeper, RequestKind kind, std::span<const uint8_t> question);

void save_ruts(const Ask& ask, const RutGround& ground, const std::filesystem::path& path);
void load_ruts(const Ask& ask, const RutGround& ground, const std::filesystem::path& path);
/// A copy in a scratch file.
RutLog copy_ruts(const Ask& ask, const RutGround& ground);

}  // namespace underfoot
