#include "discretization/physics/two_phase/phase_fields.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>

#include "core/memory/large_vector.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/physics/two_phase/outflow_levels.hpp"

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

std::vector<UnsteadyFunction> entering_liquid(const Boundaries& boundaries,
                                              const std::vector<std::optional<Real>>& levels,
                                              const TwoPhaseSettings& settings) {
  std::vector<UnsteadyFunction> regions;
  for (const BoundaryCondition& condition : boundaries.conditions()) {
    const std::optional<Real> level = levels[regions.size()];
    regions.push_back(condition.liquid);
    if (level)
      regions.back() = {[up = settings.up(), z = *level](const Vec3& x, Real /*t*/) { return dot(up, x) - z; }};
  }
  return regions;
}

}  // namespace

template <int D>
PhaseFields<D>::PhaseFields(BlockGeometry& geometry, const TwoPhaseSettings& settings)
    : geometry_(geometry),
      device_(geometry.device()),
      mixture_(settings),
      gravity_(gravity_in<D>(geometry.topology().forest().box(), settings.gravity)),
      levels_(outflow_levels(geometry, settings)),
      liquid_(geometry, mixture_, entering_liquid(geometry.boundaries(), levels_, settings)),
      cells_(device_, geometry.layout().cells_and_ghosts, 3),
      all_leaves_(device_, first_numbers(geometry.topology().leaf_count())),
      coefficients_(device_, geometry.layout().fluxes),
      potentials_(device_, geometry.layout().fluxes),
      faces_(geometry.faces<Real, D>(Variable::pressure)) {
  faces_.apertures = {all_leaves_.view(), coefficients_.view(), faces_per_cell<D> * sizeof(Real)};
  store_sites();
  store_boundaries();
  store_outflows();
  if (settings.surface_tension > 0) net_tension_.emplace(geometry);
}

template <int D>
void PhaseFields<D>::store_sites() {
  const LeafTopology& topology = geometry_.topology();
  std::vector<LeafSite> sites(topology.leaf_count());
  for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf) {
    const Index first = topology.cell_of_row(leaf * topology.shape().cells());
    sites[leaf].corner = topology.forest().cell_centre(first) - topology.cell_size(topology.leaf(leaf).level) / 2;
    for (int side = 0; side < 2 * D; ++side) {
      if (topology.kind_beyond(leaf, side) == Kind::outside) sites[leaf].walls |= 1U << side;
      if (topology.kind_beyond(leaf, side) == Kind::same) sites[leaf].joined |= 1U << side;
    }
  }
  sites_ = {device_, sites};
}

template <int D>
void PhaseFields<D>::store_boundaries() {
  std::vector<float> wetting;
  std::vector<BearingFace> bearing;
  for (const BoundaryFace& face : geometry_.boundaries().faces()) {
    const BoundaryCondition& condition = geometry_.boundaries().condition_of(face);
    const Vec3 centre = geometry_.cells().centre_of(face.cell);
    const Real head = condition.is_open() ? 0 : dot(gravity_.g, first_components<D>(face.centre - centre));
    bearing.push_back({face.cell, head * face.area * face.normal});
    if (condition.contact_angle == 90) continue;
    wetting.resize(geometry_.layout().cells);
    wetting[face.cell] +=
        static_cast<float>(face.inverse_depth * std::cos(condition.contact_angle * std::numbers::pi / 180));
  }
  wetting_ = {device_, wetting};
  bearing_faces_ = {device_, bearing};
}

/// The pressure of an outflow is that of gas at rest, so the interface that closes the liquid lies in its face. Under a
/// level, the weight of the liquid beyond is added. In a cell that the level cuts, the interface lies in that level.
template <int D>
void PhaseFields<D>::store_outflows() {
  std::vector<FaceCopy> outflows;
  std::vector<Real> potentials;
  std::vector<SubmergedFace> submerged;
  for (const BoundaryFace& face : geometry_.boundaries().faces()) {
    if (!geometry_.boundaries().condition_of(face).is_open()) continue;
    Real head = gravity_.head_at(first_components<D>(face.centre));
    if (const std::optional<Real> level = levels_[face.boundary]) {
      const Real level_head = -gravity() * *level - gravity_.at_top;
      const Vec3 size = geometry_.topology().cell_size(geometry_.topology().level_of(face.cell));
      const Real depth = gravity_.head_at(first_components<D>(geometry_.cells().centre_of(face.cell))) - level_head;
      Real reach = 0;
      int axis = 0;
      for (int i = 0; i < D; ++i) {
        reach += std::abs(gravity_.g[i]) * size[i] / 2;
        if (face.normal[i] != 0) axis = i;
      }
      if (depth >= reach) {
        const Real pressure = (1 - mixture_.gas_density) * (head - level_head);
        submerged.push_back({face.flux.position, face.cell, axis, 2 * face.normal[axis] * pressure / size[axis]});
      } else if (depth > -reach) {
        head = level_head;
      }
    }
    outflows.push_back({face.flux.position, static_cast<Index>(potentials.size())});
    potentials.push_back((mixture_.gas_density - 1) * head);
  }
  outflow_faces_ = {device_, outflows};
  outflow_potentials_ = {device_, potentials};
  submerged_faces_ = {device_, submerged};
}

template <int D>
Placing<D> PhaseFields<D>::placing() const {
  return {faces_.leaves, sites_.view(), first_components<D>(geometry_.topology().cell_size(0))};
}

template <int D>
Real PhaseFields<D>::finest_size() const {
  const Forest& forest = geometry_.topology().forest();
  const Vec3 size = forest.cell_size(forest.finest_level());
  return *std::min_element(size.component, size.component + D);
}

template <int D>
void PhaseFields<D>::follow_liquid() {
  const FieldView<Real> fraction = liquid_.wide_fraction();
  const InterfacePotential<D> potential{placing(),
                                        liquid_.wide().template view<D>(),
                                        geometry_.apertures(),
                                        liquid_.cuts().shares(),
                                        wetting_.view(),
                                        mixture_,
                                        gravity_,
                                        fraction.component(0),
                                        cells_.view(),
                                        net_tension_ ? net_tension_->of_cells() : FieldView<Real>{}};
  interface_area_ = liquid_.wide().run(fraction, LeafShape{D}.cells(), potential).sum(0);
  const View<Real> own_fraction = liquid_.fraction().view();
  geometry_.boundaries().pressure().apply(own_fraction);
  geometry_.exchange_halo(FieldView<Real>{own_fraction.data}, CoarseFine::slope);
  if (net_tension_) net_tension_->cancel(own_fraction, cells_.view().component(2), cells_.view().component(1));
  geometry_.boundaries().zero_gradient().apply(cells_.view().component(0));
  geometry_.run(
      cells_.view(), CoarseFine::common,
      FaceMixture<D>{faces_.leaves, geometry_.apertures(), cells_.view(), coefficients_.view(), potentials_.view()});
  launch(device_, {0, static_cast<Index>(outflow_faces_.size())},
         CopyToFaces{outflow_faces_.view(), {outflow_potentials_.data()}, {potentials_.data()}});
  has_whole_pressure_ = false;
}

template <int D>
void PhaseFields<D>::add_interface_force(Real kept, Real dt, View<Real> f, FieldView<Real> grad_p) {
  launch(device_, geometry_.cells().rows(),
         InterfaceForce<D>{{grad_p}, faces_, {potentials_.view(), fraction(), kept, dt, f}});
  launch(device_, {0, static_cast<Index>(submerged_faces_.size())},
         PressSubmergedFaces{submerged_faces_.view(), coefficients_.view(), dt, f, grad_p});
}

template <int D>
Real PhaseFields<D>::integrate(FieldView<const Real> u) {
  sums_ = reduce(device_, geometry_.cells().rows(),
                 PhaseSums<D>{placing(), mixture_, liquid_.cuts().shares(), fraction(), u});
  return sums_.sum(0);
}

template <int D>
void PhaseFields<D>::measure(Readings& row) const {
  row.add_sum(sums_.sum(1), "liquid_volume");
  row.add_sum(interface_area_, "interface_area");
  for (const Real* sums = sums_.values + 1; const char* phase : {"liquid_", "gas_"}) {
    for (int i = 0; i < 2 * D; ++i) row.add_mean(sums[1 + i], sums[0], phase, letter_of(i < D ? "xyz" : "uvw", i % D));
    sums += PhaseSums<D>::per_phase;
  }
}

template <int D>
Real PhaseFields<D>::capillary_rate() const {
  const Real h = finest_size();
  return std::sqrt(2 * std::numbers::pi * mixture_.surface_tension / ((1 + mixture_.gas_density) * h * h * h));
}

template <int D>
Vec3 PhaseFields<D>::weight_on(Index boundary) const {
  const auto totals =
      reduce(device_, geometry_.boundaries().faces_of(boundary), FaceWeight<D>{bearing_faces_.view(), density()});
  Vec3 weight{};
  std::copy_n(totals.values, D, weight.component);
  return weight;
}

template <int D>
View<const Real> PhaseFields<D>::whole_pressure(View<const Real> p) {
  if (whole_pressure_.size() == 0) whole_pressure_ = {device_, geometry_.cells().count()};
  if (!std::exchange(has_whole_pressure_, true)) {
    launch(device_, geometry_.cells().rows(),
           WholePressure<D>{placing(), gravity_, density(), p, whole_pressure_.view()});
  }
  return whole_pressure_.view();
}

template <int D>
void PhaseFields<D>::add_interface(FlowFields& fields) {
  const BlockCells& cells = geometry_.cells();
  const FieldView<Real> wide_fraction = liquid_.wide_fraction();
  Field<Real> on_device(device_, cells.count(), D);
  liquid_.wide().run(
      wide_fraction, LeafShape{D}.cells(),
      InterfaceNormals<D>{liquid_.wide().template view<D>(), wide_fraction.component(0), on_device.view()});
  std::array<std::vector<Real>, D> normals;
  for (int axis = 0; axis < D; ++axis)
    normals[axis] = download_reals(device_, on_device.view().component(axis), cells.count());
  const std::vector<Real>& fractions = fields["liquid"].values;
  const std::vector<Index> mixed = collect<Index>(cells.count(), [&](Index row, std::vector<Index>& rows) {
    if (is_mixed(fractions[row])) rows.push_back(row);
  });
  fields.interface = collect_lists<Vec3>(static_cast<Index>(mixed.size()), [&](Index i, std::vector<Vec3>& corners) {
    const Index row = mixed[i];
    const Vec3 normal{normals[0][row], normals[1][row], D == 3 ? normals[D - 1][row] : 0};
    const Vec3 size = cells.topology().cell_size(cells.topology().level_of(row));
    const Real fraction = liquid_.cuts().of_whole_cell(normal, row, fractions[row]);
    for (const Vec3& x : interface_polygon(normal, fraction, cells.centre_of(row), size, D)) corners.push_back(x);
  });
}

template class PhaseFields<2>;
template class PhaseFields<3>;

}  // namespace eddyline::blocks
