#include "drivers/solver_api/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <utility>

#include "core/log.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "core/scanner.hpp"
#include "core/spelling.hpp"
#include "core/text_file.hpp"

namespace eddyline {
namespace {

/// Empty at the end of the line.
std::string_view word_in_line(Scanner& in) { return in.is_at_line_end() ? "" : in.word(); }

/// Passes over comments and blank lines. False at the end of the file.
bool next_line(Scanner& in) {
  const std::string_view extra = word_in_line(in);
  if (!extra.empty() && !extra.starts_with('%')) in.fail(fmt::format("'{}' is one word too many", extra));
  for (in.skip_line();; in.skip_line()) {
    if (const std::string_view next = in.peek(); !next.starts_with('%')) return !next.empty();
  }
}

std::string read_choice(std::string_view what, const std::vector<std::string>& choices, Scanner& in) {
  std::string given = lower_case(word_in_line(in));
  if (std::ranges::find(choices, given) != choices.end()) return given;
  in.fail(fmt::format("the {} '{}' cannot be used", what, given), spelling_hint(given, choices));
}

GlobalIndex read_integer(std::string_view what, GlobalIndex least, GlobalIndex most, Scanner& in) {
  const std::string_view text = word_in_line(in);
  if (const auto number = parse_number<GlobalIndex>(text); number >= least && number <= most) return *number;
  in.fail(fmt::format("{} must be a whole number from {} to {}, not '{}'", what, least, most, text));
}

/// Fortran writes D for the exponent.
Real read_real(Scanner& in) {
  const std::string_view text = word_in_line(in);
  std::optional<Real> number = parse_number<Real>(text);
  if (!number) {
    std::string digits = lower_case(text);
    std::ranges::replace(digits, 'd', 'e');
    number = parse_number<Real>(digits);
  }
  if (number && std::isfinite(*number)) return *number;
  in.fail(fmt::format("a value must be a finite number, not '{}'", text));
}

/// How the entries of a file are written.
struct EntryFormat {
  GlobalIndex rows;
  GlobalIndex columns;
  GlobalIndex first_index;
  bool is_array;
  bool is_mirrored;
};

/// Those of consecutive lines.
struct EntryList {
  std::vector<Triplets::Entry> entries;
  GlobalIndex lines = 0;
  std::optional<bool> is_lower;
  Triplets::Entry last{.row = -1, .column = 0};

  void read_line(const EntryFormat& format, Scanner& in) {
    auto& [row, column, value] = last;
    if (const GlobalIndex first = format.first_index; !format.is_array) {
      row = read_integer("a row", first, format.rows - 1 + first, in) - first;
      column = read_integer("a column", first, format.columns - 1 + first, in) - first;
    } else if (++row == format.rows) {
      ++column;
      row = format.is_mirrored ? column : 0;
    }
    value = read_real(in);
    ++lines;
    if (format.is_array && value == 0) return;
    entries.push_back(last);
    if (!format.is_mirrored || row == column) return;
    if (std::exchange(is_lower, row > column) == (row < column))
      in.fail("a symmetric matrix has entries on both sides of its diagonal", "give one triangle, or call it general");
    entries.push_back({column, row, value});
  }
};

/// The entries of a text that has `count` lines of coordinates and no others, read in pieces on all threads. Nothing
/// for any other text, whose fault a reading from the start then finds, with its line.
std::optional<std::vector<Triplets::Entry>> read_in_pieces(std::string_view text, const EntryFormat& format,
                                                           GlobalIndex count) {
  constexpr std::size_t piece_bytes = 1 << 18;
  const auto pieces = static_cast<Index>(text.size() / piece_bytes + 1);
  const auto start_of = [&](Index piece) {
    return piece == 0 ? 0 : std::min(text.find('\n', piece * piece_bytes), text.size());
  };
  const auto read_piece = [&](Index piece, EntryList& list) {
    Scanner in({}, std::string("\n").append(text.substr(start_of(piece), start_of(piece + 1) - start_of(piece))));
    list.entries.reserve((format.is_mirrored ? 2 : 1) * (std::ranges::count(in.text(), '\n') + 1));
    while (next_line(in)) list.read_line(format, in);
  };
  std::vector<EntryList> lists;
  try {
    lists = in_parts<EntryList>(pieces, read_piece, 1);
  } catch (const InputError&) {
    return std::nullopt;
  }
  const auto has_side = [&](bool is_lower) { return std::ranges::count(lists, is_lower, &EntryList::is_lower) > 0; };
  for (const EntryList& list : lists) count -= list.lines;
  if (count != 0 || (has_side(true) && has_side(false))) return std::nullopt;

  const std::vector<Offset> start = starts_of(pieces, [&](Index piece) { return std::ssize(lists[piece].entries); });
  std::vector<Triplets::Entry> entries;
  assign_on_threads(entries, start.back());
  const auto move_piece = [&](Index piece) {
    std::ranges::copy(std::exchange(lists[piece].entries, {}), entries.begin() + start[piece]);
  };
  parallel_for(pieces, move_piece, 1);
  return entries;
}

/// What AmgX's line after the first says.
struct AmgxLayout {
  GlobalIndex first_index = 1;
  GlobalIndex block_size = 1;
  bool has_diagonal = false;  ///< Whether the diagonal blocks follow the other entries.
  bool has_rhs = false;
  bool has_solution = false;
};

/// From the comments at the start of `text`.
AmgxLayout amgx_layout(std::string_view text) {
  AmgxLayout layout;
  while (!(text = trimmed(text, " \t\n")).empty() && text.front() == '%') {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size());
    std::istringstream words(lower_case(line));
    std::string word;
    if (words >> word; word != "%%amgx" && word != "%%nvamg") continue;
    while (words >> word) {
      if (word == "base0") layout.first_index = 0;
      layout.has_diagonal |= word == "diagonal";
      layout.has_rhs |= word == "rhs";
      layout.has_solution |= word == "solution";
      if (const auto size = parse_number<Index>(word); size > 0) layout.block_size = *size;
    }
  }
  return layout;
}

/// Reads all that follows the entries. Some programs put its length before each vector, and some do not.
void read_amgx_parts(const AmgxLayout& layout, Scanner& in, MarketSystem& system) {
  const GlobalIndex rows = system.matrix.rows;
  const GlobalIndex block = layout.block_size;
  if (rows != system.matrix.columns || rows % block != 0)
    in.fail(fmt::format("the matrix is not a square of blocks of {} rows, as its %%AMGX line says", block));
  std::vector<Real> values;
  while (next_line(in)) {
    while (!in.is_at_line_end() && !in.peek().starts_with('%')) values.push_back(read_real(in));
  }
  const GlobalIndex diagonal = layout.has_diagonal ? rows * block : 0;
  const int vectors = (layout.has_rhs ? 1 : 0) + (layout.has_solution ? 1 : 0);
  const GlobalIndex expected = diagonal + vectors * rows;
  const bool has_lengths =
      vectors > 0 && std::ssize(values) == expected + vectors && values[diagonal] == static_cast<Real>(rows);
  if (!has_lengths && std::ssize(values) != expected)
    in.fail(fmt::format("{} numbers follow the entries, and the %%AMGX line announces {}", values.size(), expected));

  for (GlobalIndex k = 0; k < diagonal; ++k) {
    const GlobalIndex row = k / block;
    system.matrix.entries.push_back({row, row - row % block + k % block, values[k]});
  }
  const auto first = values.begin() + diagonal + (has_lengths ? 1 : 0);
  if (layout.has_rhs) system.b.assign(first, first + rows);
  if (layout.has_solution) log::info("{}: the solution in the file is not used", in.place().file);
}

template <class Write>
void write_market_file(const std::filesystem::path& file, const Write& write) {
  std::ofstream stream(file);
  write(stream);
  stream.close();
  if (!stream) throw ComputationError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
}

}  // namespace

MarketSystem read_market_system(const std::filesystem::path& file) {
  Scanner in(file, read_text_file(file));
  warn_if_cut_short(file, in.text());
  if (!lower_case(in.word()).ends_with("%matrixmarket")) in.fail("the file does not begin with %%MatrixMarket");
  read_choice("object", {"matrix"}, in);
  const bool is_array = read_choice("format", {"coordinate", "array"}, in) == "array";
  read_choice("field", {"real", "double", "integer"}, in);
  const bool is_mirrored = read_choice("symmetry", {"general", "symmetric"}, in) == "symmetric";
  while (!word_in_line(in).empty()) continue;
  const AmgxLayout layout = amgx_layout(in.text());

  if (!next_line(in)) in.fail("the file ends before the line with its sizes");
  constexpr GlobalIndex most = std::numeric_limits<Index>::max();
  Triplets matrix{read_integer("the number of rows", 1, most, in), read_integer("the number of columns", 1, most, in)};
  if (is_mirrored && matrix.rows != matrix.columns) in.fail("a symmetric matrix must be square");
  GlobalIndex count = is_mirrored ? matrix.rows * (matrix.rows + 1) / 2 : matrix.rows * matrix.columns;
  if (!is_array) count = read_integer("the number of entries", 0, most * most, in);

  const EntryFormat format{matrix.rows, matrix.columns, layout.first_index, is_array, is_mirrored};
  const bool has_more_parts = layout.has_diagonal || layout.has_rhs || layout.has_solution;
  if (!is_array && !has_more_parts && in.is_at_line_end()) {
    if (auto entries = read_in_pieces({in.rest_of_line().end(), in.text().data() + in.text().size()}, format, count)) {
      matrix.entries = std::move(*entries);
      return {std::move(matrix)};
    }
  }
  EntryList list;
  while (list.lines < count) {
    if (!next_line(in)) in.fail(fmt::format("the file ends after {} of its {} entries", list.lines, count));
    list.read_line(format, in);
  }
  matrix.entries = std::move(list.entries);
  MarketSystem system{std::move(matrix)};
  if (has_more_parts) read_amgx_parts(layout, in, system);
  if (next_line(in)) in.fail(fmt::format("the file goes on after its {} entries", count));
  return system;
}

Triplets read_matrix_market(const std::filesystem::path& file) { return read_market_system(file).matrix; }

std::vector<Real> read_market_vector(const std::filesystem::path& file, GlobalIndex length) {
  const Triplets matrix = read_matrix_market(file);
  if (std::min(matrix.rows, matrix.columns) != 1 || std::max(matrix.rows, matrix.columns) != length) {
    throw InputError({file.string()}, fmt::format("it is {} by {}, and the matrix needs a vector of {}", matrix.rows,
                                                  matrix.columns, length));
  }
  std::vector<Real> vector(length, 0);
  for (const Triplets::Entry& entry : matrix.entries) vector[entry.row + entry.column] += entry.value;
  return vector;
}

void write_matrix_market(const Triplets& matrix, const std::filesystem::path& file) {
  write_market_file(file, [&](std::ostream& out) {
    out << fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows, matrix.columns,
                       matrix.entries.size());
    for (const Triplets::Entry& entry : matrix.entries)
      out << fmt::format("{} {} {}\n", entry.row + 1, entry.column + 1, entry.value);
  });
}

void write_market_vector(std::span<const Real> vector, const std::filesystem::path& file) {
  write_market_file(file, [&](std::ostream& out) {
    out << fmt::format("%%MatrixMarket matrix array real general\n{} 1\n", vector.size());
    for (const Real value : vector) out << fmt::format("{}\n", value);
  });
}

}  // namespace eddyline
