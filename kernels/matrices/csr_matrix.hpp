/// Matrices on the host, as they are assembled. Trilinos adapters include this header, so it is C++17.
#pragma once

#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// One rank's rows, in compressed sparse rows. Rows are numbered globally by laying the ranks' rows end to end.
struct CsrMatrix {
  std::vector<Offset> row_start{0};
  std::vector<Index> column;  ///< Into `column_ids`.
  std::vector<Real> value;
  std::vector<GlobalIndex> column_ids;  ///< The global numbers of the columns, in any order.
  /// Where each entry stands in the arrays that bring new values. Entries may share a place, as mirrored ones can.
  /// Most matrices never get any, and leave it empty.
  std::vector<Index> source;

  Index rows() const { return static_cast<Index>(row_start.size()) - 1; }
  Offset entries() const { return row_start.back(); }

  void add(Index at_column, Real entry) {
    column.push_back(at_column);
    value.push_back(entry);
  }
  void close_row() { row_start.push_back(static_cast<Offset>(column.size())); }
};

}  // namespace eddyline
