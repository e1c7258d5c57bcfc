#include "runtime/control/rut_requests.hpp"

#include "runtime/control/socket.hpp"

namespace underfoot {

namespace {

void ask_for_ruts(const Ask& ask, const std::function<void(const RutRecordView&)>& take) {
  RutKey next;
  do {
    ByteWriter question;
    question.put(next);
    const Bytes answer = ask(RequestKind::read_ruts, question.take());
    next = ByteReader(answer).get<RutKey>();
    for (auto rest = std::span(answer).subspan(sizeof next); !rest.empty();) {
      take(take_rut_record(rest));
    }
  } while (next.bits != 0);
}

}  // namespace

Bytes answer_about_ruts(RutKeeper& keeper, RequestKind kind, std::span<const uint8_t> question) {
  ByteWriter out;
  if (kind == RequestKind::read_ruts) {
    const RutBatch batch = keeper.read_after(ByteReader(question).get<RutKey>());
    out.put(batch.next);
    out.put_bytes(batch.records.data(), batch.records.size());
  } else if (kind == RequestKind::merge_ruts) {
    keeper.merge(question);
  } else {
    keeper.reset();
  }
  return out.take();
}

void save_ruts(const Ask& ask, const RutGround& ground, const std::filesystem::path& path) {
  // A server would go on writing to the file that this one replaces, and lose its later ruts.
  const Descriptor old = os::open(path, os::Access::read);
  if (old && !os::try_lock(old) && errno == EWOULDBLOCK) {
    throw Error(Fault::busy,
                path.string() + ": a server keeps its ruts in it already; name another file");
  }
  ReplacingFile file(path);
  file.append(std::string(kRutHeaderBytes, '\0'));
  ask_for_ruts(ask, [&file](const RutRecordView& record) {
    file.append(record.bytes.data(), record.bytes.size());
  });
  const Bytes header = rut_header(ground, file.size());
  file.write_at(0, header.data(), header.size());
  file.commit();
}

void load_ruts(const Ask& ask, const RutGround& ground, const std::filesystem::path& path) {
  const Descriptor file = os::open(path, os::Access::read);
  if (!file || !os::status_of(file).is_regular) {
    throw Error(Fault::io, path.string() + ": cannot be opened: " +
                               (file ? "it is not an ordinary file" : errno_text(errno)) +
                               "; check the path and its permissions");
  }
  // The whole file is checked first, so that a damaged one changes nothing.
  const uint64_t end =
      read_rut_file(file, path.string(), ground, os::status_of(file).bytes,
                    [](const RutRecordView& record, uint64_t) { record.depths(); });
  Bytes batch;
  read_rut_file(file, path.string(), ground, end, [&](const RutRecordView& record, uint64_t) {
    batch.insert(batch.end(), record.bytes.begin(), record.bytes.end());
    if (batch.size() > kMaxRequestBytes / 8) ask(RequestKind::merge_ruts, std::exchange(batch, {}));
  });
  ask(RequestKind::merge_ruts, batch);
}

RutLog copy_ruts(const Ask& ask, const RutGround& ground) {
  RutLog copy = RutLog::scratch(ground);
  ask_for_ruts(ask, std::bind_front(&RutLog::append, &copy));
  return copy;
}

}  // namespace underfoot
