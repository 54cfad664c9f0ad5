#include "library/io/encoding.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include "library/io/matrix_file.hpp"

namespace plumbline::io {
namespace {

using AnyUnicode = rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>;

[[noreturn]] void refuse_bytes(const std::string& name) {
  throw FileError(name + ": this is not text; save it as CSV or Matrix Market");
}

}  // namespace

bool has_wide_characters(std::string_view start) {
  rapidjson::MemoryStream memory(start.data(), start.size());
  return AnyUnicode(memory).GetType() != rapidjson::kUTF8;
}

void require_text(std::string_view bytes, const std::string& name) {
  if (bytes.find('\0') != std::string_view::npos) refuse_bytes(name);
}

std::string decoded(std::string bytes, const std::string& name) {
  if (has_wide_characters(bytes)) {
    rapidjson::MemoryStream memory(bytes.data(), bytes.size());
    rapidjson::StringBuffer out;
    for (AnyUnicode in(memory); in.Peek() != 0 || in.Tell() < bytes.size();) {
      if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(in, out))
        refuse_bytes(name);
    }
    bytes.assign(out.GetString(), out.GetSize());
  }
  require_text(bytes, name);
  return bytes;
}

}  // namespace plumbline::io
