#include "library/io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <utility>

#include "library/io/matrix_file.hpp"

namespace plumbline::io {
namespace {

namespace fs = std::filesystem;

/// True of what a rename must not replace. /dev/stdout and its kin may lead to a file that the shell holds open.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/") || fs::is_other(path, ignored);
}

/// Follows links, even to a file that does not exist yet, so that the link itself survives.
fs::path resolve(fs::path path) {
  constexpr int most_links = 40;  // the kernel's own limit
  std::error_code ignored;
  for (int links = 0; links < most_links && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  if (path == "-") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (is_stream(path)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    descriptor_ = open_temporary();
  }
  if (descriptor_ < 0) fail();
  stream_ = gzdopen(descriptor_, path.ends_with(".gz") ? "wb" : "wbT");  // T: as it is
  if (stream_ == nullptr) throw std::bad_alloc();
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) gzclose(stream_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::require_writable(const std::string& path) {
  if (!is_stream(path)) (void)OutputFile(path);
}

int OutputFile::open_temporary() {
  target_ = resolve(name_);
  // A rename would go through where the file's own permissions forbid writing; opening it asks them.
  const int existing = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  if (existing >= 0) close(existing);
  if (existing < 0 && (errno != ENOENT || target_.empty())) return -1;

  // open() applies the umask, which cannot be read without changing it under the program's other threads.
  struct stat old{};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  std::uint64_t tag = 0;
  if (getentropy(&tag, sizeof tag) != 0) return -1;
  std::string temporary = fs::path(target_).replace_filename(fmt::format(".plumbline-{:x}", tag));
  const int descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
  if (descriptor < 0) return -1;
  temporary_ = std::move(temporary);
  if (replaces) fchmod(descriptor, old.st_mode & 0777U);  // some file systems have no modes, and that is no failure
  return descriptor;
}

void OutputFile::write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail();
}

void OutputFile::finish() {
  if (stream_ == nullptr) return;
  if (gzflush(stream_, Z_FINISH) != Z_OK || (!temporary_.empty() && fsync(descriptor_) != 0)) fail();
  if (gzclose(std::exchange(stream_, nullptr)) != Z_OK) fail();
}

void OutputFile::commit() {
  finish();
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

bool OutputFile::clashes_with(const OutputFile& other) const {
  if (target_.empty() || other.target_.empty()) return false;
  return fs::weakly_canonical(fs::absolute(target_)) == fs::weakly_canonical(fs::absolute(other.target_));
}

void OutputFile::fail() const { throw FileError(fmt::format("{}: cannot write: {}", name_, std::strerror(errno))); }

}  // namespace plumbline::io
