// What a framework's memory pool tells the layer. It uses nothing but libc, so that the preloaded library can use it.
#pragma once

#include <cstdint>
#include <string_view>

namespace plumbline::protocol {

/// The setting that says what to do about pools. Without it, they are left alone.
inline constexpr std::string_view pools_setting = "POOLS";
inline constexpr std::string_view pools_watched = "watched";
inline constexpr std::string_view pools_off = "off";

/// The file name of the Python code that Plumbline runs in the program.
inline constexpr const char* own_script = "<plumbline>";

/// A block that a pool hands out for one array, or takes back.
struct Piece {
  std::string_view pool;  ///< The framework's name, in memory that lasts.
  std::uint64_t start;
  std::uint64_t bytes = 0;      ///< 0 if it is taken back.
  std::uint64_t requested = 0;  ///< How many of them were asked for; 0 if the pool does not say.
};

}  // namespace plumbline::protocol
