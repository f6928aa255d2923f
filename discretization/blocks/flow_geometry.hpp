/// A rank's share of a block grid, as the flow's operators need it.
#pragma once

#include <vector>

#include "discretization/blocks/cut_cells.hpp"
#include "discretization/blocks/leaves/leaf_stencil.hpp"
#include "discretization/blocks/poisson/block_system.hpp"
#include "discretization/incompressible/body_force.hpp"
#include "discretization/incompressible/boundaries.hpp"
#include "discretization/incompressible/probes.hpp"

namespace eddyline::blocks {

/// A vector of cells has the stencil's ghosts, and then one for each link to a wall. Every call that makes an object
/// is collective.
class FlowGeometry {
 public:
  FlowGeometry(Device& device, const Communicator& communicator, const BlockGrid& grid,
               const std::vector<BoundaryCondition>& conditions);

  const BlockGrid& grid() const { return grid_; }
  const LeafTopology& topology() const { return topology_; }
  const CutCells& cuts() const { return cuts_; }
  LeafStencil& stencil() { return stencil_; }
  CoefficientView<Real> apertures() const { return apertures_.view(); }

  Layout layout() const;
  Index wall_ghost(std::size_t link) const { return stencil_.size() + static_cast<Index>(link); }
  /// Of the fluid, on all ranks.
  Real total_volume() const { return total_volume_; }

  /// Those of the cut cells, with none on an outflow.
  FaceCoefficients viscous_weights() const { return closed_at_outflows(cuts_.viscous); }
  /// Those for a scalar, if they differ: a weakened link needs the link to a wall of a given value beside it.
  std::optional<FaceCoefficients> scalar_weights() const;
  /// Those beside a transposed stress, which the links must outweigh. A slip solid weakens none.
  FaceCoefficients whole_stress_weights() const;
  BlockSystem pressure_system() const;
  Boundaries make_boundaries(Real viscosity) const;
  BodyForce make_force(const VectorFunction& function) const;
  Probes make_probes(const std::vector<Vec3>& points) const;
  /// Not collective. It must not outlive the geometry.
  ProbeGrid probe_grid() const;

 private:
  /// Nothing if no solid is insulated.
  std::optional<FaceCoefficients> weights_with(bool (*is_insulated)(const BoundaryCondition&)) const;
  /// Sets a face's `distance` and `outer`.
  void find_samples(BoundaryFace& face) const;
  Vec3 face_centre(Index row, int side) const;
  FaceCoefficients closed_at_outflows(FaceCoefficients weights) const;
  bool is_outflow(Index row, int side) const;

  const BlockGrid& grid_;
  std::vector<BoundaryCondition> conditions_;
  LeafTopology topology_;
  CutCells cuts_;
  LeafStencil stencil_;
  DeviceCoefficients<Real> apertures_;
  Real total_volume_ = 0;
};

}  // namespace eddyline::blocks
