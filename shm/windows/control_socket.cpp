// The control channel as a named pipe. Its name is random, and is kept in a file beside those of
// the segments, so no other user can take it first and no earlier server's clients are in its way.
#include "shm/control_socket.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/os/windows/win32.hpp"

namespace underfoot {

namespace {

constexpr DWORD kPipeBufferBytes = 64 << 10;

std::string pipe_path(const std::string& random_name) {
  return R"(\\.\pipe\underfoot-)" + random_name;
}

/// One read, write or wait for a client, which goes on in the background. Its event is set unless
/// it is under way, so a wait on that ends whenever there is something to do.
class PipeOperation {
 public:
  PipeOperation() : event_(win32::owned(::CreateEventW(nullptr, TRUE, TRUE, nullptr))) {
    if (!event_) throw Error(Fault::io, "cannot make an event: " + errno_text(errno));
  }
  PipeOperation(const PipeOperation&) = delete;
  PipeOperation& operator=(const PipeOperation&) = delete;
  /// The pipe must have been closed, which ends the operation.
  ~PipeOperation() { wait(); }

  /// Unless one is under way, starts `call` with its OVERLAPPED. Then says how far it has come.
  template <class Call>
  Transfer advance(Call call) {
    if (!is_under_way_) {
      state_ = {};
      state_.hEvent = win32::handle_of(event_);
      if (call(&state_) == 0 && ::GetLastError() != ERROR_IO_PENDING) {
        const DWORD code = ::GetLastError();
        ::SetEvent(state_.hEvent);
        return code == ERROR_PIPE_CONNECTED ? Transfer::done : Transfer::closed;
      }
      is_under_way_ = true;
    }
    if (::WaitForSingleObject(state_.hEvent, 0) != WAIT_OBJECT_0) return Transfer::would_block;
    is_under_way_ = false;
    return state_.Internal == 0 ? Transfer::done : Transfer::closed;
  }
  void wait() const {
    if (is_under_way_) ::WaitForSingleObject(win32::handle_of(event_), INFINITE);
  }

  /// Of one that is done.
  size_t bytes_moved() const { return state_.InternalHigh; }
  os::Awaited awaited() const { return {&event_}; }

 private:
  Descriptor event_;
  OVERLAPPED state_{};
  bool is_under_way_ = false;
};

Descriptor new_pipe(const std::string& path, DWORD flags) {
  return win32::owned(
      ::CreateNamedPipeA(path.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                         PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                         kPipeBufferBytes, kPipeBufferBytes, 0, win32::for_this_user()));
}

}  // namespace

struct ControlConnection::End {
  /// The system uses these after a call has returned, so they cannot be the caller's.
  std::vector<uint8_t> incoming = std::vector<uint8_t>(kPipeBufferBytes), outgoing;
  std::span<const uint8_t> unread;
  PipeOperation reading, writing;
  /// Declared last, so that it is closed first. The other end can still read what was sent.
  Descriptor pipe;
};

ControlConnection ControlConnection::to_server(const SegmentNames& names) {
  const Descriptor file = os::open(SegmentFile::path_of(names.control), os::Access::read);
  std::string name(32, '0');
  if (file) os::read_at(file, 0, name.data(), name.size());
  const std::string path = pipe_path(name);
  const auto end = std::make_shared<End>();
  // The last two flags keep whoever is at the other end from acting as this user.
  HANDLE opened =
      ::CreateFileA(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                    FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, nullptr);
  if (opened == INVALID_HANDLE_VALUE && ::GetLastError() == ERROR_PIPE_BUSY) return {};
  end->pipe = win32::owned(opened);
  const int code = end->pipe ? EACCES : errno;
  if (end->pipe && win32::belongs_to_this_user(end->pipe)) return ControlConnection(end);
  if (code == ENOENT) {
    throw Error(Fault::no_server, names.subject() + "is not running; start `underfoot-serve FILE " +
                                      "--name " + names.server + "`");
  }
  throw Error(Fault::permission, names.subject() + "cannot be reached at " + path + ": " +
                                     errno_text(code) + "; run as the server's user");
}

Transfer ControlConnection::send_some(std::span<const uint8_t> bytes, size_t& at) {
  End& end = *end_;
  while (at < bytes.size()) {
    const Transfer result = end.writing.advance([&](OVERLAPPED* state) {
      const auto next = bytes.subspan(at, std::min<size_t>(bytes.size() - at, kPipeBufferBytes));
      end.outgoing.assign(next.begin(), next.end());
      return ::WriteFile(win32::handle_of(end.pipe), end.outgoing.data(), next.size(), nullptr,
                         state);
    });
    if (result != Transfer::done) return result;
    at += end.writing.bytes_moved();
  }
  return Transfer::done;
}

Transfer ControlConnection::receive_some(std::span<uint8_t> bytes, size_t& at) {
  End& end = *end_;
  while (at < bytes.size()) {
    if (end.unread.empty()) {
      const Transfer result = end.reading.advance([&](OVERLAPPED* state) {
        return ::ReadFile(win32::handle_of(end.pipe), end.incoming.data(), end.incoming.size(),
                          nullptr, state);
      });
      if (result != Transfer::done) return result;
      end.unread = std::span(end.incoming).first(end.reading.bytes_moved());
    }
    const size_t count = std::min(end.unread.size(), bytes.size() - at);
    std::copy_n(end.unread.begin(), count, &bytes[at]);
    end.unread = end.unread.subspan(count);
    at += count;
  }
  return Transfer::done;
}

void ControlConnection::shut_down() {
  // A read is under way. So a write at the other end either completes it, or finds the pipe closed.
  end_->pipe = {};
  end_->reading.wait();
}

os::Awaited ControlConnection::awaited(bool to_send) const {
  return (to_send ? end_->writing : end_->reading).awaited();
}

struct ControlSocket::Listener {
  std::string path;
  PipeOperation connecting;
  /// The instance that the next client gets. Others are told that the pipe is busy, and try again.
  Descriptor pipe;
};

ControlSocket::ControlSocket(const SegmentNames& names) : listener_(std::make_shared<Listener>()) {
  const std::string name = win32::random_name(), file_path = SegmentFile::path_of(names.control);
  listener_->path = pipe_path(name);
  listener_->pipe = new_pipe(listener_->path, FILE_FLAG_FIRST_PIPE_INSTANCE);
  const Descriptor file = listener_->pipe ? os::open(file_path, os::Access::update) : Descriptor();
  if (!file || !os::write_at(file, 0, name.data(), name.size())) {
    throw Error(Fault::io, names.subject() + "cannot listen at " + file_path + ": " +
                               errno_text(errno) +
                               "; remove what is there, or choose another name");
  }
}

ControlConnection ControlSocket::accept() {
  Listener& listener = *listener_;
  const Transfer result = listener.connecting.advance([&](OVERLAPPED* state) {
    return ::ConnectNamedPipe(win32::handle_of(listener.pipe), state);
  });
  if (result == Transfer::would_block) {
    errno = EAGAIN;
    return {};
  }
  // A client that has already gone is taken too, and the first read finds that out. The next
  // instance is made first, so that the name is never missing.
  Descriptor next = new_pipe(listener.path, 0);
  if (!next) return {};
  const auto end = std::make_shared<ControlConnection::End>();
  end->pipe = std::exchange(listener.pipe, std::move(next));
  return ControlConnection(end);
}

os::Awaited ControlSocket::awaited() const {
  return listener_->connecting.awaited();
}

}  // namespace underfoot
