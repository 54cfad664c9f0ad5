#include "checker/protocol/protocol.hpp"

#include "checker/protocol/archive.hpp"

namespace plumbline::protocol {
namespace {

Message message_of(const DriverRequest& request) {
  Message message{.kind = Message::Kind::driver_request, .text = request.library.data()};
  for (const DriverRequest::Frame& frame : std::span(request.frames).first(request.depth))
    message.finding.trace.push_back({frame.module.data(), frame.offset});
  return message;
}

}  // namespace

std::optional<Answer> send(Mailbox& mailbox, const Message& message) {
  return deliver(mailbox, Subject::message, pack(message));
}

Message decode(Subject subject, std::string_view letter) {
  if (subject == Subject::failure) return {.kind = Message::Kind::stop, .text = std::string(letter)};
  if (subject == Subject::limitation) return {.kind = Message::Kind::limitation, .text = std::string(letter)};
  if (subject == Subject::claim) return {.kind = Message::Kind::claim, .text = std::string(letter)};
  if (subject == Subject::driver_request) {
    DriverRequest request{};
    unpack(letter, request);
    return message_of(request);
  }
  Message message;
  unpack(letter, message);
  return message;
}

}  // namespace plumbline::protocol
