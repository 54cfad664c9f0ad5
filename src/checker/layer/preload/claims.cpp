// What a test runner calls, to learn which findings each test has caused: bindings/python/pytest_plumbline.py.
#include "checker/layer/preload/preload.hpp"

namespace plumbline::preload {

/// `stage` is a protocol::TestStage. Puts the text of the findings in `text`, as far as it fits, and gives its length;
/// or -1 if this process is not being checked.
INTERPOSED long plumbline_claim_findings(int stage, char* text, std::size_t room) {
  protocol::Shared* shared = session();
  if (shared == nullptr || !shared->setting("RUN").empty()) return -1;
  const auto letter = static_cast<char>(stage);
  if (const layer::Services& layer = started_layer(); layer.settle != nullptr)
    layer.settle(static_cast<protocol::TestStage>(letter) == protocol::TestStage::begins);
  std::span reply(text, room);
  return deliver(shared->mailbox, protocol::Subject::claim, {&letter, 1}, &reply) ? static_cast<long>(reply.size())
                                                                                  : -1;
}

}  // namespace plumbline::preload
