#include "checker/report/site_filter.hpp"

#include <fmt/format.h>

#include <charconv>
#include <filesystem>

namespace plumbline::report {
namespace {

namespace fs = std::filesystem;

}  // namespace

SiteFilter::SiteFilter(const std::string& place) : place_(place) {
  const std::size_t colon = place.rfind(':');
  const char* end = place.data() + place.size();
  if (colon == std::string::npos || colon == 0 || std::from_chars(&place[colon + 1], end, line_).ptr != end ||
      line_ < 1)
    throw std::invalid_argument(fmt::format("--at takes FILE:LINE, such as fit.cpp:41, not '{}'", place));
  file_ = fs::path(place.substr(0, colon)).lexically_normal();
}

bool SiteFilter::is_in_file(const Location& location) const {
  const std::string path = "/" + fs::path(location.file).lexically_normal().relative_path().string();
  std::error_code ignored;
  return path == file_ || path.ends_with("/" + file_) || fs::equivalent(location.file, file_, ignored);
}

bool SiteFilter::admits(const Backtrace& backtrace) {
  bool found = false;
  for (const Location& frame : backtrace) {
    saw_lines_ = saw_lines_ || frame.is_users() || frame.is_script();
    if (frame.line == 0 || !is_in_file(frame)) continue;
    lines_in_file_.insert(frame.line);
    found = found || frame.line == line_;
  }
  admitted_ = admitted_ || found;
  return found;
}

std::string SiteFilter::complaint() const {
  if (admitted_) return "";
  const std::string text = fmt::format("--at {} names no call that it applies to", place_);
  if (!lines_in_file_.empty())
    return fmt::format("{}; in that file they are at line {}", text, fmt::join(lines_in_file_, ", "));
  return saw_lines_ ? text + "; none was made in that file" : text + "; it needs a program that was compiled with -g";
}

}  // namespace plumbline::report
