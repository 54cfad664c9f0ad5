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
  /// Ends the writing. Whatever can go wrong for want of space has done so by now.
  void finish();
  /// Finishes, and puts the contents in their place.
  void commit();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether the commit of one would undo that of the other.
  [[nodiscard]] bool clashes_with(const OutputFile& other) const;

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
