#include "shm/segment_file.hpp"

#include "base/error.hpp"
#include "format/file_layout.hpp"
#include "shm/soil_segment.hpp"

namespace underfoot {

namespace {

constexpr size_t kLongestName = 200;

/// The whole path of a socket must fit 107 bytes.
std::string short_form(const std::string& name) {
  return name.size() <= 80 ? name : hex_text(content_hash_of(name.data(), name.size()));
}

}  // namespace

SegmentNames::SegmentNames(const std::string& name)
    : server(name),
      terrain("underfoot." + name + ".terrain"),
      cursors("underfoot." + name + ".cursors"),
      soil("underfoot." + name + ".soil"),
      control("underfoot." + short_form(name) + ".control"),
      next_terrain(terrain + ".next"),
      next_cursors(cursors + ".next") {
  if (name.empty() || name.size() > kLongestName || name.find('/') != std::string::npos) {
    throw Error(subject() + "not a valid name; use 1 to " + std::to_string(kLongestName) +
                " bytes with no '/'");
  }
}

void remove_if_unused(const SegmentNames& names) noexcept {
  try {
    const auto terrain = SegmentFile::open(names.terrain, SegmentFile::kReadWrite);
    // The clients' byte comes first, so that no client mistakes this for a living loader.
    if (terrain && !terrain->is_locked_elsewhere(kLoaderByte) &&
        terrain->try_lock(kClientByte, LockKind::exclusive) &&
        terrain->try_lock(kLoaderByte, LockKind::exclusive) && terrain->is_named()) {
      remove_soil_if_spent(names);
      remove_segments(names);
    }
  } catch (const std::exception&) {
    // A client from the group may not remove them. The owner's next server will.
  }
}

void remove_segments(const SegmentNames& names) {
  SegmentFile::remove(names.next_cursors);
  SegmentFile::remove(names.next_terrain);
  SegmentFile::remove(names.control);
  SegmentFile::remove(names.cursors);
  SegmentFile::remove(names.terrain);
}

}  // namespace underfoot
