#include "library/io/source.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <utility>

#include "library/io/matrix_file.hpp"

namespace plumbline::io {
namespace {

/// One line on the terminal, drawn once a read has lasted long enough to be noticed, and wiped when it ends.
class Progress {
 public:
  explicit Progress(ShowProgress show) : on_terminal_(show != ShowProgress::no && isatty(STDERR_FILENO) != 0) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }

  void show(const std::string& name, double done, double total) {
    if (!on_terminal_ || Clock::now() < next_) return;
    const std::string amount =
        total > 0 ? fmt::format("{:.0f}%", 100 * done / total) : fmt::format("{:.0f} MB", done / 1e6);
    fmt::print(stderr, "\r\033[Kreading {}: {}", name, amount);
    drawn_ = true;
    next_ = Clock::now() + std::chrono::milliseconds(100);
  }

 private:
  using Clock = std::chrono::steady_clock;
  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
};

class FileSource : public Source {
 public:
  FileSource(const std::string& path, ShowProgress show) : progress_(show) {
    name = path == "-" ? "standard input" : path;
    const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw FileError(fmt::format("{}: cannot open: {}", name, std::strerror(errno)));
    file_.reset(gzdopen(descriptor, "rb"));
    if (!file_) throw std::bad_alloc();

    struct stat status{};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
      constexpr double best_deflate_ratio = 1032;  // a match of 258 bytes costs at least two bits
      stored_bytes = static_cast<double>(status.st_size);
      most_bytes = stored_bytes * (gzdirect(file_.get()) != 0 ? 1 : best_deflate_ratio);
    }
  }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file_.get());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw FileError(fmt::format("{}: cannot read: {}", name, std::strerror(errno)));
    if (status == Z_BUF_ERROR) throw FileError(name + ": the gzip data is cut short");
    if (status != Z_OK) throw FileError(name + ": the gzip data is damaged");
    delivered_bytes_ += static_cast<double>(count);
    progress_.show(name, stored_bytes > 0 ? static_cast<double>(gzoffset(file_.get())) : delivered_bytes_,
                   stored_bytes);
    return count;
  }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
  double delivered_bytes_ = 0;
  Progress progress_;
};

class TextSource : public Source {
 public:
  TextSource(std::string_view text, std::string text_name) : rest_(text) {
    name = std::move(text_name);
    most_bytes = static_cast<double>(text.size());
  }

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<Source> open_file(const std::string& path, ShowProgress show) {
  return std::make_unique<FileSource>(path, show);
}

std::unique_ptr<Source> open_text(std::string_view text, std::string name) {
  return std::make_unique<TextSource>(text, std::move(name));
}

}  // namespace plumbline::io
