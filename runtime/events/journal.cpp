#include "runtime/events/journal.hpp"

#include <algorithm>
#include <cmath>

#include "format/database.hpp"

namespace underfoot {
namespace {

constexpr std::array<uint8_t, 8> kJournalMagic{'U', 'F', 'J', 'L', '\r', '\n', 0x1A, '\n'};

struct JournalHeader {
  std::array<uint8_t, 8> magic;
  uint32_t version, reserved;
  std::array<char, 32> content_hash;
  uint64_t checksum;
};
static_assert(sizeof(JournalHeader) == kJournalHeaderBytes);

/// The length has a check of its own, or damage to it would pass for a torn end.
struct RecordHead {
  uint32_t bytes, check;
};

enum class RecordKind : uint32_t { event = 1, start = 2 };

uint32_t check_of_length(uint32_t bytes) {
  return static_cast<uint32_t>(checksum_of(&bytes, sizeof bytes));
}

uint64_t checksum_of_header(const JournalHeader& header) {
  return checksum_of(&header, offsetof(JournalHeader, checksum));
}

Bytes framed(ByteWriter& content, JournalEnd& end) {
  const Bytes payload = content.take();
  const auto length = static_cast<uint32_t>(payload.size());
  end.checksum = checksum_of(payload.data(), length, end.checksum);
  end.bytes += sizeof(RecordHead) + length + sizeof end.checksum;
  ByteWriter out;
  out.put(RecordHead{length, check_of_length(length)});
  out.put_bytes(payload.data(), length);
  out.put(end.checksum);
  return out.take();
}

/// A crash can leave a file longer than what reached the disk, and the rest then reads as zeros.
bool is_unwritten(std::span<const uint8_t> bytes) {
  return std::all_of(bytes.begin(), bytes.end(), [](uint8_t byte) { return byte == 0; });
}

void read_header(std::span<const uint8_t> bytes, const std::string& name, Journal& journal) {
  if (!is_journal(bytes)) {
    throw Error(Fault::format, name + ": is not a journal; check that it is the right file");
  }
  const std::string damaged = name + ": the journal's header is damaged; restore it from a copy";
  if (bytes.size() < sizeof(JournalHeader)) throw Error(Fault::format, damaged);
  const auto header = ByteReader(bytes).get<JournalHeader>();
  if (header.magic != kJournalMagic || header.checksum != checksum_of_header(header)) {
    throw Error(Fault::format, damaged);
  }
  if (header.version != kJournalVersion) {
    throw Error(Fault::version, name + ": is a journal of version " +
                                    std::to_string(header.version) + ", and this release reads " +
                                    std::to_string(kJournalVersion) + "; use a newer one");
  }
  journal.content_hash.assign(header.content_hash.begin(), header.content_hash.end());
  journal.end = {sizeof header, header.checksum};
}

/// Adds the place of an event in the file to `starts`.
void read_payload(std::span<const uint8_t> payload, Journal& journal, std::vector<size_t>& starts) {
  ByteReader in(payload);
  const auto kind = in.get<RecordKind>();
  if (kind == RecordKind::start) {
    const auto start = in.get<RunStart>();
    require(std::isfinite(start.time) && start.time >= 0 && std::isfinite(start.unix_time),
            "it has an impossible time");
    in.expect_end();
    journal.last_start = start;
    return;
  }
  require(kind == RecordKind::event, "it is of no known kind");
  get_timed_event(in);
  in.expect_end();
  starts.push_back(journal.end.bytes + sizeof(RecordHead) + sizeof kind);
}

/// False if `rest` is no more than a torn record.
bool read_record(std::span<const uint8_t> rest, Journal& journal, std::vector<size_t>& starts) {
  if (rest.size() < sizeof(RecordHead)) return false;
  ByteReader in(rest);
  const auto head = in.get<RecordHead>();
  if (head.check != check_of_length(head.bytes)) {
    require(is_unwritten(rest.subspan(sizeof head)), "its length fails its check");
    return false;
  }
  const size_t whole = sizeof head + size_t{head.bytes} + sizeof(uint64_t);
  if (rest.size() < whole) return false;
  const std::span<const uint8_t> payload = in.get_bytes(head.bytes);
  const uint64_t checksum = checksum_of(payload.data(), payload.size(), journal.end.checksum);
  if (const auto stored = in.get<uint64_t>(); stored != checksum) {
    require(stored == 0 && rest.size() == whole, "it fails its checksum");
    return false;
  }
  read_payload(payload, journal, starts);
  journal.end = {journal.end.bytes + whole, checksum};
  return true;
}

}  // namespace

bool is_journal(std::span<const uint8_t> first_bytes) {
  constexpr size_t kLetters = 4;
  return first_bytes.size() >= kLetters &&
         std::equal(kJournalMagic.begin(), kJournalMagic.begin() + kLetters, first_bytes.begin());
}

Journal parse_journal(Bytes bytes, const std::string& name) {
  Journal journal;
  read_header(bytes, name, journal);
  std::vector<size_t> starts;
  try {
    while (read_record(std::span(bytes).subspan(journal.end.bytes), journal, starts)) continue;
  } catch (const Error& error) {
    const std::string place = std::to_string(journal.end.bytes);
    throw Error(Fault::format, name + ": the record at byte " + place + " is damaged: " +
                                   error.what() + "; restore the journal from a copy, or take " +
                                   "the events before it (" + std::to_string(starts.size()) +
                                   ") with `head -c " + place + "` into a new file");
  }
  journal.events = EventLog(std::move(bytes), std::move(starts));
  return journal;
}

std::vector<Cue> cues_of(const Journal& journal, const std::string& name) {
  std::vector<Cue> cues;
  cues.reserve(journal.events.size());
  for (uint32_t index = 0; index < journal.events.size(); ++index) {
    cues.push_back({journal.events.at(index), name + ": event " + std::to_string(index + 1)});
  }
  return cues;
}

void check_journal_belongs(const Journal& journal, const std::string& name,
                           const Database& database) {
  if (journal.content_hash == database.content_hash()) return;
  throw Error(name + ": is the journal of another database, with content " + journal.content_hash +
              ", and " + database.path().string() + " has " + database.content_hash() +
              "; use the database that it was written with, or another journal");
}

Bytes journal_header(const std::string& content_hash, JournalEnd& end) {
  JournalHeader header{kJournalMagic, kJournalVersion, 0, {}, 0};
  content_hash.copy(header.content_hash.data(), header.content_hash.size());
  header.checksum = checksum_of_header(header);
  end = {sizeof header, header.checksum};
  ByteWriter out;
  out.put(header);
  return out.take();
}

Bytes journal_record(const TimedEvent& timed, JournalEnd& end) {
  ByteWriter content;
  content.put(RecordKind::event);
  put_timed_event(content, timed);
  return framed(content, end);
}

Bytes journal_record(RunStart start, JournalEnd& end) {
  ByteWriter content;
  content.put(RecordKind::start);
  content.put(start);
  return framed(content, end);
}

}  // namespace underfoot
