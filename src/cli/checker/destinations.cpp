#include "cli/checker/destinations.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/file.h>

#include <cstring>
#include <stdexcept>
#include <tuple>

namespace plumbline::cli {
namespace {

std::string expanded(std::string_view pattern) {
  std::string path;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view code = pattern.substr(i, 2);
    path += code == "%p" ? std::to_string(getpid()) : std::string(1, pattern[i]);
    if (code == "%p" || code == "%%") ++i;
  }
  return path;
}

bool is_same(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

/// Opening a stream's file anew would write over what the program has put there.
std::optional<int> stream_named(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  struct stat named{};
  if (stat(path.c_str(), &named) != 0 || !S_ISREG(named.st_mode)) return std::nullopt;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    if (struct stat opened{}; fstat(stream, &opened) == 0 && is_same(named, opened)) return stream;
  return std::nullopt;
}

}  // namespace

void hold_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

Destination::Destination(std::string option, std::string_view pattern)
    : option_(std::move(option)),
      path_(expanded(pattern)),
      stream_(stream_named(path_)),
      descriptor_(stream_ ? fcntl(*stream_, F_DUPFD_CLOEXEC, 0)
                          : open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE)) {
  if (descriptor_.get() < 0 || fstat(descriptor_.get(), &file_) != 0) throw std::runtime_error(complaint());
  if ((fcntl(descriptor_.get(), F_GETFL) & O_ACCMODE) == O_RDONLY)
    throw std::runtime_error(fmt::format("{} {}: that stream is closed", option_, path_));
}

void Destination::require_apart_from(const Destination& other) const {
  // A terminal and /dev/null take any number of reports, and two streams are the caller's to keep apart.
  const bool collide =
      stream_ && other.stream_ ? stream_ == other.stream_ : is_same(file_, other.file_) && !S_ISCHR(file_.st_mode);
  if (collide)
    throw std::invalid_argument(
        fmt::format("{} and {} both name {}; give each report a file of its own", other.option_, option_, path_));
}

void Destination::require_apart_from(const std::string& input) const {
  if (struct stat read{}; is_own_file() && stat(input.c_str(), &read) == 0 && is_same(file_, read))
    throw std::invalid_argument(fmt::format("{} would overwrite {}, which this run reads", option_, input));
}

void Destination::claim() const {
  if (!is_own_file()) return;
  // Some file systems have no locks, and that is no failure.
  if (flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw std::runtime_error(
        fmt::format("{}: another run is writing {}; put %p in the name to give each its own", option_, path_));
  if (ftruncate(descriptor_.get(), 0) != 0) throw std::runtime_error(complaint());
}

bool Destination::write(std::string_view text) {
  while (!text.empty() && !failure_) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_.get(), text.data(), text.size()));
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {  // The program has made a stream that it shares non-blocking.
      pollfd ready{descriptor_.get(), POLLOUT, 0};
      poll(&ready, 1, -1);
    } else {
      failure_ = complaint();
    }
  }
  return text.empty();
}

void Destination::write_document(std::string_view text) {
  if (!write(text) && is_own_file()) std::ignore = ftruncate(descriptor_.get(), 0);
}

bool Destination::is_terminal() const { return isatty(descriptor_.get()) != 0; }

std::string Destination::complaint() const {
  return fmt::format("cannot write {}: {}", path_ == "-" ? "standard output" : path_, std::strerror(errno));
}

}  // namespace plumbline::cli
