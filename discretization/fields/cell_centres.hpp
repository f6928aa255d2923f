#pragma once

#include <cstdint>
#include <string_view>

#include "discretization/fields/cells.hpp"
#include "discretization/fields/device_function.hpp"

namespace eddyline {

/// Where a rank's cells are, on its device.
class CellCentres {
 public:
  explicit CellCentres(const Cells& cells);

  const Cells& cells() const { return cells_; }
  /// In the order of the rows.
  const Points& points() const { return points_; }
  /// One for each cell that has no fluid. Left out without solids.
  View<const std::uint8_t> is_solid() const { return is_solid_.view(); }

  /// Collective. The function at t = 0, and zero in solids. Throws `InputError`, which names it as `what`, if it is not
  /// finite.
  template <class T>
  void evaluate(const DeviceFunction& function, std::string_view what, FieldView<T> values) const;

 private:
  /// That error, for the first cell with fluid in which `values` are not finite.
  template <class T>
  InputError not_finite(const DeviceFunction& function, std::string_view what, FieldView<T> values) const;

  const Cells& cells_;
  Field<Real> listed_;
  Array<Lattice> lattices_;
  std::array<Array<Real>, 3> lines_;
  Array<std::uint8_t> is_solid_;
  Points points_;
};

}  // namespace eddyline
