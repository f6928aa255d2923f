/// Coarse levels have too few rows to be worth a halo exchange among all ranks, and move onto fewer. Their global
/// numbers stay. A restriction stays with the finer level's ranks, so that only the short coarse vector travels.
#pragma once

#include <vector>

#include "core/device/device.hpp"
#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

/// How many consecutive ranks give their rows of a coarse level to the first of them: a power of two.
int ranks_merged(double level_rows, int ranks, DeviceKind device);

/// The lists of `merged` consecutive ranks, end to end, on the first of them. Collective.
template <class T>
std::vector<T> merge_ranks(const Communicator& communicator, int merged, const std::vector<T>& list) {
  return deliver_to(communicator.rank() / merged * merged, list, communicator);
}

/// The same for the rows of a matrix.
CsrMatrix merge_ranks(const Communicator& communicator, int merged, const CsrMatrix& matrix);

/// It gathers a vector whose entries are distributed otherwise.
CsrMatrix identity(const Distribution& rows);

}  // namespace eddyline
