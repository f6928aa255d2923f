/// The ghosts of a compressible flow. Walls mirror the gas, outflows repeat its last cell, and inflows have their own.
#pragma once

#include <array>
#include <optional>

#include "discretization/blocks/leaves/wide_stencil.hpp"
#include "discretization/compressible/cell_kernels.hpp"
#include "discretization/compressible/gas_cells.hpp"
#include "discretization/flow/flow_settings.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline::compressible {

enum class Inflows { checked, unchecked };

/// Every call that is not `const` is collective.
class Sides {
 public:
  Sides(Device& device, const BlockGrid& grid, const blocks::LeafTopology& topology,
        const std::vector<BoundaryCondition>& conditions, const GasCells& cells);

  blocks::WideStencil& stencil() { return stencil_; }

  /// Throws `InputError` if a magnetic field crosses a wall, or an inflow has another one across it.
  void require_fitting_field(const std::vector<WholeState>& states, Inflows inflows);
  /// Evaluates the inflows. Throws `InputError` if one is not physical.
  void set_time(Real time);
  /// The largest `signal_rate` of the inflows, on all ranks.
  Real inflow_rate() const { return inflow_rate_; }
  /// The same at another time, of those that are physical then. Zero if none varies.
  Real later_inflow_rate(Real time);

  /// As `WideStencil::run`, on a field of states. `kick` is that of `SetSideGhosts`.
  template <Kernel K>
  auto run(FieldView<Real> state, const Vec3& kick, int rows_per_leaf, const K& kernel) {
    return stencil_.run(state, rows_per_leaf, kernel, [&](Stream stream) {
      const Array<SideGhost>& ghosts = ghosts_[static_cast<int>(stream)];
      launch(device_, {0, static_cast<Index>(ghosts.size())},
             SetSideGhosts{ghosts.view(), inflows_.view(), state, cells_.energy_component(), kick}, stream);
    });
  }

 private:
  struct Face {
    Index boundary;
    Vec3 centre;
  };

  /// The face of a side that is nearest to a cell.
  Face face_towards(int side, const Coordinates& cell) const;
  bool varies() const;
  SideGhost ghost_for(const blocks::OuterGhost& outer);

  Device& device_;
  const BlockGrid& grid_;
  const blocks::LeafTopology& topology_;
  const std::vector<BoundaryCondition>& conditions_;
  const GasCells& cells_;
  blocks::WideStencil stencil_;
  std::array<Array<SideGhost>, 2> ghosts_;  ///< For each stream.
  std::vector<Face> inflow_faces_;
  Array<Real> inflows_;
  std::optional<Real> time_;
  Real inflow_rate_ = 0;
};

}  // namespace eddyline::compressible
