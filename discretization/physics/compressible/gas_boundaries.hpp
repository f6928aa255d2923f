/// The ghost cells of a compressible flow. The stencil fills each with its mirror image or, at an outflow, with the
/// last cell. Then ghost = alpha ghost + beta, where a wall has alpha = -1 for the normal momentum and magnetic field,
/// and an inflow has alpha = 0 and its own state for beta.
#pragma once

#include <optional>
#include <vector>

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/boundaries/robin_ghosts.hpp"
#include "discretization/grids/blocks/leaves/wide_stencil.hpp"
#include "discretization/physics/compressible/gas_cells.hpp"
#include "discretization/physics/compressible/gas_inflows.hpp"
#include "discretization/physics/compressible/hydrostatic_kernels.hpp"

namespace eddyline::compressible {

enum class Inflows { checked, unchecked };

/// Every call that is not `const` is collective.
class GasBoundaries {
 public:
  GasBoundaries(const GasCells& gas, std::vector<BoundaryCondition> conditions);

  blocks::WideStencil& stencil() { return stencil_; }

  /// Throws `InputError` if a magnetic field crosses a wall, or an inflow has another one across it.
  void require_fitting_field(FieldView<Real> state, Inflows inflows);
  /// Evaluates the inflows. Throws `InputError` if one is not physical.
  void set_time(Real time);
  /// The largest `signal_rate` of the inflows, on all ranks.
  Real inflow_rate() const { return inflow_rate_; }
  /// The same at another time, of those that are physical then. Zero if none varies.
  Real later_inflow_rate(Real time);

  /// As `WideStencil::run`, on a field of states, whose `Hydrostatic` parts it finds first.
  template <Kernel K>
  auto run(FieldView<Real> state, int rows_per_leaf, const K& kernel) {
    find_hydrostatics(state);
    return stencil_.run(state, rows_per_leaf, kernel, [&](Stream stream) { set_ghosts(state, stream); });
  }

 private:
  struct Face {
    Index boundary;
    Vec3 centre;
    int axis;
  };

  struct Ghost {
    Index position;
    std::optional<Face> inflow;
    unsigned wall_axes = 0;  ///< A bit for each axis along which a wall reflects it.
  };

  /// Those that one stream fills.
  struct Ghosts {
    GasInflows inflows;  ///< They lead those of `robin`.
    RobinGhosts robin;
    Array<HydrostaticGhost> hydrostatic;
  };

  /// The face of a side that is nearest to a cell.
  Face face_towards(int side, const Coordinates& cell) const;
  Ghost ghost_for(const blocks::OuterGhost& outer) const;
  HydrostaticGhost hydrostatic_ghost_for(const blocks::OuterGhost& outer) const;
  Ghosts ghosts_of(Stream stream) const;
  bool varies() const;
  std::vector<int> outer_sides() const;
  void find_hydrostatics(FieldView<Real> state);
  void set_ghosts(FieldView<Real> state, Stream stream) const;

  const GasCells& gas_;
  const blocks::BlockCells& cells_;
  std::vector<BoundaryCondition> conditions_;
  blocks::WideStencil stencil_;
  Ghosts own_ghosts_ = ghosts_of(Stream::main);
  Ghosts halo_ghosts_ = ghosts_of(Stream::halo);
  Array<int> outer_sides_{cells_.device(), outer_sides()};
  std::optional<Real> time_;
  Real inflow_rate_ = 0;
};

}  // namespace eddyline::compressible
