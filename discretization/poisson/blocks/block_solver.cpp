#include "discretization/poisson/blocks/block_solver.hpp"

#include <algorithm>

#include "discretization/boundaries/robin_ghosts.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"
#include "discretization/poisson/blocks/block_multigrid.hpp"
#include "discretization/poisson/blocks/laplacian_kernels.hpp"

namespace eddyline::blocks {
namespace {

RobinGhosts ghosts_of(const LeafStencil& stencil, const BlockSystem& system) {
  using CellSide = std::pair<Index, int>;
  const LeafTopology& topology = stencil.topology();
  const auto faces =
      collect_on_sides<CellSide>(topology, towards(Kind::outside, topology),
                                 [](Index row, int side, auto& found) { found.emplace_back(row, side); });
  const auto on_faces = [&](const auto& value) {
    return tabulate(static_cast<Index>(faces.size()), [&](Index k) { return value(faces[k].first, faces[k].second); });
  };
  return {stencil.device(),
          on_faces([](Index row, int /*side*/) { return row; }),
          on_faces([&](Index row, int side) { return stencil.behind(row, side); }),
          {on_faces([&](Index row, int side) { return system.is_fixed(row, side) ? -1.0 : 1.0; })}};
}

template <int D>
class Laplacian final : public LinearOperator {
 public:
  Laplacian(LeafStencil& stencil, const BlockSystem& system, CoefficientView<Real> coefficients)
      : stencil_(stencil),
        coefficients_(coefficients),
        fixed_(stencil.device(), in_blocks_of(system.coefficients, system.fixed_cells)),
        ghosts_(ghosts_of(stencil, system)) {}

  const Distribution& rows() const override { return stencil_.topology().rows(); }
  Index columns() const override { return stencil_.size(); }

  Real multiply(View<Real> x, View<Real> y) override { return residual(x, {}, {}, y); }
  Real residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) override {
    ghosts_.apply(x);
    const Laplace<D> kernel{stencil_.view<D>(), coefficients_, x, b, weights, r, fixed_.view()};
    return stencil_.communicator().sum(stencil_.run(FieldView<Real>{x.data}, CoarseFine::slope, kernel).sum(0));
  }

 private:
  LeafStencil& stencil_;
  CoefficientView<Real> coefficients_;
  Array<Real> fixed_;
  RobinGhosts ghosts_;
};

std::unique_ptr<LinearSolver> solver_with(std::unique_ptr<Preconditioner> preconditioner, LeafStencil& stencil,
                                          const BlockSystem& system, const FaceCoefficients& two_point,
                                          CoefficientView<Real> on_device, const SolverSettings& settings) {
  const LeafTopology& topology = stencil.topology();
  const SingularRegions regions = find_singular_regions(topology, system, two_point);
  const std::vector<Real> volumes = regions.count > 0 && system.volumes ? system.volumes() : std::vector<Real>();
  auto A = with_dimension(topology.shape().dimension, [&](auto D) -> std::shared_ptr<LinearOperator> {
    return std::make_shared<Laplacian<D>>(stencil, system, on_device);
  });
  return std::make_unique<LinearSolver>(stencil.device(), std::move(A), std::move(preconditioner),
                                        NullSpace(stencil.device(), topology.rows(), regions, volumes),
                                        system.norm_weights, settings);
}

std::unique_ptr<Preconditioner> fixed_preconditioner(const LeafStencil& stencil, const FaceCoefficients& two_point,
                                                     const FixedCells& fixed, const SolverSettings& settings) {
  const LeafTopology& topology = stencil.topology();
  if (settings.preconditioner == PreconditionerType::block_multigrid)
    return make_block_multigrid(stencil.device(), topology, two_point, settings, fixed);
  return make_preconditioner(stencil.device(), topology.rows(),
                             settings.has_algebraic_multigrid() ? algebraic_system(topology, two_point, nullptr, fixed)
                                                                : diagonal_system(topology, two_point, fixed),
                             settings);
}

}  // namespace

std::unique_ptr<LinearSolver> make_block_solver(LeafStencil& stencil, const BlockSystem& system,
                                                CoefficientView<Real> on_device, const SolverSettings& settings) {
  const FaceCoefficients two_point = two_point_coefficients(stencil.topology(), system);
  return solver_with(fixed_preconditioner(stencil, two_point, system.fixed_cells, settings), stencil, system, two_point,
                     on_device, settings);
}

/// As on a mesh, a residual is measured over its cell's surface. Among equal cells that would only scale it.
BlockSystem poisson_system(const BlockGeometry& geometry) {
  const BlockCells& cells = geometry.cells();
  BlockSystem system{geometry.poisson_coefficients(),
                     [&geometry](Index row, int side) { return geometry.is_outflow(row, side); }};
  for (const Opening& opening : cells.cuts().openings) {
    if (geometry.boundaries().conditions()[cells.grid().boundary_of_solid(opening.solid)].is_open())
      system.fixed_cells[opening.row] = opening.area / opening.distance;
  }
  const LeafTopology& topology = cells.topology();
  const bool has_unequal_cells = cells.grid().forest.finest_level() > 0 || cells.is_graded();
  if (!has_unequal_cells && !cells.has_solids()) return system;
  system.volumes = [&cells, &topology, unit = topology.cell_volume(0)] {
    return on_rows<Real>(topology, [&](Index row) { return cells.fluid_share(row) * cells.volume_of(row) / unit; });
  };
  const auto surface_of = [&](const Vec3& h) {
    return h[0] * h[2] + h[1] * h[2] + (cells.dimension() == 3 ? h[0] * h[1] : 0);
  };
  const Real unit = surface_of(topology.cell_size(0));
  if (has_unequal_cells)
    system.norm_weights = on_rows<float>(topology, [&](Index row) { return unit / surface_of(cells.size_of(row)); });
  return system;
}

std::unique_ptr<LinearSolver> make_poisson_solver(BlockGeometry& geometry, const SolverSettings& settings) {
  return make_block_solver(geometry.stencil(), poisson_system(geometry), geometry.poisson_coefficients_on_device(),
                           settings);
}

VariableKrylov make_variable_krylov(LeafStencil& stencil, const BlockSystem& system, CoefficientView<Real> on_device,
                                    const SolverSettings& settings) {
  const LeafTopology& topology = stencil.topology();
  const FaceCoefficients two_point = two_point_coefficients(topology, system);
  std::unique_ptr<VariablePreconditioner> preconditioner =
      settings.preconditioner == PreconditionerType::block_multigrid
          ? make_variable_block_multigrid(stencil.device(), topology, system, two_point, settings)
          : make_variable_algebraic(stencil.device(), topology, system, settings);
  VariablePreconditioner* const kept = preconditioner.get();
  return {solver_with(std::move(preconditioner), stencil, system, two_point, on_device, settings), kept};
}

}  // namespace eddyline::blocks
