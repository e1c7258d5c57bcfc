#include "shm/control_socket.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.hpp"

namespace underfoot {
namespace {

/// bind() or connect().
int call_at(int (*call)(int, const sockaddr*, socklen_t), const Descriptor& socket,
            const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

Descriptor new_socket(const SegmentNames& names) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) {
    throw Error(Fault::io, names.subject() + "cannot make a socket: " + errno_text(errno) +
                               "; check this process's limit of open files (ulimit -n)");
  }
  return socket;
}

Descriptor listen_for_requests(const SegmentNames& names) {
  const std::string path = SegmentFile::path_of(names.control);
  Descriptor socket = new_socket(names);
  struct stat cursors {};
  ::unlink(path.c_str());
  // Nobody can connect before listen(), so the mode that bind() gives does not matter.
  if (::stat(SegmentFile::path_of(names.cursors).c_str(), &cursors) != 0 ||
      call_at(::bind, socket, path) != 0 ||
      ((cursors.st_mode & S_IWGRP) != 0 &&
       ::chown(path.c_str(), static_cast<uid_t>(-1), cursors.st_gid) != 0) ||
      ::chmod(path.c_str(), cursors.st_mode & 0660) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    throw Error(Fault::io, names.subject() + "cannot listen at " + path + ": " + errno_text(errno) +
                               "; remove what is there, or choose another name");
  }
  return socket;
}

Descriptor connect_to_server(const SegmentNames& names) {
  const std::string path = SegmentFile::path_of(names.control);
  struct stat control {};
  struct stat terrain {};
  const bool exists = ::lstat(path.c_str(), &control) == 0 &&
                      ::stat(SegmentFile::path_of(names.terrain).c_str(), &terrain) == 0;
  if (exists && (!S_ISSOCK(control.st_mode) || control.st_uid != terrain.st_uid)) {
    throw Error(Fault::permission, names.subject() + path + " is not its socket; remove that file");
  }
  Descriptor socket = new_socket(names);
  if (exists && call_at(::connect, socket, path) == 0) return socket;
  const int code = exists ? errno : ENOENT;
  if (code == EAGAIN || code == EINTR) return {};
  if (code == ENOENT || code == ECONNREFUSED) {
    throw Error(Fault::no_server, names.subject() + "is not running; start `underfoot serve FILE " +
                                      "--name " + names.server + "`");
  }
  throw Error(Fault::permission, names.subject() + "cannot be reached at " + path + ": " +
                                     errno_text(code) +
                                     "; run as the server's user, or serve with --group");
}

template <class Move>
Transfer transfer(size_t bytes, size_t& at, Move move) {
  while (at < bytes) {
    const ssize_t moved = TEMP_FAILURE_RETRY(move());
    if (moved <= 0) return moved < 0 && errno == EAGAIN ? Transfer::would_block : Transfer::closed;
    at += moved;
  }
  return Transfer::done;
}

}  // namespace

struct ControlConnection::End {
  Descriptor socket;
};

ControlConnection ControlConnection::to_server(const SegmentNames& names) {
  Descriptor socket = connect_to_server(names);
  return ControlConnection(socket ? std::make_shared<End>(End{std::move(socket)}) : nullptr);
}

Transfer ControlConnection::send_some(std::span<const uint8_t> bytes, size_t& at) {
  return transfer(bytes.size(), at, [&] {
    return ::send(end_->socket.get(), &bytes[at], bytes.size() - at, MSG_NOSIGNAL);
  });
}

Transfer ControlConnection::receive_some(std::span<uint8_t> bytes, size_t& at) {
  return transfer(bytes.size(), at,
                  [&] { return ::recv(end_->socket.get(), &bytes[at], bytes.size() - at, 0); });
}

void ControlConnection::shut_down() {
  ::shutdown(end_->socket.get(), SHUT_RDWR);
}

os::Awaited ControlConnection::awaited(bool to_send) const {
  return {&end_->socket, to_send};
}

struct ControlSocket::Listener {
  Descriptor socket;
};

ControlSocket::ControlSocket(const SegmentNames& names)
    : listener_(std::make_shared<Listener>(Listener{listen_for_requests(names)})) {}

ControlConnection ControlSocket::accept() {
  using End = ControlConnection::End;
  Descriptor socket(
      ::accept4(listener_->socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  return ControlConnection(socket ? std::make_shared<End>(End{std::move(socket)}) : nullptr);
}

os::Awaited ControlSocket::awaited() const {
  return {&listener_->socket};
}

}  // namespace underfoot
