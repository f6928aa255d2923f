#include "discretization/blocks/two_phase/two_phase_operators.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "discretization/blocks/two_phase/interface_polygon.hpp"
#include "discretization/incompressible/gradient_fields.hpp"

namespace eddyline::blocks {
namespace {

template <int D>
Vec<Real, D> first_components(const Vec3& vector) {
  Vec<Real, D> result;
  std::copy_n(vector.component, D, result.component);
  return result;
}

template <int D>
Gravity<D> gravity_in(const Box& box, const Vec3& g) {
  Gravity<D> gravity{first_components<D>(g), 0, 0, 0};
  for (int axis = 0; axis < D; ++axis) {
    gravity.at_top += std::min(g[axis] * box.lower[axis], g[axis] * box.upper[axis]);
    if (std::abs(g[axis]) > std::abs(g[gravity.axis])) gravity.axis = axis;
  }
  if (norm(g) > 0) gravity.upward = g[gravity.axis] < 0 ? 1 : -1;
  return gravity;
}

std::vector<Index> first_numbers(Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

template <int D>
TwoPhaseOperators<D>::TwoPhaseOperators(std::unique_ptr<FlowGeometry> made, const FlowSettings& settings,
                                        const std::vector<Vec3>& probes)
    : BlockOperators<D>(std::move(made), 1, {}, probes),
      device_(stencil().device()),
      phases_(*settings.phases),
      mixture_(phases_),
      gravity_(gravity_in<D>(geometry().grid().forest.box(), phases_.gravity)),
      model_(model_of(settings)),
      liquid_(geometry(), boundaries(), mixture_),
      cells_(device_, this->layout().cells_and_ghosts, 3),
      all_leaves_(device_, first_numbers(geometry().topology().leaf_count())),
      coefficients_(device_, this->layout().fluxes),
      potentials_(device_, this->layout().fluxes),
      scratch_(device_, this->layout().cells_and_ghosts, D),
      solver_(make_moving_solver(stencil(), geometry().pressure_system(), coefficients(), settings.pressure_solver)),
      weights_(device_, geometry().whole_stress_weights()),
      walls_(geometry(), 1),
      tensors_(device_, this->layout().cells_and_ghosts, D * D + 1),
      source_(device_, this->layout().cells, D) {
  store_sites();
  store_boundaries();
}

template <int D>
void TwoPhaseOperators<D>::store_sites() {
  const LeafTopology& topology = geometry().topology();
  std::vector<LeafSite> sites(topology.leaf_count());
  for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf) {
    const Index first = topology.cell_of_row(leaf * topology.shape().cells());
    sites[leaf].corner = topology.forest().cell_centre(first) - topology.cell_size(topology.leaf(leaf).level) / 2;
    for (int side = 0; side < 2 * D; ++side) {
      if (topology.kind_beyond(leaf, side) == Kind::outside) sites[leaf].walls |= 1U << side;
    }
  }
  sites_ = {device_, sites};
}

/// An outflow opens into gas at rest, so the interface that closes the liquid lies in its face.
template <int D>
void TwoPhaseOperators<D>::store_boundaries() {
  std::vector<float> wetting;
  std::vector<FaceCopy> outflows;
  std::vector<Real> potentials;
  std::vector<BearingFace> bearing;
  for (const BoundaryFace& face : boundaries().faces()) {
    const BoundaryCondition& condition = boundaries().conditions()[face.boundary];
    const Vec3 centre = geometry().grid().forest.cell_centre(geometry().topology().cell_of_row(face.cell));
    const Real head = condition.type == BoundaryType::outflow ? 0 : dot(phases_.gravity, face.centre - centre);
    bearing.push_back({face.cell, head * face.area * face.normal});
    if (condition.type == BoundaryType::outflow) {
      outflows.push_back({face.flux.position, static_cast<Index>(potentials.size())});
      potentials.push_back((mixture_.gas_density - 1) * gravity_.head_at(first_components<D>(face.centre)));
    }
    if (condition.contact_angle == 90) continue;
    wetting.resize(this->layout().cells);
    wetting[face.cell] +=
        static_cast<float>(face.inverse_depth * std::cos(condition.contact_angle * std::numbers::pi / 180));
  }
  wetting_ = {device_, wetting};
  outflow_faces_ = {device_, outflows};
  outflow_potentials_ = {device_, potentials};
  bearing_faces_ = {device_, bearing};
}

template <int D>
CoefficientView<Real> TwoPhaseOperators<D>::coefficients() const {
  return {all_leaves_.view(), coefficients_.view(), faces_per_cell<D> * sizeof(Real)};
}

template <int D>
Placing<D> TwoPhaseOperators<D>::placing() const {
  return {leaves(), sites_.view(), first_components<D>(geometry().topology().cell_size(0))};
}

template <int D>
MixtureViscosity<D> TwoPhaseOperators<D>::viscosity() const {
  return {leaves(),        mixture_,     liquid_.fraction().view(), tensors_.view().component(D * D),
          weights_.view(), walls_.view()};
}

template <int D>
Real TwoPhaseOperators<D>::finest_size() const {
  const Forest& forest = geometry().grid().forest;
  const Vec3 size = forest.cell_size(forest.finest_level());
  return *std::min_element(size.component, size.component + D);
}

template <int D>
void TwoPhaseOperators<D>::follow_liquid() {
  const FieldView<Real> fraction = liquid_.wide_fraction();
  const InterfacePotential<D> potential{placing(),
                                        liquid_.wide().template view<D>(),
                                        geometry().apertures(),
                                        wetting_.view(),
                                        mixture_,
                                        gravity_,
                                        fraction.component(0),
                                        cells_.view()};
  observed_.interface_area = liquid_.wide().run(fraction, LeafShape{D}.cells(), potential).sum(0);
  boundaries().mirror_evenly(cells_.view().component(0));
  stencil().run(
      cells_.view(), Crossing::common,
      FaceMixture<D>{leaves(), geometry().apertures(), cells_.view(), coefficients_.view(), potentials_.view()});
  launch(device_, {0, static_cast<Index>(outflow_faces_.size())},
         CopyToFaces{outflow_faces_.view(), {outflow_potentials_.data()}, {potentials_.data()}});
  preconditioner().follow(coefficients_.view());
}

template <int D>
void TwoPhaseOperators<D>::add_interface_force(Real kept, Real dt, View<Real> f, FieldView<Real> grad_p) {
  const View<Real> fraction = liquid_.fraction_view();
  boundaries().mirror_pressure(fraction);
  stencil().run(FieldView<Real>{fraction.data}, Crossing::slope,
                InterfaceForce<D>{leaves(), coefficients_.view(), potentials_.view(), fraction, kept, dt, f, grad_p});
}

template <int D>
Real TwoPhaseOperators<D>::measure(FieldView<const Real> u) {
  const auto totals =
      reduce(device_, stencil().rows(), PhaseSums<D>{placing(), mixture_, liquid_.fraction().view(), u});
  for (const Real* sums = totals.values + 1; PhaseIntegrals * phase : {&observed_.liquid, &observed_.gas}) {
    phase->volume = sums[0];
    std::copy_n(sums + 1, D, phase->position.component);
    std::copy_n(sums + 1 + D, D, phase->velocity.component);
    sums += PhaseSums<D>::per_phase;
  }
  return totals.sum(0);
}

/// Surface tension can give a cell of gas the speed at which its momentum matches a curvature of one cell.
template <int D>
Drives TwoPhaseOperators<D>::drives() const {
  Drives drives = BlockOperators<D>::drives();
  drives.force += norm(phases_.gravity);
  drives.speed = std::max(drives.speed, std::sqrt(mixture_.surface_tension / (mixture_.gas_density * finest_size())));
  return drives;
}

/// It renews the ghosts of u as well.
template <int D>
void TwoPhaseOperators<D>::update_fluidity(FieldView<Real> u) {
  const View<float> fluidity = tensors_.view().component(D * D);
  if (std::holds_alternative<Laminar>(model_)) {
    stencil().run(u, Crossing::slope, Fluidity{mixture_, liquid_.fraction().view(), {}, fluidity});
  } else {
    find_velocity_gradient<D>(geometry(), walls_, model_, u, tensors_);
    launch(device_, stencil().rows(), Fluidity{mixture_, liquid_.fraction().view(), fluidity, fluidity});
  }
  boundaries().mirror_evenly(fluidity);
}

template <int D>
void TwoPhaseOperators<D>::update_viscosity(FieldView<Real> u) {
  const FieldView<float> gradient{tensors_.view().data, tensors_.view().stride, D * D};
  const View<float> fluidity = tensors_.view().component(D * D);
  boundaries().template mirror_velocity<D>(BoundaryValues::given, Backflow::extrapolated, u);
  update_fluidity(u);
  stencil().run(FieldView<float>{fluidity.data}, Crossing::common,
                MixtureGradient<D>{leaves(), geometry().apertures(), walls_.view(), u, fluidity, gradient});
  boundaries().template mirror_gradient<D>(gradient);
  stencil().run(
      gradient, Crossing::common,
      TransposedStress<D, HarmonicMean>{leaves(), geometry().apertures(), gradient, fluidity, source_.view()});
}

template <int D>
void TwoPhaseOperators<D>::evaluate(const Stage& stage) {
  boundaries().template mirror_velocity<D>(BoundaryValues::given, Backflow::extrapolated, stage.u);
  stencil().run(stage.u, Crossing::neighbour, Diffusion<D>{viscosity(), source_.view(), {stage, this->force()}});
}

template <int D>
void TwoPhaseOperators<D>::map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) {
  boundaries().template mirror_velocity<D>(values, Backflow::extrapolated, u);
  launch(device_, {0, stencil().size()}, Weigh<D>{cells_.view().component(0), u, scratch_.view()});
  stencil().run(scratch_.view(), Crossing::common, MapToFaces<D>{leaves(), coefficients(), a, scratch_.view(), b, f});
}

template <int D>
Real TwoPhaseOperators<D>::correct_cells(const CellCorrection& correction) {
  BlockOperators<D>::correct_cells(correction);
  return measure(correction.u);
}

/// The shortest capillary and gravity waves limit the step as a flow would whose Courant number is one half.
template <int D>
Real TwoPhaseOperators<D>::capillary_rate() const {
  const Real h = finest_size();
  return std::sqrt(2 * std::numbers::pi * mixture_.surface_tension / ((1 + mixture_.gas_density) * h * h * h));
}

template <int D>
FastestRates TwoPhaseOperators<D>::fastest_rates(FieldView<Real> /*u*/, View<const Real> f, RateWeights weights,
                                                 FieldView<Real> rates) {
  const Real waves = 0.5 * std::sqrt(square(capillary_rate()) + 4 * norm(phases_.gravity) / finest_size());
  const auto totals = reduce(device_, stencil().rows(), MixtureRates<D>{viscosity(), f, waves, weights, rates});
  return {.weighted = totals.maximum(0), .convection = totals.maximum(1), .diffusion = totals.maximum(2)};
}

template <int D>
Vec3 TwoPhaseOperators<D>::force_on(Index boundary, FieldView<const Real> u, View<const Real> p) {
  Vec3 force = boundaries().force_on(boundary, u, p, tensors_.view().component(D * D));
  const auto weight = reduce(device_, boundaries().faces_of(boundary),
                             FaceWeight<D>{bearing_faces_.view(), cells_.view().component(0)});
  for (int axis = 0; axis < D; ++axis) force[axis] += weight.sum(axis);
  return force;
}

template <int D>
View<const Real> TwoPhaseOperators<D>::whole_pressure(View<const Real> p) {
  const View<Real> whole = scratch_.view().component(0);
  launch(device_, stencil().rows(), WholePressure<D>{placing(), gravity_, cells_.view().component(0), p, whole});
  return whole;
}

template <int D>
void TwoPhaseOperators<D>::derive_fields(FieldView<Real> u, FlowFields& fields) {
  const LeafTopology& topology = geometry().topology();
  const Index cells = this->layout().cells;
  BlockOperators<D>::derive_fields(u, fields);
  Field<float> tensors(device_, cells, D * D + 1);
  find_velocity_gradient<D>(geometry(), walls_, model_, u, tensors);
  download_gradient_fields(tensors, D, cells, fields);

  fields.liquid = liquid_fractions();
  const FieldView<Real> fraction = liquid_.wide_fraction();
  liquid_.wide().run(fraction, LeafShape{D}.cells(),
                     InterfaceNormals<D>{liquid_.wide().template view<D>(), fraction.component(0), scratch_.view()});
  std::array<std::vector<Real>, D> normals;
  for (int axis = 0; axis < D; ++axis) normals[axis] = scratch_.download(axis, cells);
  for (Index row = 0; row < cells; ++row) {
    if (!is_mixed(fields.liquid[row])) continue;
    const Vec3 normal{normals[0][row], normals[1][row], D == 3 ? normals[D - 1][row] : 0};
    const Vec3 centre = topology.forest().cell_centre(topology.cell_of_row(row));
    fields.interface.append(
        interface_polygon(normal, fields.liquid[row], centre, topology.cell_size(topology.level_of(row)), D));
  }
}

template class TwoPhaseOperators<2>;
template class TwoPhaseOperators<3>;

}  // namespace eddyline::blocks
