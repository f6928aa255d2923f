#include "discretization/blocks/poisson/block_solver.hpp"

#include <algorithm>

#include "discretization/blocks/poisson/block_multigrid.hpp"
#include "discretization/blocks/poisson/block_regions.hpp"
#include "discretization/blocks/poisson/laplacian_kernels.hpp"
#include "discretization/incompressible/boundary_kernels.hpp"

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

}  // namespace

std::unique_ptr<LinearSolver> make_block_solver(LeafStencil& stencil, const BlockSystem& system,
                                                CoefficientView<Real> on_device, const SolverSettings& settings) {
  Device& device = stencil.device();
  const LeafTopology& topology = stencil.topology();
  const FaceCoefficients two_point = two_point_coefficients(topology, system);
  NullSpace null_space(device, topology.rows(), find_singular_regions(topology, system, two_point), system.volumes);
  auto A = with_dimension(topology.shape().dimension, [&](auto D) -> std::shared_ptr<LinearOperator> {
    return std::make_shared<Laplacian<D>>(stencil, system, on_device);
  });
  auto preconditioner =
      settings.preconditioner == PreconditionerType::block_multigrid
          ? make_block_multigrid(device, topology, two_point, settings)
          : make_preconditioner(device, topology.rows(), algebraic_system(topology, two_point), settings);
  return std::make_unique<LinearSolver>(device, std::move(A), std::move(preconditioner), std::move(null_space),
                                        system.norm_weights, settings);
}

}  // namespace eddyline::blocks
