#include "discretization/physics/compressible/stepper.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/memory/large_vector.hpp"
#include "discretization/physics/compressible/mood.hpp"
#include "discretization/physics/compressible/muscl_hancock.hpp"
#include "discretization/physics/compressible/polynomials.hpp"

namespace eddyline::compressible {
namespace {

template <class Gas>
class CheckedStepper : public Stepper {
 public:
  CheckedStepper(const GasCells& gas, GasBoundaries& boundaries)
      : device_(gas.cells().device()),
        communicator_(gas.cells().communicator()),
        rows_(gas.cells().rows()),
        components_(gas.field_components()),
        boundaries_(boundaries),
        marks_(boundaries.stencil().make_field(1)),
        verdicts_(device_, rows_.size(), 1),
        pass_{.leaves = boundaries.stencil().view<Gas::dimension>(),
              .gas = Gas(gas.settings().gamma),
              .solver = gas.settings().flux,
              .steepness = gas.settings().limiter == Limiter::mc ? 2.0 : 1.0,
              .inverse_size = gas.inverse_size(),
              .gravity = gas.settings().gravity,
              .hydrostatic_components = gas.hydrostatic_components(),
              .verdicts = verdicts_.view()} {}

  GasTotals measure(const Field<Real>& state) final {
    return reduce(device_, communicator_, rows_, MeasureGas<Gas>{pass_.gas, pass_.inverse_size, state.view()});
  }

  std::vector<Real> fallbacks() const final {
    if (!has_marks_) return large_vector<Real>(rows_.size());
    std::vector<Real> values = download_reals(device_, marks_.view().component(0), rows_.size());
    parallel_for(rows_.size(), [&](Index row) { values[row] = std::abs(values[row]); });
    return values;
  }

 protected:
  Field<Real> make_state() const { return boundaries_.stencil().make_field(components_); }

  /// Runs `kernel_for(pass, number)` until no cell is troubled, and returns the totals of the first pass. Their last
  /// sum is the troubled cells: on return, those of all passes.
  template <class KernelFor>
  auto run_stage(Real time, Real dt, int drop, Field<Real>& state, Field<Real>& next, const KernelFor& kernel_for) {
    constexpr int tiles = TileShape<Gas::dimension>::per_leaf;
    boundaries_.set_time(time);
    pass_.dt = dt;
    pass_.state = state.view();
    pass_.next = next.view();
    pass_.marks = {};
    const auto on_all_ranks = [&](auto totals) {
      communicator_.combine(totals.values, totals.sums);
      return totals;
    };
    std::optional first = on_all_ranks(boundaries_.run(state.view(), tiles, kernel_for(pass_, 0)));
    const int last = first->sums - 1;
    Real troubled = std::exchange(first->values[last], 0);
    has_marks_ = troubled > 0;
    for (int number = 1; troubled > 0; ++number) {
      const MarkTroubled marking{number == 1, static_cast<Real>(drop), verdicts_.view().component(0),
                                 marks_.view().component(0)};
      const Totals<2> marked = reduce(device_, communicator_, rows_, marking);
      if (marked.sum(1) > 0) return decltype(first)();
      first->add(last, marked.sum(0));
      pass_.marks = marks_.view();
      troubled = on_all_ranks(boundaries_.stencil().run(marks_.view(), tiles, kernel_for(pass_, number))).sum(last);
    }
    return first;
  }

 private:
  Device& device_;
  Communicator communicator_;
  Range rows_;
  int components_;
  GasBoundaries& boundaries_;
  Field<Real> marks_;
  Field<Real> verdicts_;
  bool has_marks_ = false;
  Pass<Gas> pass_;
};

template <class Gas, bool Gravity>
class MusclStepper final : public CheckedStepper<Gas> {
 public:
  using CheckedStepper<Gas>::CheckedStepper;

  std::optional<GasTotals> try_step(Real time, Real dt, Field<Real>& state) override {
    const auto kernel_for = [](const Pass<Gas>& pass, int /*number*/) { return MusclHancock<Gas, Gravity>{pass}; };
    const std::optional<GasTotals> first = this->run_stage(time + dt / 2, dt, first_order, state, next_, kernel_for);
    if (!first) return {};
    std::swap(state, next_);
    GasTotals totals = first->sum(troubled_sum) == 0 ? *first : this->measure(state);
    totals.add(troubled_sum, first->sum(troubled_sum) + first->sum(flat_sum));
    return totals;
  }

 private:
  Field<Real> next_ = this->make_state();
};

template <class Gas, bool Gravity>
class MoodStepper final : public CheckedStepper<Gas> {
 public:
  MoodStepper(const GasCells& gas, GasBoundaries& boundaries) : CheckedStepper<Gas>(gas, boundaries) {
    using Where = typename MoodStage<Gas, Gravity>::template Cells<3>;
    const Reconstruction reconstruction(gas.settings().degree, Gas::dimension);
    std::vector<int> offsets;
    for (const Coordinates& cell : reconstruction.stencil)
      offsets.push_back(Where::number_of(cell) - Where::number_of({}));
    Device& device = gas.cells().device();
    offsets_ = {device, offsets};
    point_weights_ = {device, reconstruction.point_weights};
    weights_ = {device, reconstruction.weights};
    layer_weights_ = {device, reconstruction.layer_weights};
    std::vector<Real> potentials;
    for (int axis = 0; axis < Gas::dimension; ++axis) {
      for (const GaussPoint& point : gauss_points(gas.settings().degree, ((1U << Gas::dimension) - 1) ^ (1U << axis)))
        potentials.push_back(-dot(gas.head(), point.place));
    }
    point_potentials_ = {device, potentials};
    const std::array heads{std::abs(gas.head()[0]), std::abs(gas.head()[1]), std::abs(gas.head()[2])};
    oblique_head_ = 4 * (heads[0] + heads[1] + heads[2] - std::ranges::max(heads));
  }

  /// The TVD Runge-Kutta scheme of third order (Shu and Osher, J. Comput. Phys. 77, 1988).
  std::optional<GasTotals> try_step(Real time, Real dt, Field<Real>& state) override {
    constexpr std::array kept{0.0, 3.0 / 4, 1.0 / 3};
    constexpr std::array lead{0.0, 1.0, 0.5};
    constexpr int passes_with_extrema = 2;  // A cell that is redone changes its neighbours, which could go on for long.
    const PolynomialView polynomials{static_cast<int>(offsets_.size()),
                                     static_cast<int>(point_weights_.size()),
                                     offsets_.view(),
                                     point_weights_.view(),
                                     weights_.view(),
                                     layer_weights_.view(),
                                     point_potentials_.view()};
    Real troubled = 0;
    for (int stage = 0; stage < 3; ++stage) {
      const auto kernel_for = [&](const Pass<Gas>& pass, int number) {
        return MoodStage<Gas, Gravity>{
            pass, polynomials, state.view(), kept[stage], number < passes_with_extrema, oblique_head_};
      };
      const auto totals = this->run_stage(time + lead[stage] * dt, dt, limited_slopes,
                                          stage == 0 ? state : stages_[stage - 1], stages_[stage % 2], kernel_for);
      if (!totals) return {};
      troubled += totals->sum(0) / 3;
    }
    std::swap(state, stages_[0]);
    GasTotals totals = this->measure(state);
    totals.add(troubled_sum, troubled);
    return totals;
  }

 private:
  Array<int> offsets_;
  Array<Real> point_weights_;
  Array<Real> weights_;
  Array<Real> layer_weights_;
  Array<Real> point_potentials_;
  Real oblique_head_ = 0;
  std::array<Field<Real>, 2> stages_{this->make_state(), this->make_state()};
};

template <int D, bool Gravity>
std::unique_ptr<Stepper> stepper_for(const GasCells& gas, GasBoundaries& boundaries) {
  if (gas.settings().is_magnetic()) return std::make_unique<MusclStepper<IdealGas<D, true>, Gravity>>(gas, boundaries);
  if (gas.settings().scheme == GasScheme::mood)
    return std::make_unique<MoodStepper<IdealGas<D, false>, Gravity>>(gas, boundaries);
  return std::make_unique<MusclStepper<IdealGas<D, false>, Gravity>>(gas, boundaries);
}

}  // namespace

std::unique_ptr<Stepper> make_stepper(const GasCells& gas, GasBoundaries& boundaries) {
  return with_dimension(gas.cells().dimension(), [&](auto D) {
    return gas.has_gravity() ? stepper_for<D, true>(gas, boundaries) : stepper_for<D, false>(gas, boundaries);
  });
}

}  // namespace eddyline::compressible
