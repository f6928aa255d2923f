/// A multigrid hierarchy on the host, made ready for the device.
#pragma once

#include <optional>
#include <vector>

#include "core/device/device.hpp"
#include "kernels/amg/coarse_level.hpp"
#include "kernels/halo/column_map.hpp"

namespace eddyline {

/// With S = diag(A)^(-1/2) on each level, the matrices are S A S, S_fine^-1 P S and its transpose R. The cycle is the
/// same as before, but its smoothers are plain polynomials that read no diagonal, and floats hold it in any units.
/// A row that is one sealed region has no diagonal; its S is zero.
struct ScaledLevel {
  /// An identity, whose columns are distributed as the rows of R.
  struct Gather {
    Distribution columns;
    CsrMatrix matrix;
  };

  Distribution rows;
  std::vector<Real> scale;  ///< S
  CsrMatrix A;
  CsrMatrix P;  ///< To the next finer level; empty on the finest.
  CsrMatrix R;
  std::optional<Gather> gather;  ///< If the level has fewer ranks than the next finer one.
};

/// Finest first. Coarse rows are renumbered: inner before interface, and by length within short windows. Collective.
std::vector<ScaledLevel> scale_hierarchy(const Distribution& rows, const CsrMatrix& A, std::vector<CoarseLevel> coarse);

/// The same rows, for a `HierarchyUpdate` to fill: nothing is scaled, R has no entries, and P marks the aggregates.
std::vector<ScaledLevel> outline_hierarchy(const Distribution& rows, const CsrMatrix& A,
                                           std::vector<CoarseLevel> coarse);

/// How many consecutive ranks give their rows of a coarse level to the first of them: a power of two.
int ranks_merged(double level_rows, int ranks, DeviceKind device);

/// Coarse levels have too few rows to be worth a halo exchange among all ranks, and move onto fewer. Their global
/// numbers stay. Collective.
void gather_levels(DeviceKind device, std::vector<ScaledLevel>& levels);

}  // namespace eddyline
