#include "discretization/blocks/poisson/block_solver.hpp"

#include <algorithm>

#include "discretization/blocks/poisson/block_multigrid.hpp"
#include "discretization/blocks/poisson/block_regions.hpp"
#include "discretization/blocks/poisson/laplacian_kernels.hpp"
#include "discretization/incompressible/boundary_kernels.hpp"
#include "kernels/solvers/make_preconditioner.hpp"

namespace eddyline::blocks {
namespace {

template <int D>
class Laplacian final : public LinearOperator {
 public:
  Laplacian(LeafStencil& stencil, const BlockSystem& system, CoefficientView<Real> coefficients)
      : stencil_(stencil), coefficients_(coefficients) {
    std::vector<Index> cells;
    std::vector<Index> ghosts;
    std::vector<BoundaryType> types;
    stencil.topology().for_each_side_cell(Kind::outside, [&](Index row, int side) {
      cells.push_back(row);
      ghosts.push_back(stencil.behind(row, side));
      types.push_back(system.is_fixed(row, side) ? BoundaryType::outflow : BoundaryType::wall);
    });
    cells_ = {stencil.device(), cells};
    ghosts_ = {stencil.device(), ghosts};
    types_ = {stencil.device(), types};
  }

  const Distribution& rows() const override { return stencil_.topology().rows(); }
  Index columns() const override { return stencil_.size(); }

  Real multiply(View<Real> x, View<Real> y) override { return residual(x, {}, {}, y); }
  Real residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) override {
    launch(stencil_.device(), {0, static_cast<Index>(cells_.size())},
           MirrorScalar<Real>{{cells_.view(), ghosts_.view(), types_.view()}, -1, 1, x});
    const Laplace<D> kernel{stencil_.view<D>(), coefficients_, x, b, weights, r};
    return stencil_.communicator().sum(stencil_.run(FieldView<Real>{x.data}, Crossing::slope, kernel).sum(0));
  }

 private:
  LeafStencil& stencil_;
  CoefficientView<Real> coefficients_;
  Array<Index> cells_;
  Array<Index> ghosts_;
  Array<BoundaryType> types_;
};

std::unique_ptr<LinearSolver> solver_with(std::unique_ptr<Preconditioner> preconditioner, LeafStencil& stencil,
                                          const BlockSystem& system, const FaceCoefficients& two_point,
                                          CoefficientView<Real> on_device, const SolverSettings& settings) {
  const LeafTopology& topology = stencil.topology();
  const SingularRegions regions = find_singular_regions(topology, system, two_point);
  auto A = with_dimension(topology.shape().dimension, [&](auto D) -> std::shared_ptr<LinearOperator> {
    return std::make_shared<Laplacian<D>>(stencil, system, on_device);
  });
  return std::make_unique<LinearSolver>(stencil.device(), std::move(A), std::move(preconditioner),
                                        NullSpace(stencil.device(), topology.rows(), regions, system.volumes),
                                        system.norm_weights, settings);
}

std::unique_ptr<Preconditioner> fixed_preconditioner(const LeafStencil& stencil, const FaceCoefficients& two_point,
                                                     const SolverSettings& settings) {
  const LeafTopology& topology = stencil.topology();
  if (settings.preconditioner == PreconditionerType::block_multigrid)
    return make_block_multigrid(stencil.device(), topology, two_point, settings);
  const bool needs_matrix = settings.preconditioner == PreconditionerType::muelu;
  return make_preconditioner(
      stencil.device(), topology.rows(),
      needs_matrix ? algebraic_system(topology, two_point) : diagonal_system(topology, two_point), settings);
}

}  // namespace

std::unique_ptr<LinearSolver> make_block_solver(LeafStencil& stencil, const BlockSystem& system,
                                                CoefficientView<Real> on_device, const SolverSettings& settings) {
  const FaceCoefficients two_point = two_point_coefficients(stencil.topology(), system);
  return solver_with(fixed_preconditioner(stencil, two_point, settings), stencil, system, two_point, on_device,
                     settings);
}

MovingSolver make_moving_solver(LeafStencil& stencil, const BlockSystem& system, CoefficientView<Real> on_device,
                                const SolverSettings& settings) {
  const LeafTopology& topology = stencil.topology();
  const FaceCoefficients two_point = two_point_coefficients(topology, system);
  std::unique_ptr<MovingPreconditioner> preconditioner =
      settings.preconditioner == PreconditionerType::block_multigrid
          ? make_moving_block_multigrid(stencil.device(), topology, system, two_point, settings)
          : make_moving_algebraic(stencil.device(), topology, system, settings);
  MovingPreconditioner* const kept = preconditioner.get();
  return {solver_with(std::move(preconditioner), stencil, system, two_point, on_device, settings), kept};
}

}  // namespace eddyline::blocks
