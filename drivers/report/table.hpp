/// Columns of numbers from a CSV file, be it ours or one that a spreadsheet or a script has saved.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/types.hpp"

namespace eddyline::report {

struct Column {
  std::string name;
  std::vector<Real> values;         ///< NaN where a cell is empty.
  std::optional<InputError> fault;  ///< Of the first cell that is no number. It matters only if the column is used.

  /// Throws the fault, if there is one.
  const std::vector<Real>& numbers() const;
};

struct Table {
  std::vector<Column> columns;  ///< Equally long.

  /// Null if there is no such column.
  const Column* find(std::string_view name) const;
  /// Throws `InputError` if there is no such column, or if it holds text.
  const std::vector<Real>& numbers(std::string_view name) const;
};

/// What a last line without a line end is. In a file that is still being written, it is half a row.
enum class OpenLine { row, dropped };

/// Commas, semicolons, tabs or spaces part the cells. The first row names the columns, or else the comment before it
/// does. Throws `InputError`.
Table read_table(const std::filesystem::path& file, OpenLine open_line = OpenLine::row);

}  // namespace eddyline::report
