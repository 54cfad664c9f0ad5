#include "report/protocol.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "report/descriptor.hpp"

namespace plumbline::report {
namespace {

struct Writer {
  std::string bytes;

  void raw(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }
  template <class Sequence> void length(const Sequence& sequence) {
    const std::size_t size = sequence.size();
    raw(&size, sizeof size);
  }
};

struct Reader {
  std::string_view bytes;

  void raw(void* data, std::size_t size) {
    if (size > bytes.size()) throw std::length_error("message cut short");
    std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  template <class Sequence> void length(Sequence& sequence) {
    std::size_t size = 0;
    raw(&size, sizeof size);
    if (size > bytes.size()) throw std::length_error("message cut short");
    sequence.resize(size);
  }
};

/// Writes or reads the values, so that the two directions cannot disagree.
template <class Stream, class T, class... Rest> void transfer(Stream& stream, T& value, Rest&... rest) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_scalar_v<T>) {
    stream.raw(&value, sizeof value);
  } else if constexpr (std::is_same_v<Plain, Message>) {
    auto& f = value.finding;
    transfer(stream, value.kind, value.counter, value.time, value.rank, value.text, f.rule, f.severity, f.routine,
             f.headline, f.evidence, f.fix, f.changes, f.trace, f.mentions);
  } else if constexpr (requires { value.size(); }) {
    stream.length(value);
    if constexpr (std::is_same_v<Plain, std::string>) {
      stream.raw(value.data(), value.size());
    } else {
      for (auto& item : value) transfer(stream, item);
    }
  } else {
    auto& [first, second] = value;
    transfer(stream, first, second);
  }
  if constexpr (sizeof...(rest) > 0) transfer(stream, rest...);
}

/// Binds or connects. The path goes through the open folder, because a socket's address holds only 107 characters.
bool attach(int socket, const std::string& session, int (*how)(int, const sockaddr*, socklen_t)) {
  const Descriptor folder(open(session.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{AF_UNIX, {}};
  ("/proc/self/fd/" + std::to_string(folder.get()) + "/socket").copy(address.sun_path, sizeof address.sun_path - 1);
  return TEMP_FAILURE_RETRY(how(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address)) == 0;
}

[[noreturn]] void fail(const std::string& session) { throw std::system_error(errno, std::generic_category(), session); }

}  // namespace

Counters& map_counters(const std::string& session, bool create) {
  const Descriptor file(open((session + "/counters").c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0600));
  if (file.get() < 0 || (create && ftruncate(file.get(), sizeof(Counters)) != 0)) fail(session);
  void* memory = mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) fail(session);
  return *static_cast<Counters*>(memory);
}

// One connection a message: messages are rare, and the program may close any descriptor that the layer kept.
std::optional<Answer> send(const std::string& session, const Message& message) {
  const Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!attach(connection.get(), session, connect)) return std::nullopt;
  Writer writer;
  transfer(writer, message);
  for (std::string_view rest = writer.bytes; !rest.empty();) {
    const auto sent = TEMP_FAILURE_RETRY(::send(connection.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return std::nullopt;
    rest.remove_prefix(sent);
  }
  shutdown(connection.get(), SHUT_WR);
  Answer answer = Answer::go_on;
  if (TEMP_FAILURE_RETRY(read(connection.get(), &answer, 1)) != 1) return std::nullopt;
  return answer;
}

int listen(const std::string& session) {
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (!attach(listener, session, bind) || ::listen(listener, SOMAXCONN) != 0) fail(session);
  return listener;
}

std::optional<Message> receive(int connection) {
  std::string bytes;
  std::array<char, 4096> buffer{};
  for (long got = 0; (got = TEMP_FAILURE_RETRY(read(connection, buffer.data(), buffer.size()))) > 0;)
    bytes.append(buffer.data(), got);
  try {
    Reader reader{bytes};
    Message message;
    transfer(reader, message);
    return message;
  } catch (const std::length_error&) {
    return std::nullopt;  // The sender was killed while it wrote.
  }
}

}  // namespace plumbline::report
