#include "checker/report/inbox.hpp"

#include <fmt/core.h>
#include <sys/shm.h>

#include <random>
#include <system_error>

namespace plumbline::report {
namespace {

void make_robust(pthread_mutex_t& mutex) {
  pthread_mutexattr_t kind{};
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutex, &kind);
}

}  // namespace

Inbox::Inbox() {
  const int number = shmget(IPC_PRIVATE, sizeof(Shared), SHM_NORESERVE | 0600);
  if (number >= 0) shared_ = static_cast<Shared*>(shmat(number, nullptr, 0));
  const int error = errno;
  shmctl(number, IPC_RMID, nullptr);  // Linux lets others attach until the last user has gone.
  if (number < 0 || reinterpret_cast<std::intptr_t>(shared_) == -1)
    throw std::system_error(error, std::generic_category(), "cannot make the memory that is shared with the program");
  std::random_device source;
  shared_->token = std::uniform_int_distribution<std::uint64_t>()(source);
  name_ = fmt::format("{}:{}", number, shared_->token);
  make_robust(shared_->mailbox.writer);
  make_robust(shared_->mailbox.launcher);
  pthread_mutex_lock(&shared_->mailbox.launcher);
}

Inbox::~Inbox() {
  close();
  shmdt(shared_);
}

void Inbox::take(const std::function<Answer(const Message&)>& answer) {
  Mailbox& mailbox = shared_->mailbox;
  if (mailbox.full == 0) return;
  letter_.resize(mailbox.offset);  // A first piece replaces what a killed writer left unfinished.
  letter_.append(mailbox.piece.data(), std::min(mailbox.total - mailbox.offset, mailbox.piece.size()));
  if (letter_.size() == mailbox.total) {
    Message message = protocol::decode(mailbox.subject, letter_);
    message.sender = mailbox.sender;
    mailbox.reply = 0;
    mailbox.answer = answer(message);
  }
  mailbox.full = 0;
  protocol::wake(mailbox.full);
}

void Inbox::reply(std::string_view text) const {
  Mailbox& mailbox = shared_->mailbox;
  mailbox.reply = text.copy(mailbox.piece.data(), mailbox.piece.size());
}

void Inbox::close() {
  if (std::exchange(open_, false)) pthread_mutex_unlock(&shared_->mailbox.launcher);
}

}  // namespace plumbline::report
