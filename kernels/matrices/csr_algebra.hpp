/// What set-up does to distributed matrices on the host.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

/// The global numbers of this rank's rows.
std::vector<GlobalIndex> own_ids(const Distribution& rows);

/// Own rows keep their places, and others are numbered as they are met.
class LocalNumbers {
 public:
  explicit LocalNumbers(const Distribution& rows) : rows_(rows), ids_(own_ids(rows)) {}

  Index of(GlobalIndex id) {
    if (rows_.owns(id)) return static_cast<Index>(id - rows_.first());
    const auto [found, is_new] = others_.try_emplace(id, size());
    if (is_new) ids_.push_back(id);
    return found->second;
  }
  GlobalIndex id(Index number) const { return ids_[number]; }
  const std::vector<GlobalIndex>& ids() const { return ids_; }
  Index size() const { return static_cast<Index>(ids_.size()); }

 private:
  const Distribution& rows_;
  std::vector<GlobalIndex> ids_;
  std::unordered_map<GlobalIndex, Index> others_;
};

/// A count of entries, for kernels that number them with 32 bits. Throws `ComputationError` if it is too large.
Index checked_index(Offset entries);

/// The diagonal of a square matrix whose rows are distributed as `rows`.
std::vector<Real> diagonal_of(const CsrMatrix& matrix, const Distribution& rows);

/// Row i of the result is row `order[i]`.
CsrMatrix select_rows(const CsrMatrix& matrix, std::span<const Index> order);

void scale_rows(std::span<const Real> factors, CsrMatrix& matrix);

/// `factors` is this rank's part of a vector that is distributed as `columns`. Collective.
void scale_columns(const Distribution& columns, const std::vector<Real>& factors, CsrMatrix& matrix);

/// Collective.
CsrMatrix transpose(const CsrMatrix& matrix, const Distribution& rows, const Distribution& columns);

}  // namespace eddyline
