// A destination that changes only once all of its new contents are safely written.
#pragma once

#include <string>
#include <string_view>

struct gzFile_s;

namespace plumbline::io {

/// "-" is standard output, and a name that ends in ".gz" is gzipped. Devices and pipes are written as they are.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without a commit(), leaves the destination as it was.
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

  /// Throws now what the constructor would throw later, so that a mistyped name does not cost a computation.
  static void require_writable(const std::string& path);

 private:
  int open_temporary();
  [[noreturn]] void fail() const;

  std::string name_;
  std::string target_;     ///< links resolved
  std::string temporary_;  ///< empty when writing directly
  int descriptor_ = -1;    ///< owned by stream_
  gzFile_s* stream_ = nullptr;
};

}  // namespace plumbline::io
