#include "checker/protocol/shared.hpp"

#include <linux/futex.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

namespace plumbline::protocol {
namespace {

/// How long either side may take to notice that the other has gone.
constexpr timespec longest_doze{0, 50'000'000};

bool is_heard(Mailbox& mailbox) {
  const int status = pthread_mutex_trylock(&mailbox.launcher);
  if (status == EOWNERDEAD) pthread_mutex_consistent(&mailbox.launcher);
  if (status == 0 || status == EOWNERDEAD) pthread_mutex_unlock(&mailbox.launcher);
  return status == EBUSY;
}

bool wait_until_empty(Mailbox& mailbox) {
  while (mailbox.full != 0) {
    if (!is_heard(mailbox)) return mailbox.full == 0;
    doze(mailbox.full, 1);
  }
  return true;
}

}  // namespace

std::string_view Shared::setting(std::string_view name) const {
  for (std::string_view entry = settings.data(); !entry.empty(); entry = entry.end() + 1)
    if (entry.starts_with(name) && entry.find('=') == name.size()) return entry.data() + name.size() + 1;
  return "";
}

Shared* join(const char* session) {
  char* rest = nullptr;
  const auto number = static_cast<int>(std::strtol(session, &rest, 10));
  shmid_ds segment{};
  errno = ESRCH;
  if (*rest != ':' || shmctl(number, IPC_STAT, &segment) != 0 || segment.shm_segsz != sizeof(Shared)) return nullptr;
  auto* shared = static_cast<Shared*>(shmat(number, nullptr, 0));
  if (reinterpret_cast<std::intptr_t>(shared) == -1) return nullptr;
  if (shared->token == std::strtoull(rest + 1, nullptr, 10)) return shared;
  shmdt(shared);
  return nullptr;
}

std::optional<Answer> deliver(Mailbox& mailbox, Subject subject, std::string_view letter, std::span<char>* reply) {
  const int programs_errno = errno;
  if (pthread_mutex_lock(&mailbox.writer) == EOWNERDEAD) pthread_mutex_consistent(&mailbox.writer);
  bool taken = wait_until_empty(mailbox);  // A writer that was killed may have left a piece.
  for (std::size_t offset = 0; taken && offset < letter.size(); offset += mailbox.piece.size()) {
    mailbox.subject = subject;
    mailbox.sender = getpid();
    mailbox.total = letter.size();
    mailbox.offset = offset;
    std::memcpy(mailbox.piece.data(), letter.data() + offset, std::min(letter.size() - offset, mailbox.piece.size()));
    mailbox.full = 1;
    ring(mailbox);
    taken = wait_until_empty(mailbox);
  }
  const Answer answer = mailbox.answer;
  if (taken && reply != nullptr) {
    *reply = reply->first(std::min(reply->size(), mailbox.reply));
    std::memcpy(reply->data(), mailbox.piece.data(), reply->size());
  }
  pthread_mutex_unlock(&mailbox.writer);
  errno = programs_errno;
  return taken ? std::optional(answer) : std::nullopt;
}

void doze(std::atomic<std::uint32_t>& word, std::uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT, value, &longest_doze);
}

void wake(std::atomic<std::uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX); }

void ring(Mailbox& mailbox) {
  ++mailbox.bell;
  wake(mailbox.bell);
}

}  // namespace plumbline::protocol
