/// MueLu's hierarchy on the host, made ready for the device.
#pragma once

#include <optional>
#include <vector>

#include "core/device/device.hpp"
#include "kernels/amg/coarse_level.hpp"
#include "kernels/halo/column_map.hpp"

namespace eddyline {

/// The matrices of a `DeviceLevel`, but that P and R lead to and from the next finer level.
struct ScaledLevel {
  /// An identity, whose columns are distributed as the rows of R.
  struct Gather {
    Distribution columns;
    CsrMatrix matrix;
  };

  Distribution rows;
  std::vector<Real> scale;  ///< S
  CsrMatrix A;
  CsrMatrix P;  ///< Empty on the finest.
  CsrMatrix R;
  std::optional<Gather> gather;  ///< If the level has fewer ranks than the next finer one.
};

/// Finest first. Coarse rows are renumbered: inner before interface, and by length within short windows. Small levels
/// are gathered onto fewer ranks. Collective.
std::vector<ScaledLevel> scale_hierarchy(DeviceKind device, const Distribution& rows, const CsrMatrix& A,
                                         std::vector<CoarseLevel> coarse);

/// The aggregates of the same levels, as far as each lies within one rank. Collective.
GivenAggregates take_aggregates(DeviceKind device, const Distribution& rows, std::vector<CoarseLevel> coarse);

}  // namespace eddyline
