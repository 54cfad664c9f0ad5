#include "library/io/header.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <initializer_list>
#include <utility>

#include "library/io/matrix_file.hpp"

namespace plumbline::io {
namespace {

constexpr std::string_view example_banner = "'%%MatrixMarket matrix coordinate real general'";

bool same_ignoring_case(std::string_view word, std::string_view name) {
  return word.size() == name.size() &&
         strncasecmp(std::to_address(word.begin()), std::to_address(name.begin()), name.size()) == 0;
}

template <class Meaning>
Meaning look_up(const LineReader& reader, std::string_view word, std::string_view role,
                std::initializer_list<std::pair<std::string_view, Meaning>> names) {
  std::string known;
  for (const auto& [name, meaning] : names) {
    if (same_ignoring_case(word, name)) return meaning;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", name);
  }
  reader.fail(fmt::format("the {} {} is not one of: {}", role, quote(word), known));
}

void find_banner(LineReader& reader) {
  while (reader.next_line()) {
    // Several public collections write the banner with one percent sign.
    const std::string_view first = reader.words().front();
    for (const std::string_view mark : {"%%MatrixMarket", "%MatrixMarket"}) {
      if (same_ignoring_case(first.substr(0, mark.size()), mark)) return;
    }
    if (!first.starts_with('%')) {
      reader.fail(fmt::format("found {} where a Matrix Market file has its banner, such as {}, in ASCII or UTF-8",
                              quote(reader.text()), example_banner));
    }
  }
  throw FileError(
      fmt::format("{}: the file is empty, or has no banner such as {}", reader.source().name, example_banner));
}

Header read_banner(LineReader& reader) {
  find_banner(reader);
  const auto& words = reader.words();
  if (words.size() < 5 || (words.size() > 5 && !words[5].starts_with('%'))) {
    reader.fail(fmt::format("the banner needs five words, as in {}, but has {}", example_banner, words.size()));
  }
  look_up<bool>(reader, words[1], "object", {{"matrix", true}});
  const Header header{.is_sparse = look_up<bool>(reader, words[2], "format", {{"coordinate", true}, {"array", false}}),
                      .field = look_up<Field>(reader, words[3], "field",
                                              {{"real", Field::real},
                                               {"double", Field::real},
                                               {"complex", Field::complex},
                                               {"integer", Field::integer},
                                               {"unsigned-integer", Field::integer},
                                               {"pattern", Field::pattern}}),
                      .symmetry = look_up<Symmetry>(reader, words[4], "symmetry",
                                                    {{"general", Symmetry::general},
                                                     {"symmetric", Symmetry::symmetric},
                                                     {"skew-symmetric", Symmetry::skew_symmetric},
                                                     {"hermitian", Symmetry::hermitian}})};
  if (header.field == Field::pattern && !header.is_sparse) reader.fail("a pattern needs the coordinate format");
  if (header.field == Field::pattern && header.symmetry == Symmetry::skew_symmetric) {
    reader.fail("a pattern has no signs, so it cannot be skew-symmetric");
  }
  return header;
}

std::int64_t read_size(const LineReader& reader, std::size_t position, std::string_view role) {
  const std::int64_t size = reader.whole_number(reader.words()[position], role);
  if (size < 0) reader.fail(fmt::format("the {} is negative: {}", role, size));
  return size;
}

void read_sizes(LineReader& reader, Header& header) {
  if (!reader.next_data_line()) reader.fail("the file is cut short: it ends before the size line");
  header.size_line = reader.line();
  header.rows = read_size(reader, 0, "row count");
  if (reader.words().size() != (header.is_sparse ? 3U : 2U)) {
    reader.fail(fmt::format(
        "the size line of {}, but this one is {}",
        header.is_sparse ? "a coordinate file is 'ROWS COLUMNS ENTRIES'" : "an array file is 'ROWS COLUMNS'",
        quote(reader.text())));
  }
  header.columns = read_size(reader, 1, "column count");
  if (header.is_sparse) header.stored = read_size(reader, 2, "entry count");
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    reader.fail(fmt::format("the banner's symmetry needs a square matrix, but the size is {} x {}", header.rows,
                            header.columns));
  }
}

/// How many values an array file lists. In floating point it cannot overflow.
template <class Number> Number array_length(const Header& header) {
  const auto rows = static_cast<Number>(header.rows);
  if (header.symmetry == Symmetry::general) return rows * static_cast<Number>(header.columns);
  return rows * (header.symmetry == Symmetry::skew_symmetric ? rows - 1 : rows + 1) / 2;
}

void require_room(const LineReader& reader, const Header& header) {
  const double stored = header.is_sparse ? static_cast<double>(header.stored) : array_length<double>(header);
  const double least_bytes = 2 * stored * static_cast<double>(header.words_in_entry());  // a digit and a separator
  if (least_bytes > reader.source().most_bytes) {
    reader.fail(
        fmt::format("the size line promises {:.0f} entries, more than a file of this length can hold: it is "
                    "cut short, or the size line is wrong",
                    stored));
  }
  const std::size_t entry_bytes = header.is_sparse ? sizeof(Entry) : header.words_in_value() * sizeof(double);
  const double unfolded = header.symmetry == Symmetry::general ? stored : 2 * stored;
  require_memory(unfolded * static_cast<double>(entry_bytes),
                 fmt::format("{}: the size line promises {:.0f} entries, which", reader.place(), stored));
}

}  // namespace

Header read_header(LineReader& reader) {
  Header header = read_banner(reader);
  read_sizes(reader, header);
  require_room(reader, header);
  if (!header.is_sparse) header.stored = array_length<std::int64_t>(header);
  return header;
}

}  // namespace plumbline::io
