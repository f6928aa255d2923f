#include "drivers/solver_api/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "core/text_file.hpp"

namespace eddyline {
namespace {

/// Hands out the words of a file, line by line.
class MarketText {
 public:
  explicit MarketText(const std::filesystem::path& file) : stream_(read_text_file(file)), place_{file.string()} {
    warn_if_cut_short(place_.file, stream_.view());
    while (line_.find_first_not_of(blanks) == std::string::npos && std::getline(stream_, line_)) ++place_.line;
    rest_ = line_;
  }

  /// Passes over comments and blank lines. False at the end of the file.
  bool next_line() {
    if (const std::string_view extra = word(); !extra.empty() && !line_.starts_with('%') && !extra.starts_with('%')) {
      fail(fmt::format("'{}' is one word too many", extra));
    }
    while (std::getline(stream_, line_)) {
      ++place_.line;
      rest_ = line_;
      const std::size_t first = rest_.find_first_not_of(blanks);
      if (first != std::string_view::npos && rest_[first] != '%') return true;
    }
    return false;
  }

  std::string_view word() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(blanks), rest_.size()));
    const std::string_view found = rest_.substr(0, rest_.find_first_of(blanks));
    rest_.remove_prefix(found.size());
    return found;
  }

  std::string choice(std::string_view what, const std::vector<std::string>& choices) {
    std::string given = lower_case(word());
    if (std::ranges::find(choices, given) != choices.end()) return given;
    fail(fmt::format("the {} '{}' cannot be used", what, given), spelling_hint(given, choices));
  }

  GlobalIndex integer(std::string_view what, GlobalIndex least, GlobalIndex most) {
    const std::string_view text = word();
    GlobalIndex number = 0;
    if (parse(text, number) && number >= least && number <= most) return number;
    fail(fmt::format("{} must be a whole number from {} to {}, not '{}'", what, least, most, text));
  }

  /// Fortran writes a plus sign, and D for the exponent.
  Real real() {
    const std::string_view text = word();
    Real number = 0;
    if (parse(text, number) && std::isfinite(number)) return number;
    std::string plain = lower_case(text.substr(text.starts_with('+') ? 1 : 0));
    std::ranges::replace(plain, 'd', 'e');
    if (parse(plain, number) && std::isfinite(number)) return number;
    fail(fmt::format("a value must be a finite number, not '{}'", text));
  }

  [[noreturn]] void fail(const std::string& cause, const std::string& hint = {}) const {
    throw InputError(place_, cause, hint);
  }

 private:
  static constexpr std::string_view blanks = " \t";

  template <class T>
  static bool parse(std::string_view text, T& number) {
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    return result.ec == std::errc() && result.ptr == text.data() + text.size();
  }

  std::istringstream stream_;
  Place place_;
  std::string line_;
  std::string_view rest_;
};

template <class Write>
void write_market_file(const std::filesystem::path& file, const Write& write) {
  std::ofstream stream(file);
  write(stream);
  stream.close();
  if (!stream) throw ComputationError(fmt::format("cannot write {}: {}", file.string(), std::strerror(errno)));
}

}  // namespace

Triplets read_matrix_market(const std::filesystem::path& file) {
  MarketText text(file);
  if (!lower_case(text.word()).ends_with("%matrixmarket")) text.fail("the file does not begin with %%MatrixMarket");
  text.choice("object", {"matrix"});
  const bool is_array = text.choice("format", {"coordinate", "array"}) == "array";
  text.choice("field", {"real", "double", "integer"});
  const bool is_mirrored = text.choice("symmetry", {"general", "symmetric"}) == "symmetric";

  if (!text.next_line()) text.fail("the file ends before the line with its sizes");
  constexpr GlobalIndex most = std::numeric_limits<Index>::max();
  Triplets matrix{text.integer("the number of rows", 1, most), text.integer("the number of columns", 1, most)};
  if (is_mirrored && matrix.rows != matrix.columns) text.fail("a symmetric matrix must be square");
  GlobalIndex count = is_mirrored ? matrix.rows * (matrix.rows + 1) / 2 : matrix.rows * matrix.columns;
  if (!is_array) count = text.integer("the number of entries", 0, most * most);

  GlobalIndex row = -1;
  GlobalIndex column = 0;
  std::optional<bool> is_lower;
  for (GlobalIndex done = 0; done < count; ++done) {
    if (!text.next_line()) text.fail(fmt::format("the file ends after {} of its {} entries", done, count));
    if (!is_array) {
      row = text.integer("a row", 1, matrix.rows) - 1;
      column = text.integer("a column", 1, matrix.columns) - 1;
    } else if (++row == matrix.rows) {
      ++column;
      row = is_mirrored ? column : 0;
    }
    const Real value = text.real();
    if (is_array && value == 0) continue;
    matrix.entries.push_back({row, column, value});
    if (!is_mirrored || row == column) continue;
    if (std::exchange(is_lower, row > column) == (row < column))
      text.fail("a symmetric matrix has entries on both sides of its diagonal",
                "give one triangle, or call it general");
    matrix.entries.push_back({column, row, value});
  }
  if (text.next_line()) text.fail(fmt::format("the file goes on after its {} entries", count));
  return matrix;
}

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
