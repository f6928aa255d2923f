#include "discretization/poisson/blocks/block_multigrid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "discretization/grids/blocks/leaves/leaf_stencil.hpp"
#include "discretization/poisson/aspect_ratio.hpp"
#include "discretization/poisson/blocks/algebraic_level.hpp"
#include "discretization/poisson/blocks/relax_leaves.hpp"
#include "discretization/poisson/blocks/shared_coefficients.hpp"
#include "kernels/halo/connection.hpp"
#include "kernels/vectors/in_batches.hpp"

namespace eddyline::blocks {
namespace {

using Smoother = BlockMultigridSettings::Smoother;

struct Smoothing {
  Smoother smoother;
  std::array<int, 3> sweeps;
  Real relaxation;
  int rounds;  ///< How often the cache-reuse smoother visits each leaf.
};

/// In long cells, the error that a coarser level cannot see decays slowly and reaches across leaves. It needs more
/// sweeps, and more visits.
Smoothing smoothing_for(const BlockMultigridSettings& settings, const LeafTopology& topology) {
  const Real aspect = std::min(aspect_ratio_of(topology.forest().box()), 16.0);
  const auto sweeps = static_cast<int>(std::lround(2 * aspect));
  return {settings.smoother, settings.sweeps.value_or(std::array{sweeps, sweeps, sweeps}), settings.relaxation,
          static_cast<int>(std::lround(aspect / 2))};
}

/// Smoothing after the coarse correction takes leaves and cells in the reverse order of that before it.
enum class Leg { down, up };

/// A geometric level, and through `coarser_` all below it.
template <class T, int D, int N>
class Level {
 public:
  Level(Device& device, LeafTopology topology, const FaceCoefficients& two_point, const FixedCells& fixed,
        const Smoothing& smoothing, Coefficients kind)
      : device_(device),
        topology_(std::move(topology)),
        smoothing_(smoothing),
        stencil_(device, topology_, two_point, 1,
                 smoothing.smoother == Smoother::cache_reuse ? SameColour::frozen : SameColour::in_place),
        b_(device, stencil_.rows().size()),
        x_(device, stencil_.size()),
        coarser_(make_coarser(two_point, fixed, kind)) {
    if (kind == Coefficients::moving) moving_.emplace(device, topology_);
    if (kind == Coefficients::fixed) shared_.emplace(device, two_point, fixed);
    const bool has_junctions = topology_.forest().finest_level() > 0;
    if (kind == Coefficients::moving && (N == 2 || (N < leaf_width && has_junctions)))
      sides_.emplace(device, topology_);
    std::vector<Index> leaves(topology_.leaf_count());
    std::iota(leaves.begin(), leaves.end(), 0);
    const Ragged<Index> groups = group_by(leaves, 4, [&](Index leaf) {
      return 2 * colour_of(topology_.leaf(leaf)) + (leaf < topology_.part().inner_leaves ? 0 : 1);
    });
    std::ranges::copy(groups.start, group_start_.begin());
    leaves_by_colour_ = {device, groups.values};
    std::erase_if(leaves, [&](Index leaf) { return !is_read_before_it_is_relaxed(leaf); });
    if (N == leaf_width) leaves_to_clear_ = {device, leaves};
    if (N == leaf_width && std::is_same_v<T, float> && smoothing.smoother == Smoother::cache_reuse)
      products_ = {device, topology_.leaf_count() * products_per_leaf<D>};
  }

  View<T> b() { return b_.view(); }
  View<T> x() { return x_.view(); }
  /// Terms that sum to b . x after a cycle; or none.
  const Array<Real>& products() const { return products_; }

  AlgebraicLevel& bottom() {
    if constexpr (N == 2) {
      return *coarser_;
    } else {
      return coarser_.bottom();
    }
  }

  View<T> coefficients() { return moving_->values(); }

  /// Hands its new coefficients down. On the finest level, the fine faces of a junction keep their proportions.
  void update_coefficients() {
    const Profile::Scope scope(device_.profile(), name_);
    const FieldView<const Real> sides = sides_ ? sides_->gather(coefficients()) : FieldView<const Real>{};
    if (sides_) stencil_.weigh_coarse_fine_faces(sides);
    if constexpr (N == 2) {
      if (coarser_) coarser_->update_coefficients(sides);
    } else {
      launch(device_, {0, stencil_.rows().end >> D}, CoarsenFaces<T, D, N>{coefficients(), coarser_.coefficients()});
      coarser_.update_coefficients();
    }
  }

  void rebuild_bottom() {
    if constexpr (N == 2) {
      coarser_.emplace(device_, topology_, moving_->download(topology_), precision, Coefficients::moving);
    } else {
      coarser_.rebuild_bottom();
    }
  }

  /// From x = 0 down to the right-hand side of the bottom.
  void descend() {
    const Profile::Scope scope(device_.profile(), name_);
    launch_in_batches(device_, static_cast<Index>(leaves_to_clear_.size()) * LeafShape{D}.cells(),
                      ClearLeaves<T>{leaves_to_clear_.view(), D * topology_.shape().bits(), x()});
    smooth(Leg::down);
    if constexpr (N == 2) {
      stencil_.run(field(), CoarseFine::neighbour, coarser_->inner_rows(), coarser_->interface_rows(),
                   RestrictToPieces<T, D>{view(), coarser_->pieces(), coarser_->b()});
    } else {
      stencil_.run(field(), CoarseFine::neighbour, Restrict<T, D, N>{view(), coarser_.b(), coarser_.x()},
                   topology_.shape().coarsened().cells());
      coarser_.descend();
    }
  }

  void ascend() {
    const Profile::Scope scope(device_.profile(), name_);
    if constexpr (N == 2) {
      launch(device_, stencil_.rows(), ProlongFromPieces<T>{coarser_->piece_of_cell(), coarser_->x(), x()});
    } else {
      coarser_.ascend();
      launch_in_batches(device_, stencil_.rows().end, Prolong<T, D, N>{coarser_.x(), x()});
    }
    smooth(Leg::up);
  }

 private:
  using Coarser = std::conditional_t<N == 2, std::optional<AlgebraicLevel>, Level<T, D, N / 2>>;
  static constexpr Precision precision = std::is_same_v<T, float> ? Precision::fp32 : Precision::fp64;

  Coarser make_coarser(const FaceCoefficients& two_point, const FixedCells& fixed, Coefficients kind) const {
    if constexpr (N == 2) {
      if (kind == Coefficients::moving) return {};
      return AlgebraicLevel(device_, topology_, two_point, precision, kind, fixed);
    } else {
      LeafTopology coarse(topology_.rows().communicator(), topology_.forest(), topology_.part(), N / 2);
      const FaceCoefficients means = two_point.coarsened(coarse);
      return {device_, std::move(coarse), means, coarsened(fixed, topology_.shape()), smoothing_, kind};
    }
  }

  FieldView<T> field() { return {x_.data()}; }
  LevelView<T, D, N> view() {
    if (moving_) return {stencil_.view<D, N>(), moving_->view(), b(), x(), {}};
    return {stencil_.view<D, N>(), shared_->view(), b(), x(), shared_->fixed()};
  }

  /// The cache-reuse smoother does that to a leaf of the second colour, unless all its neighbours are in place and have
  /// the first.
  bool is_read_before_it_is_relaxed(Index leaf) const {
    if (smoothing_.smoother == Smoother::red_black) return true;
    if (colour_of(topology_.leaf(leaf)) == 0) return false;
    for (int side = 0; side < 2 * D; ++side) {
      if (topology_.kind_beyond(leaf, side) == Kind::outside) continue;
      const Index other = topology_.own_leaf_beyond(leaf, side);
      if (other == no_index || colour_of(topology_.leaf(other)) == 1) return true;
    }
    return false;
  }

  void smooth(Leg leg) {
    const int sweeps = smoothing_.sweeps[N == 8 ? 0 : N == 4 ? 1 : 2];
    const auto omega = static_cast<T>(smoothing_.relaxation);
    const int first = leg == Leg::down ? 0 : 1;
    if (smoothing_.smoother == Smoother::red_black) {
      for (int half = 0; half < 2 * sweeps; ++half) {
        stencil_.run(field(), CoarseFine::neighbour, RelaxColour<T, D, N>{view(), omega, (first + half) % 2});
      }
      return;
    }
    for (int turn = 0; turn < 2 * smoothing_.rounds; ++turn) {
      const int colour = (first + turn) % 2;
      const Zeros zeros = leg == Leg::up || turn > 1 ? Zeros::none : turn == 0 ? Zeros::all : Zeros::own;
      const View<Real> products = leg == Leg::up && turn / 2 == smoothing_.rounds - 1 ? products_.view() : View<Real>{};
      const RelaxLeaves<T, D, N> kernel{view(), leaves_by_colour_.view(), omega, sweeps, first, zeros, products};
      const Range inner{group_start_[2 * colour], group_start_[2 * colour + 1]};
      const Range interface { inner.end, group_start_[2 * colour + 2] };
      if (zeros == Zeros::all) {
        launch(device_, {inner.begin, interface.end}, kernel);
      } else {
        stencil_.run(field(), CoarseFine::neighbour, inner, interface, kernel);
      }
    }
  }

  Device& device_;
  std::string name_ = fmt::format("block{}", N);
  LeafTopology topology_;
  Smoothing smoothing_;
  LeafStencil stencil_;
  std::optional<DeviceCoefficients<T>> moving_;
  std::optional<SharedCoefficients<T>> shared_;  ///< If they do not move.
  Array<T> b_;
  Array<T> x_;
  Array<Real> products_;
  Array<Index> leaves_by_colour_;  ///< Of each colour, the inner leaves and then the others.
  Array<Index> leaves_to_clear_;   ///< On the finest level. The restriction clears the others.
  std::array<Index, 5> group_start_{};
  std::optional<CellSides> sides_;
  Coarser coarser_;
};

template <class T, int D>
class BlockMultigrid final : public VariablePreconditioner {
 public:
  /// With `factors`, the coefficients move.
  BlockMultigrid(Device& device, const LeafTopology& topology, const FaceCoefficients& two_point,
                 const FixedCells& fixed, const BlockMultigridSettings& settings,
                 const std::optional<FaceCoefficients>& factors)
      : device_(device),
        communicator_(topology.rows().communicator()),
        rows_{0, topology.rows().owned()},
        finest_(device, topology, two_point, fixed, smoothing_for(settings, topology),
                factors ? Coefficients::moving : Coefficients::fixed) {
    if (factors) {
      factors_.emplace(device, *factors);
    } else {
      record_cycle();
    }
  }

  void update_coefficients(View<const Real> coefficients) override {
    constexpr LeafShape shape{D};
    launch(device_, {0, rows_.end / shape.cells() * shape.faces()},
           ScaleFaces<T>{shape.faces(), factors_->view(), coefficients, finest_.coefficients()});
    finest_.update_coefficients();
  }

  void rebuild() override {
    finest_.rebuild_bottom();
    record_cycle();
  }

  double algebraic_rows_per_cell() const override { return 1.0 / LeafShape{D}.cells(); }

  void apply(View<const Real> r, View<Real> z) override {
    launch(device_, rows_, Convert<Real, T>{r, finest_.b()});
    cycle_();
    launch(device_, rows_, Convert<T, Real>{finest_.x(), z});
  }

  std::optional<SingleCycle> single_cycle() override {
    if constexpr (std::is_same_v<T, float>) {
      const Array<Real>& products = finest_.products();
      return SingleCycle{{finest_.b(), finest_.x(), {}, products.view(), static_cast<Index>(products.size())},
                         [this] { cycle_(); }};
    }
    return {};
  }

 private:
  void record_cycle() {
    cycle_ = [this] {
      finest_.descend();
      finest_.bottom().solve();
      finest_.ascend();
    };
    if (communicator_.size() > 1 || !is_stream_ordered(device_, communicator_)) return;
    cycle_ = device_.record(cycle_);
  }

  Device& device_;
  Communicator communicator_;
  Range rows_;
  Level<T, D, leaf_width> finest_;
  std::optional<DeviceCoefficients<Real>> factors_;
  std::function<void()> cycle_;  ///< From b to x on the finest level.
};

std::unique_ptr<VariablePreconditioner> make_cycle(Device& device, const LeafTopology& topology,
                                                   const FaceCoefficients& two_point, const FixedCells& fixed,
                                                   const SolverSettings& settings,
                                                   const std::optional<FaceCoefficients>& factors) {
  return with_dimension(topology.shape().dimension, [&](auto D) -> std::unique_ptr<VariablePreconditioner> {
    if (settings.precision == Precision::fp64) {
      return std::make_unique<BlockMultigrid<double, D>>(device, topology, two_point, fixed, settings.block_multigrid,
                                                         factors);
    }
    return std::make_unique<BlockMultigrid<float, D>>(device, topology, two_point, fixed, settings.block_multigrid,
                                                      factors);
  });
}

}  // namespace

std::unique_ptr<Preconditioner> make_block_multigrid(Device& device, const LeafTopology& topology,
                                                     const FaceCoefficients& two_point, const SolverSettings& settings,
                                                     const FixedCells& fixed) {
  return make_cycle(device, topology, two_point, fixed, settings, std::nullopt);
}

std::unique_ptr<VariablePreconditioner> make_variable_block_multigrid(Device& device, const LeafTopology& topology,
                                                                      const BlockSystem& system,
                                                                      const FaceCoefficients& two_point,
                                                                      const SolverSettings& settings) {
  return make_cycle(device, topology, two_point, {}, settings, two_point_factors(topology, system));
}

}  // namespace eddyline::blocks
