// Bytes as text. Digits are the same bytes in UTF-8 and in every code page, so only UTF-16 and UTF-32 need decoding.
#pragma once

#include <string>
#include <string_view>

namespace plumbline::io {

/// Whether a file that starts so is in UTF-16 or UTF-32.
[[nodiscard]] bool has_wide_characters(std::string_view start);

/// Throws FileError, with `name`, unless the bytes could be text in UTF-8 or a code page.
void require_text(std::string_view bytes, const std::string& name);

/// UTF-16 and UTF-32 as UTF-8, and any other text as it is. Throws as require_text() does.
[[nodiscard]] std::string decoded(std::string bytes, const std::string& name);

}  // namespace plumbline::io
