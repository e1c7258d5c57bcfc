#include "runtime/events/event_file.hpp"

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
  const Bytes bytes = read_event_bytes(file, name);
  if (!is_journal(bytes)) {
    return {parse_scenario({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, name)};
  }
  Journal journal = parse_journal(bytes, name);
  check_journal_belongs(journal, name, database);
  return {std::move(journal.events), true};
}

}  // namespace underfoot
