// Any text either is refused with a message that names the file, or gives numbers whose tolerances are not negative.
#include "library/io/expected.hpp"

#include "fuzz/target.hpp"
#include "library/io/matrix_file.hpp"

namespace plumbline {

void fuzz::run(std::string_view text) try {
  const std::vector<io::TypedNumber> numbers = io::parse_expected(text, "input");
  require(!numbers.empty());
  for (const auto& [value, tolerance] : numbers) require(tolerance.real() >= 0 && tolerance.imag() >= 0);
} catch (const io::FileError& error) {
  require(std::string_view(error.what()).starts_with("input:"));
}

}  // namespace plumbline
