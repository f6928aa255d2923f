#include "discretization/physics/two_phase/volume_of_fluid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "discretization/grids/blocks/fractions.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline::blocks {

template <int D>
VolumeOfFluid<D>::VolumeOfFluid(BlockGeometry& geometry, const Mixture& mixture, std::vector<UnsteadyFunction> entering)
    : geometry_(geometry),
      boundaries_(geometry.boundaries()),
      mixture_(mixture),
      entering_(std::move(entering)),
      device_(geometry.device()),
      wide_(device_, geometry.topology(), D + 1),
      cuts_(geometry),
      fraction_(device_, geometry.layout().cells_and_ghosts),
      carried_(wide_.make_field(D + 1)),
      crossing_(device_, geometry.layout().fluxes / D, D + 1),
      marks_(device_, geometry.layout().cells / leaf_width) {
  const auto position_of = [&](Index row, int side) {
    return among_its_axis(geometry.topology().flux_position(row, side), D);
  };
  for (int axis = 0; axis < D; ++axis) refluxing_.emplace_back(device_, geometry.topology(), axis, position_of, D + 1);
  find_open_faces();
}

template <int D>
void VolumeOfFluid<D>::find_open_faces() {
  const LeafTopology& topology = geometry_.topology();
  for (int axis = 0; axis < D; ++axis) {
    std::vector<OpenFace> faces;
    for (Index number = 0; number < std::ssize(boundaries_.faces()); ++number) {
      const BoundaryFace& face = boundaries_.faces()[number];
      if (boundaries_.condition_of(face).is_closed() || face.normal[axis] == 0) continue;
      const int level = topology.level_of(face.cell);
      faces.push_back(
          {face.flux.position, face.flux.sign, topology.cell_volume(level) / topology.cell_size(level)[axis], number});
      open_[axis].numbers.push_back(number);
    }
    open_[axis].faces = {device_, faces};
    open_[axis].given_fraction = {device_, std::ssize(faces)};
  }
}

template <int D>
void VolumeOfFluid<D>::evaluate_inflows(Real time) {
  if (std::exchange(has_evaluated_, true) && std::ranges::none_of(entering_, &UnsteadyFunction::varies_in_time)) return;
  bool is_unsound = false;
  for (int axis = 0; axis < D; ++axis) {
    std::vector<Real> fractions;
    for (const Index number : open_[axis].numbers) {
      const BoundaryFace& face = boundaries_.faces()[number];
      const UnsteadyFunction& liquid = entering_[face.boundary];
      Vec3 size = geometry_.topology().cell_size(geometry_.topology().level_of(face.cell));
      size[axis] = 0;
      if (D == 2) size[2] = 0;
      fractions.push_back(
          fraction_in_box([&](const Vec3& x) { return liquid.at(x, time); }, face.centre - size / 2, size, D));
      is_unsound |= std::isnan(fractions.back());
    }
    open_[axis].given_fraction.upload(fractions);
  }
  if (geometry_.communicator().any(is_unsound)) {
    throw ComputationError(fmt::format("the liquid given for an inflow is not a number at t = {:.6g}", time));
  }
}

template <int D>
void VolumeOfFluid<D>::fill(const UnsteadyFunction& liquid) {
  const LeafTopology& topology = geometry_.topology();
  std::vector<Real> fractions;
  const SignedFunction region = [&](const Vec3& x) { return liquid.at(x, 0); };
  for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf)
    add_fractions(region, topology.forest().box(), topology.leaf(leaf), fractions);
  std::vector<Vec3> faults;
  for (Index row = 0; row < std::ssize(fractions); ++row) {
    fractions[row] =
        geometry_.cells().fluid_share(row) > 0 ? settled(cuts_.fraction_in(region, row, fractions[row])) : 2 * no_fluid;
    if (std::isnan(fractions[row]) && faults.empty())
      faults.push_back(topology.forest().cell_centre(topology.cell_of_row(row)));
  }
  faults = geometry_.communicator().all_gather_lists(faults).values;
  if (!faults.empty()) throw InputError({}, "the initial liquid is not a number near " + position_text(faults[0], D));
  set(fractions);
}

template <int D>
void VolumeOfFluid<D>::set(const std::vector<Real>& fractions) {
  fraction_.upload(fractions);
  carried_.upload(0, fractions);
}

template <int D>
std::vector<std::uint8_t> VolumeOfFluid<D>::interface_marks() {
  wide_.run(wide_fraction(), LeafShape{D}.side_cells(),
            MarkInterface<D>{wide_.view<D>(), wide_fraction().component(0), marks_.view()});
  return marks_.download();
}

template <int D>
void VolumeOfFluid<D>::carry(const Clock& clock, View<const Real> f, View<const float> fluidity, FieldView<Real> u) {
  const NamedRange range("transport");
  const LeafStencil& stencil = geometry_.stencil();
  evaluate_inflows(clock.time - clock.dt / 2);

  constexpr std::array sweeps{&VolumeOfFluid::sweep<0>, &VolumeOfFluid::sweep<1>, &VolumeOfFluid::sweep<D - 1>};
  Real left = 0;
  for (int turn = 0; turn < D; ++turn) {
    const long axis = (D == 3 ? clock.step / 2 : 0) + (clock.step % 2 == 0 ? turn : D - 1 - turn);
    left += (this->*sweeps[axis % D])(clock.dt, f, u);
  }
  const View<Real> carried = carried_.view().component(0);
  launch(device_, cuts_.rows(), ConvectCutCells<D>{cut_inertia(clock.dt, f, fluidity), carried, u, velocity()});
  cuts_.redistribute(fraction_.view(), carried);

  auto totals =
      reduce(device_, stencil.rows(), LiquidBalance<D>{stencil.view<D>(), cuts_.shares(), fraction_.view(), carried});
  totals.add(0, left);
  stencil.communicator().sum(totals.values);
  const Real excess = totals.sum(1) > 0 ? std::clamp(totals.sum(0) / totals.sum(1), -0.5, 0.5) : 0;
  launch(device_, stencil.rows(), SettleLiquid{excess, carried, fraction_.view()});
}

template <int D>
template <int Axis>
Real VolumeOfFluid<D>::sweep(Real dt, View<const Real> f, FieldView<Real> u) {
  const LeafStencil& stencil = geometry_.stencil();
  const OpenFaces& open = open_[Axis];
  wide_.run(
      carried_.view(), faces_across(D),
      SweepFaces<D, Axis>{stencil.view<D>(), wide_.view<D>(), mixture_, dt, f, carried_.view(), crossing_.view()});
  const SweepOpenFaces<D> at_boundaries{
      open.faces.view(), open.given_fraction.view(), boundaries_.given_velocities(), mixture_, f, crossing_.view()};
  const Real leaving = reduce(device_, {0, static_cast<Index>(open.faces.size())}, at_boundaries).sum(0);
  refluxing_[Axis].match(crossing_.view());
  launch(
      device_, stencil.rows(),
      SweepCells<D, Axis>{stencil.view<D>(), mixture_, dt, f, crossing_.view(), fraction_.view(), u, carried_.view()});
  return dt * leaving;
}

template class VolumeOfFluid<2>;
template class VolumeOfFluid<3>;

}  // namespace eddyline::blocks
