#include "discretization/physics/two_phase/volume_of_fluid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "discretization/grids/blocks/fractions.hpp"
#include "discretization/physics/two_phase/fill_kernel.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline::blocks {

template <int D>
VolumeOfFluid<D>::VolumeOfFluid(BlockGeometry& geometry, const Mixture& mixture,
                                const std::vector<UnsteadyFunction>& entering)
    : geometry_(geometry),
      boundaries_(geometry.boundaries()),
      mixture_(mixture),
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
  find_open_faces(entering);
}

template <int D>
void VolumeOfFluid<D>::find_open_faces(const std::vector<UnsteadyFunction>& entering) {
  const LeafTopology& topology = geometry_.topology();
  varies_in_time_ = std::ranges::any_of(entering, &UnsteadyFunction::varies_in_time);
  const LatticeFrame of_cells = geometry_.cells().lattices().frame;
  for (int axis = 0; axis < D; ++axis) {
    std::vector<OpenFace> faces;
    std::vector<Lattice> lattices;
    std::vector<Range> ranges(entering.size());
    for (Index number = 0; number < std::ssize(boundaries_.faces()); ++number) {
      const BoundaryFace& face = boundaries_.faces()[number];
      if (boundaries_.condition_of(face).is_closed() || face.normal[axis] == 0) continue;
      const int level = topology.level_of(face.cell);
      Range& range = ranges[face.boundary];
      if (range.size() == 0) range.begin = range.end = static_cast<Index>(faces.size());
      ++range.end;
      faces.push_back(
          {face.flux.position, face.flux.sign, topology.cell_volume(level) / topology.cell_size(level)[axis], number});
      lattices.push_back(geometry_.cells().lattice_from(face.cell));
      lattices.back().first[axis] += face.normal[axis] > 0 ? 1 : 0;
    }
    OpenFaces& open = open_[axis];
    open.faces = {device_, faces};
    open.lattices = {device_, lattices};
    open.given_fraction = {device_, std::ssize(faces)};
    const Points boxes{.lattices = open.lattices.view(), .frame = {.origin = of_cells.origin, .upper = of_cells.upper}};
    for (std::size_t boundary = 0; boundary < entering.size(); ++boundary) {
      if (ranges[boundary].size() == 0) continue;
      open.regions.emplace_back(
          ranges[boundary].begin,
          RegionFractions(device_, entering[boundary], boxes.part(ranges[boundary]), rim_of(D) - step_along(axis)));
    }
  }
}

template <int D>
void VolumeOfFluid<D>::evaluate_inflows(Real time) {
  const bool is_first = !std::exchange(has_evaluated_, true);
  if (!is_first && !varies_in_time_) return;
  bool is_unsound = false;
  for (OpenFaces& open : open_) {
    for (auto& [first, region] : open.regions) {
      if (is_first || region.varies_in_time()) is_unsound |= !region.find(time, open.given_fraction.view().from(first));
    }
  }
  if (geometry_.communicator().any(is_unsound)) {
    throw ComputationError(fmt::format("the liquid given for an inflow is not a number at t = {:.6g}", time));
  }
}

template <int D>
void VolumeOfFluid<D>::fill(const Points& centres, const UnsteadyFunction& liquid) {
  const BlockCells& cells = geometry_.cells();
  RegionFractions region(device_, liquid, centres.shifted(-centres.frame.shift), rim_of(D));
  region.find(0, fraction_.view());
  const FillLiquid<D> kernel{cuts_.cells(), region.corners(), fraction_.view(), carried_.view().component(0)};
  const auto from_end = static_cast<Index>(reduce(device_, cells.rows(), kernel).maximum(0));
  std::vector<Vec3> faults;
  if (from_end > 0) faults.push_back(cells.centre_of(cells.count() - from_end));
  faults = geometry_.communicator().all_gather_lists(faults).values;
  if (!faults.empty()) throw InputError({}, "the initial liquid is not a number near " + position_text(faults[0], D));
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
