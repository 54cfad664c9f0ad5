// Values as bytes, for another process of the same build.
//
// What can be copied as bytes is. A string or a vector goes with its length, and a pair as its halves. Any other type
// lists its members once, for both directions:
//   static auto members(auto& self) { return std::tie(self.name, self.values); }
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace plumbline::protocol {
namespace archive {

struct Writer {
  std::string bytes;

  void raw(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }
  template <class Sequence> void length(const Sequence& sequence) {
    const std::size_t size = sequence.size();
    raw(&size, sizeof size);
  }
};

struct Reader {
  std::string_view bytes;

  void raw(void* data, std::size_t size) {
    if (size > bytes.size()) throw std::length_error("message cut short");
    bytes.remove_prefix(bytes.copy(static_cast<char*>(data), size));
  }
  template <class Sequence> void length(Sequence& sequence) {
    std::size_t size = 0;
    raw(&size, sizeof size);
    if (size > bytes.size()) throw std::length_error("message cut short");
    sequence.resize(size);
  }
};

template <class Stream, class T> void transfer(Stream& stream, T& value) {
  static_assert(!std::is_pointer_v<T> && !std::is_same_v<const T, const std::string_view>, "only values can travel");
  if constexpr (std::is_trivially_copyable_v<T>) {
    stream.raw(&value, sizeof value);
  } else if constexpr (requires { value.first; }) {
    transfer(stream, value.first);
    transfer(stream, value.second);
  } else if constexpr (requires { value.size(); }) {
    stream.length(value);
    if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
      stream.raw(value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      for (auto& item : value) transfer(stream, item);
    }
  } else {
    std::apply([&](auto&... members) { (transfer(stream, members), ...); }, T::members(value));
  }
}

}  // namespace archive

template <class... Values> std::string pack(const Values&... values) {
  archive::Writer writer;
  (archive::transfer(writer, values), ...);
  return std::move(writer.bytes);
}

/// Takes the values in the order in which they were packed. Throws std::length_error if the bytes end too soon.
template <class... Values> void unpack(std::string_view bytes, Values&... values) {
  archive::Reader reader{bytes};
  (archive::transfer(reader, values), ...);
}

}  // namespace plumbline::protocol
