#include <fmt/core.h>
#include <vtkCellType.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>
#include <span>
#include <sstream>
#include <vector>

#include "core/ragged.hpp"
#include "core/text_file.hpp"
#include "meshes/io/vtk/load_grid.hpp"

namespace eddyline {
namespace {

/// Even compressed, a mesh takes more than a byte for this many points or cells.
constexpr std::int64_t most_items_per_byte = 16;

/// VTK keeps some bytes for each component of an array, even of an empty one.
constexpr std::int64_t most_components = 1 << 16;

using Integers = std::vector<std::int64_t>;

/// Where each of a row of lists begins, when each is its length followed by its items. The last entry is their end.
std::vector<Offset> list_starts(const Scanner& in, std::span<const std::int64_t> row, std::int64_t lists) {
  std::vector<Offset> starts{0};
  while (starts.back() < std::ssize(row) && row[starts.back()] >= 0 && row[starts.back()] < std::ssize(row)) {
    starts.push_back(starts.back() + 1 + row[starts.back()]);
  }
  if (starts.back() != std::ssize(row) || std::ssize(starts) - 1 != lists)
    in.fail("the lengths in CELLS do not add up");
  return starts;
}

/// The CELLS and CELL_TYPES of a legacy file.
class LegacyCells {
 public:
  LegacyCells(Scanner& in, bool is_binary) : in_(in), is_binary_(is_binary) {}

  /// Starts after the word CELLS.
  void check() {
    const Index count = next_count();
    const Index size = next_count();
    in_.skip_line();
    const Ragged<std::int64_t> cells =
        in_.text().starts_with("# vtk DataFile Version 5") ? with_offsets(count, size) : with_lengths(count, size);

    if (!in_.skip_past("CELL_TYPES")) in_.fail_at_end();
    if (next_count() != cells.size()) in_.fail("CELL_TYPES and CELLS have different counts");
    in_.skip_line();
    const Integers types = integers(cells.size(), 4);
    for (Index cell = 0; cell < cells.size(); ++cell) {
      if (types[cell] != VTK_POLYHEDRON) continue;
      if (cells.length(cell) == 0) in_.fail("a polyhedron has no faces");
      list_starts(in_, cells[cell].subspan(1), cells[cell].front());
    }
  }

 private:
  Index next_count() { return in_.plausible_count(in_.number<std::int64_t>(), 2); }

  /// Binary integers are big-endian.
  Integers integers(Index count, int bytes_each) {
    Integers values(count);
    for (std::int64_t& value : values) {
      if (!is_binary_) value = in_.number<std::int64_t>();
      for (int k = 0; is_binary_ && k < bytes_each; ++k) value = value << 8U | in_.binary<std::uint8_t>();
    }
    return values;
  }

  Ragged<std::int64_t> with_lengths(Index count, Index size) {
    const Integers row = integers(size, 4);
    const std::vector<Offset> starts = list_starts(in_, row, count);
    Ragged<std::int64_t> cells;
    for (Index cell = 0; cell < count; ++cell)
      cells.append(std::span(row).subspan(starts[cell] + 1, row[starts[cell]]));
    return cells;
  }

  Ragged<std::int64_t> with_offsets(Index offsets, Index size) {
    const auto array = [&](std::string_view name, Index count) {
      in_.expect(name);
      const int bytes_each = in_.word().ends_with("64") ? 8 : 4;
      in_.skip_line();
      return integers(count, bytes_each);
    };
    Ragged<std::int64_t> cells{array("OFFSETS", offsets), array("CONNECTIVITY", size)};
    if (offsets == 0 || cells.start.front() != 0 || cells.start.back() != size ||
        !std::ranges::is_sorted(cells.start)) {
      in_.fail("the OFFSETS do not fit the CONNECTIVITY");
    }
    return cells;
  }

  Scanner& in_;
  bool is_binary_;
};

[[noreturn]] void refuse_count(const Scanner& in, std::string_view found) {
  in.fail_on(found, fmt::format("a count that a file of {} bytes can hold", in.text().size()));
}

void check_attribute(Scanner& in, std::string_view attribute, std::int64_t most) {
  for (in.rewind(); in.skip_past(attribute);) {
    const std::string_view value = in.peek();
    const std::string_view digits = value.substr(std::min(value.find_first_not_of("\"' "), value.size()));
    std::int64_t count = -1;
    std::from_chars(digits.begin(), digits.end(), count);
    if (count < 0 || count > most) refuse_count(in, value);
  }
}

/// How many arrays or values a line of a legacy file announces, as "FIELD f 2", "SCALARS id int 1" and "id 1 300 int"
/// do. Zero for any other line. VTK reads on past the end of a line, so `line` includes some of what follows.
Real announced_by(std::string_view line, std::string_view line_before) {
  const auto is_name = [](std::string_view text) {
    return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0;
  };
  const auto count_in = [](const std::string& word) {
    std::int64_t count = 0;
    std::from_chars(word.data(), word.data() + word.size(), count);
    return static_cast<Real>(count);
  };
  if (!is_name(line)) return 0;
  std::array<std::string, 4> words;
  std::istringstream stream{std::string(line)};
  for (std::string& word : words) stream >> word;
  if (words[0] == "CELLS" || (words[0] == "LOOKUP_TABLE" && line_before.starts_with("SCALARS"))) return 0;
  if (words[0] == "FIELD" || words[0] == "COLOR_SCALARS" || words[0] == "LOOKUP_TABLE") return count_in(words[2]);
  if (words[0] == "SCALARS") return count_in(words[3]);
  return is_name(words[3]) ? count_in(words[1]) * count_in(words[2]) : 0;
}

void check_headings(Scanner& in) {
  const auto most = static_cast<Real>(most_items_per_byte * std::ssize(in.text()));
  for (std::string_view before; !in.peek().empty(); in.skip_line()) {
    const std::string_view line = in.rest_of_line();
    const std::string_view onwards = std::string_view(in.text()).substr(line.data() - in.text().data(), 512);
    const Real count = announced_by(onwards, std::exchange(before, line));
    if (std::abs(count) > most) refuse_count(in, line);
  }
}

void skip_version_and_title(Scanner& in) {
  in.rewind();
  in.skip_line();
  in.skip_line();
}

}  // namespace

void check_xml_counts(Scanner& in) {
  for (const std::string_view attribute : {"NumberOfPoints=", "NumberOfCells=", "NumberOfTuples="}) {
    check_attribute(in, attribute, most_items_per_byte * std::ssize(in.text()));
  }
  check_attribute(in, "NumberOfComponents=", most_components);
}

void check_legacy_counts(Scanner& in) {
  if (!in.text().starts_with("# vtk DataFile"))
    in.fail("this is not a VTK file: it begins with neither XML nor '# vtk DataFile'");
  // VTK takes a version that it cannot read for an old one, and then misreads the cells.
  static const std::regex first_line(R"(# vtk DataFile Version [1-5]\.\d\s*)");
  if (const std::string line(in.rest_of_line().substr(0, 80)); !std::regex_match(line, first_line))
    in.fail_on(line, "a version from 1.0 to 5.1");
  skip_version_and_title(in);
  const bool is_binary = in.accept("BINARY");
  if (!is_binary) in.expect("ASCII");
  if (!is_binary) warn_if_cut_short(in.place().file, in.text());
  in.expect("DATASET");
  in.expect("UNSTRUCTURED_GRID");
  if (!in.skip_past("POINTS")) in.fail_at_end();
  in.plausible_count(in.number<std::int64_t>(), 6);
  if (!in.skip_past("CELLS")) in.fail_at_end();
  LegacyCells(in, is_binary).check();
  skip_version_and_title(in);
  check_headings(in);
}

}  // namespace eddyline
