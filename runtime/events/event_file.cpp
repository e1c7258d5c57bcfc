#include "runtime/events/event_file.hpp"

#include <algorithm>

#include "base/os/process.hpp"
#include "runtime/events/journal.hpp"
#include "runtime/events/scenario.hpp"

namespace underfoot {

namespace {

[[noreturn]] void refuse_file(const std::string& name) {
  throw Error(Fault::io, name + ": " + errno_text(errno) + "; check the path");
}

}  // namespace

Bytes read_event_bytes(const Descriptor& file, const std::string& name) {
  constexpr size_t kBlockBytes = 65536;
  Bytes bytes;
  // Growing would copy a long journal several times, and once more for the server's next event.
  bytes.reserve(std::min<uint64_t>(os::status_of(file).bytes, kMaxJournalBytes) + 2 * kBlockBytes);
  os::prefer_huge_pages(bytes.data(), bytes.capacity());
  while (bytes.size() <= kMaxScenarioBytes || is_journal(bytes)) {
    const size_t before = bytes.size();
    if (before > kMaxJournalBytes) {
      throw Error(Fault::limit, name + ": is larger than a journal's limit of " +
                                    size_text(kMaxJournalBytes) +
                                    "; check that it is the right file");
    }
    bytes.resize(before + kBlockBytes);
    const int64_t got = os::read_some(file, &bytes[before], kBlockBytes);
    if (got < 0) refuse_file(name);
    bytes.resize(before + got);
    if (got == 0) break;
  }
  return bytes;
}

EventFile read_event_file(const std::filesystem::path& path, const Database& database) {
  const std::string name = path.string();
  const Descriptor file = os::open(path, os::Access::stream);
  if (!file) refuse_file(name);
  Bytes bytes = read_event_bytes(file, name);
  if (!is_journal(bytes)) {
    return {parse_scenario({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, name)};
  }
  const Journal journal = parse_journal(std::move(bytes), name);
  check_journal_belongs(journal, name, database);
  return {cues_of(journal, name), true};
}

}  // namespace underfoot
