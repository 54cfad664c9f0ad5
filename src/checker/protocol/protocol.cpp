#include "checker/protocol/protocol.hpp"

#include <cstring>
#include <stdexcept>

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

Message message_of(const DriverRequest& request) {
  Message message{.kind = Message::Kind::driver_request, .text = request.library.data()};
  for (const DriverRequest::Frame& frame : std::span(request.frames).first(request.depth))
    message.finding.trace.push_back({frame.module.data(), frame.offset});
  return message;
}

}  // namespace

std::optional<Answer> send(Mailbox& mailbox, const Message& message) {
  Writer writer;
  transfer(writer, message);
  return deliver(mailbox, Subject::message, writer.bytes);
}

Message decode(Subject subject, std::string_view letter) {
  if (subject == Subject::failure) return {.kind = Message::Kind::stop, .text = std::string(letter)};
  Reader reader{letter};
  if (subject == Subject::driver_request) {
    DriverRequest request{};
    reader.raw(&request, sizeof request);
    return message_of(request);
  }
  Message message;
  transfer(reader, message);
  return message;
}

}  // namespace plumbline::report
