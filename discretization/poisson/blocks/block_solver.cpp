#include "discretization/poisson/blocks/block_solver.hpp"

#include <algorithm>

#include "discretization/boundaries/robin_ghosts.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"
#include "discretization/poisson/blocks/block_multigrid.hpp"
#include "discretization/poisson/blocks/laplacian_kernels.hpp"
#include "discretization/poisson/blocks/shared_coefficients.hpp"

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

/// `Base` is `Products<T>`, or derives from that.
template <class T, int D, class Base>
class LaplacianProducts : public Base {
 public:
  const Distribution& rows() const override { return stencil_.topology().rows(); }
  Index columns() const override { return stencil_.size(); }

  // NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes them.
  void queue_multiply(View<T> x, View<T> y, Real* totals) override {
    run(x, Kept<Laplace<T, D>>{laplace(x, {}, {}, y), totals});
  }
  Real residual(View<T> x, View<const T> b, NormWeights weights, View<T> r) override {
    return stencil_.communicator().sum(run(x, laplace(x, b, weights, r)).sum(0));
  }

 protected:
  LaplacianProducts(LeafStencil& stencil, std::shared_ptr<const RobinGhosts> ghosts)
      : stencil_(stencil), ghosts_(std::move(ghosts)) {}

  LeafStencil& stencil_;
  std::shared_ptr<const RobinGhosts> ghosts_;
  CoefficientView<T> coefficients_;
  View<const T> fixed_;

 private:
  Laplace<T, D> laplace(View<T> x, View<const T> b, NormWeights weights, View<T> y) const {
    const LeavesView<D> leaves = stencil_.view<D>();
    return {leaves, root_conductances<T>(leaves), coefficients_, fixed_, x, b, weights, y};
  }

  template <class K>
  auto run(View<T> x, const K& kernel) {
    ghosts_->apply(x);
    return stencil_.run(FieldView<T>{x.data}, CoarseFine::slope, kernel, LeafShape{D}.side_cells());
  }
};

template <int D>
class SingleLaplacian final : public LaplacianProducts<float, D, Products<float>> {
 public:
  SingleLaplacian(LeafStencil& stencil, std::shared_ptr<const RobinGhosts> ghosts, const FaceCoefficients& coefficients,
                  const FixedCells& fixed)
      : SingleLaplacian::LaplacianProducts(stencil, std::move(ghosts)), stored_(stencil.device(), coefficients, fixed) {
    this->coefficients_ = stored_.view();
    this->fixed_ = stored_.fixed();
  }

 private:
  SharedCoefficients<float> stored_;
};

template <int D>
class Laplacian final : public LaplacianProducts<Real, D, LinearOperator> {
 public:
  Laplacian(LeafStencil& stencil, const BlockSystem& system, CoefficientView<Real> coefficients)
      : Laplacian::LaplacianProducts(stencil, std::make_shared<RobinGhosts>(ghosts_of(stencil, system))),
        on_host_(system.coefficients),
        fixed_cells_(system.fixed_cells),
        stored_fixed_(stencil.device(), in_blocks(on_host_.blocks(), on_host_.shape(), fixed_cells_)) {
    this->coefficients_ = coefficients;
    this->fixed_ = stored_fixed_.view();
  }

  Real multiply(View<Real> x, View<Real> y) override { return this->residual(x, {}, {}, y); }

  std::unique_ptr<Products<float>> in_single_precision() override {
    return std::make_unique<SingleLaplacian<D>>(this->stencil_, this->ghosts_, on_host_, fixed_cells_);
  }

 private:
  FaceCoefficients on_host_;
  FixedCells fixed_cells_;
  Array<Real> stored_fixed_;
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
std::vector<float> norm_weights_of(const BlockCells& cells) {
  if (cells.has_equal_sizes()) return {};
  const LeafTopology& topology = cells.topology();
  const auto surface_of = [&](const Vec3& h) {
    return h[0] * h[2] + h[1] * h[2] + (cells.dimension() == 3 ? h[0] * h[1] : 0);
  };
  const Real unit = surface_of(topology.cell_size(0));
  return on_rows<float>(topology, [&](Index row) { return unit / surface_of(cells.size_of(row)); });
}

BlockSystem poisson_system(const BlockGeometry& geometry) {
  const BlockCells& cells = geometry.cells();
  BlockSystem system{geometry.poisson_coefficients(),
                     [&geometry](Index row, int side) { return geometry.is_outflow(row, side); }};
  for (const Opening& opening : cells.cuts().openings) {
    if (geometry.boundaries().conditions()[cells.grid().boundary_of_solid(opening.solid)].is_open())
      system.fixed_cells[opening.row] = opening.area / opening.distance;
  }
  const LeafTopology& topology = cells.topology();
  if (cells.has_equal_sizes() && !cells.has_solids()) return system;
  system.volumes = [&cells, &topology, unit = topology.cell_volume(0)] {
    return on_rows<Real>(topology, [&](Index row) { return cells.fluid_share(row) * cells.volume_of(row) / unit; });
  };
  system.norm_weights = norm_weights_of(cells);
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
