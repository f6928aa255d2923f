/// Turns a caller's pattern into rows whose `source` points into its values, as they will arrive each time.
#pragma once

#include <eddyline/solver.h>

#include <span>

#include "core/device/device.hpp"
#include "kernels/matrices/slices.hpp"

namespace eddyline {

/// Where the ranks' rows begin, and where the last one's end.
struct RowNumbering {
  std::span<const GlobalIndex> start;
  int rank;
};

/// Both read the caller's arrays through `device`, and throw `InputError`. The values of an LDU matrix are its
/// diagonal, its upper triangle and its couplings, end to end.
CsrMatrix pattern_of(Device& device, const RowNumbering& numbering, const eddyline_csr& matrix);
CsrMatrix pattern_of(Device& device, const RowNumbering& numbering, const eddyline_ldu& matrix);

/// The same for a pattern that stays on the device. Its values are in the order of its entries.
DeviceCsr copy_pattern(Device& device, const RowNumbering& numbering, const eddyline_csr& matrix);

/// Adds the rows of `part`, whose values follow `earlier_values` others.
void append_rows(const CsrMatrix& part, Offset earlier_values, CsrMatrix& whole);

}  // namespace eddyline
