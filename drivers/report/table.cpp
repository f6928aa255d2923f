#include "drivers/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/scanner.hpp"
#include "core/spelling.hpp"
#include "core/text_file.hpp"

namespace eddyline::report {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The position of the first such letter that no quotes enclose, or else the length. Quotes open at a cell's start.
std::size_t find_unquoted(std::string_view text, char letter) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      is_quoted = !is_quoted && (at == 0 || std::string_view(",;\t \"").find(text[at - 1]) != nowhere);
    } else if (!is_quoted && text[at] == letter) {
      return at;
    }
  }
  return text.size();
}

struct Line {
  std::string_view text;
  long number = 0;
};

struct Lines {
  std::optional<Line> comment;  ///< The last one before the first row, without its mark.
  std::vector<Line> rows;
};

Lines lines_of(std::string_view text, OpenLine open_line) {
  Lines lines;
  for (long number = 1; !text.empty(); ++number) {
    const bool is_comment = text[0] == '#' || text[0] == '%';
    const std::size_t end = is_comment ? text.find('\n') : find_unquoted(text, '\n');
    if (end >= text.size() && open_line == OpenLine::dropped) break;
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (is_comment) {
      if (lines.rows.empty()) lines.comment = {line.substr(1), number};
    } else if (!trimmed(line, ",; \t").empty() && !line.starts_with("sep=")) {
      lines.rows.push_back({line, number});
    }
    number += std::ranges::count(line, '\n');
  }
  return lines;
}

/// From a row of numbers, since names hold all kinds of signs. A comma comes last: it may be a decimal mark.
char separator_in(std::string_view row) {
  for (const char separator : {';', '\t', ','}) {
    if (find_unquoted(row, separator) < row.size()) return separator;
  }
  return ' ';
}

void split(std::string_view row, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t start = 0; start <= row.size();) {
    const std::size_t length = find_unquoted(row.substr(start), separator);
    if (length > 0 || separator != ' ') cells.push_back(trimmed(row.substr(start, length)));
    start += length + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

std::string name_in(std::string_view cell) {
  std::string name(unquoted(cell));
  for (std::size_t at = 0; (at = name.find("\"\"", at)) != nowhere; ++at) name.erase(at, 1);
  // The history guards such names from spreadsheets with an apostrophe.
  return name.starts_with('\'') && name.find_first_of("=+-@") == 1 ? name.substr(1) : name;
}

std::optional<Real> number_in(std::string_view cell) {
  if (const std::optional<Real> plain = parse_number<Real>(cell)) return plain;

  std::string digits(trimmed(unquoted(cell)));
  if (digits.empty() || digits == "-" || digits == "NA" || digits == "#N/A") return NAN;
  constexpr std::string_view printed_minus = "−";
  if (digits.starts_with(printed_minus)) digits.replace(0, printed_minus.size(), "-");
  std::ranges::replace(digits, ',', '.');
  return parse_number<Real>(digits);
}

/// Takes the row of names off the lines.
std::vector<Column> named_columns(const std::string& file, char separator, Lines& lines) {
  std::vector<std::string_view> cells;
  split(lines.rows.front().text, separator, cells);
  if (!std::ranges::all_of(cells, [](std::string_view cell) { return number_in(cell).has_value(); })) {
    lines.rows.erase(lines.rows.begin());
  } else if (lines.comment) {
    split(trimmed(lines.comment->text), separator_in(trimmed(lines.comment->text)), cells);
  } else {
    throw InputError({file, lines.rows.front().number}, "the columns have no names",
                     "begin with a row of names, such as 'time,kinetic_energy' or 'y,u'");
  }
  std::vector<Column> columns(cells.size());
  std::ranges::transform(cells, columns.begin(), [](std::string_view cell) { return Column{name_in(cell)}; });
  return columns;
}

}  // namespace

const std::vector<Real>& Column::numbers() const {
  if (fault) throw InputError(*fault);
  return values;
}

const Column* Table::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

const std::vector<Real>& Table::numbers(std::string_view name) const {
  const Column* column = find(name);
  if (column == nullptr) throw InputError({}, fmt::format("there is no column '{}'", name));
  return column->numbers();
}

Table read_table(const std::filesystem::path& file, OpenLine open_line) {
  const std::string text = read_text_file(file);
  Lines lines = lines_of(text, open_line);
  if (lines.rows.empty()) return {};
  const char separator = separator_in(trimmed(lines.rows[lines.rows.size() > 1 ? 1 : 0].text, " "));
  Table table{named_columns(file.string(), separator, lines)};

  std::vector<std::string_view> cells;
  bool has_points = false;
  bool has_commas = false;
  for (const Line& row : lines.rows) {
    split(row.text, separator, cells);
    if (cells.size() > table.columns.size()) {
      throw InputError({file.string(), row.number},
                       fmt::format("this row has {} cells, but {} are named", cells.size(), table.columns.size()),
                       "the first row names every column, and decimal commas need semicolons between the cells");
    }
    cells.resize(table.columns.size());
    for (std::size_t i = 0; Column & column : table.columns) {
      const std::string_view cell = cells[i++];
      const std::optional<Real> number = number_in(cell);
      column.values.push_back(number.value_or(NAN));
      if (number) {
        has_points = has_points || cell.find('.') != nowhere;
        has_commas = has_commas || cell.find(',') != nowhere;
      } else if (!column.fault) {
        column.fault.emplace(Place{file.string(), row.number},
                             fmt::format("'{:.40}' in the column '{}' is not a number", cell, column.name));
      }
    }
    if (has_points && has_commas) {
      throw InputError({file.string(), row.number}, "some numbers have points and others commas",
                       "use one decimal mark, and none between thousands");
    }
  }
  return table;
}

}  // namespace eddyline::report
