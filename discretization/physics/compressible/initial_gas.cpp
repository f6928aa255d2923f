#include "discretization/physics/compressible/initial_gas.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/device/launch.hpp"
#include "discretization/fields/cell_centres.hpp"
#include "discretization/fields/diagnosis.hpp"

namespace eddyline::compressible {
namespace {

/// The cells are filled in this many turns, so that the functions' values take little memory.
constexpr Index filling_turns = 32;

VectorFunction steady(const std::function<Vec3(const Vec3&)>& function) {
  if (!function) return {};
  if (const auto* held = function.target<ComponentFormulas>()) return to_function(held->formulas);
  return {.at = [=](const Vec3& x, Real /*t*/) { return function(x); }, .varies_in_space = true};
}

/// The density, the velocity and the pressure.
std::array<DeviceFunction, 3> primitive_functions(Device& device, const std::function<GasValues(const Vec3&)>& gas) {
  if (const auto* held = gas.target<InitialGasFormulas>()) {
    return {{{device, ScalarFunction(held->density)},
             {device, to_function(held->velocity)},
             {device, ScalarFunction(held->pressure)}}};
  }
  return {{{device, ScalarFunction([&](const Vec3& x) { return gas(x).density; })},
           {device, steady([&](const Vec3& x) { return gas(x).velocity; })},
           {device, ScalarFunction([&](const Vec3& x) { return gas(x).pressure; })}}};
}

FieldView<Real> components_of(FieldView<Real> field, int first, int count = 1) {
  return {field.component(first).data, field.stride, count};
}

Vec3 half_along(int axis) {
  Vec3 step{};
  step[axis] = 0.5;
  return step;
}

CheckGas gas_check(const GasCells& gas, FieldView<Real> state) {
  return {WholeGas(gas.settings().gamma), whole_states(gas, state), gas.inverse_size()};
}

class InitialGas {
 public:
  InitialGas(const GasCells& gas, FieldView<Real> state)
      : gas_(gas),
        cells_(gas.cells()),
        device_(cells_.device()),
        state_(state),
        centres_(cells_),
        primitives_(primitive_functions(device_, gas.settings().initial)),
        field_(device_, steady(gas.settings().magnetic_field)),
        potential_(device_, steady(gas.settings().vector_potential)) {}

  void store() const {
    const Index share = round_up(cells_.count() / filling_turns + 1, centres_.points().frame.size());
    Field<Real> scratch(device_, share, 7);
    for (Index first = 0; first < cells_.count(); first += share) {
      const Points centres = centres_.points().part({first, std::min(first + share, cells_.count())});
      const WholeStates states = whole_states(gas_, {state_.data + first, state_.stride, state_.components});
      store_means(centres, scratch.view(), states);
      for (int axis = 0; axis < 3 && gas_.settings().is_magnetic(); ++axis) {
        find_face_field(centres.shifted(-half_along(axis)), axis, scratch.view(), scratch.view().component(5));
        find_face_field(centres.shifted(half_along(axis)), axis, scratch.view(), scratch.view().component(6));
        launch(device_, centres.all(), AddMagneticField{axis, components_of(scratch.view(), 5, 2), states});
      }
    }
  }

  void require_sound() const {
    const auto totals = reduce(device_, cells_.communicator(), cells_.rows(), gas_check(gas_, state_));
    for (const auto& [measure, what] : {std::pair(CheckGas::bad_density, "density is not positive"),
                                        {CheckGas::not_finite, "state is not finite"},
                                        {CheckGas::bad_pressure, "pressure is not positive"}}) {
      if (totals.maximum(measure) > 0) throw refusal(what, worst(measure).cell);
    }
    if (!gas_.settings().is_magnetic()) return;

    const Real tolerated = 1e-9 * std::sqrt(totals.maximum(CheckGas::squared_field));
    for (int axis = 0; axis < cells_.dimension(); ++axis) {
      if (cells_.grid().forest.box().periodic[axis]) require_periodic_field(axis, tolerated);
    }
    if (totals.maximum(CheckGas::divergence) <= tolerated * norm(gas_.inverse_size())) return;
    const Extreme extreme = worst(CheckGas::divergence);
    throw InputError({},
                     fmt::format("the initial magnetic field has a divergence of {:.3g} in {}", extreme.companion,
                                 to_string(extreme.cell)),
                     "give the field as initial.vector_potential, whose curl has none on any grid");
  }

 private:
  static InputError refusal(std::string_view what, const CellLabel& cell) {
    return {{}, fmt::format("the initial {} in {}", what, to_string(cell))};
  }

  void store_means(const Points& centres, FieldView<Real> scratch, const WholeStates& states) const {
    for (bool is_first = true; const auto& [place, weight] : gas_.cell_points()) {
      const Points points = centres.shifted(place);
      primitives_[0].evaluate(points, 0, components_of(scratch, 0));
      primitives_[1].evaluate(points, 0, components_of(scratch, 1, 3));
      primitives_[2].evaluate(points, 0, components_of(scratch, WholeGas::energy));
      launch(device_, points.all(),
             AddToGasMeans{WholeGas(gas_.settings().gamma), components_of(scratch, 0, WholeGas::field),
                           std::exchange(is_first, false), weight, states});
    }
  }

  /// A face has the field at its centre, and the circulation of the potential by the centres of its edges. It takes
  /// five components of `scratch`.
  void find_face_field(const Points& faces, int axis, FieldView<Real> scratch, View<Real> field) const {
    field_.evaluate(faces, 0, components_of(scratch, 0), axis);
    Vec<Real, 2> inverse_size{};
    for (int turn = 0; turn < 2; ++turn) {
      const int across = (axis + turn + 1) % 3;
      const int along = 3 - axis - across;
      inverse_size[turn] = gas_.inverse_size()[across];
      potential_.evaluate(faces.shifted(half_along(across)), 0, components_of(scratch, 1 + 2 * turn), along);
      potential_.evaluate(faces.shifted(-half_along(across)), 0, components_of(scratch, 2 + 2 * turn), along);
    }
    launch(device_, faces.all(), FindFaceField{scratch, inverse_size, field});
  }

  /// Compares the faces of the lower side with those of the upper one.
  void require_periodic_field(int axis, Real tolerated) const {
    const blocks::LeafTopology& topology = cells_.topology();
    std::vector<CellSide> sides;
    std::vector<Lattice> places;
    topology.for_each_side_cell(
        [&](Index leaf, int side) { return side == 2 * axis && topology.leaf(leaf).position[axis] == 0; },
        [&](Index row, int side) {
          sides.push_back({row, side});
          places.push_back(cells_.lattice_from(row));
        });
    const Array<Lattice> lattices(device_, places);
    Points faces{static_cast<Index>(sides.size()), {}, lattices.view(), centres_.points().frame};
    faces.frame.counts = {1, 1, 1};
    faces.frame.shift[axis] = cells_.grid().forest.box().cells[axis];
    Field<Real> scratch(device_, faces.count, 6);
    find_face_field(faces, axis, scratch.view(), scratch.view().component(5));
    const std::vector<Real> upper = scratch.download(5, faces.count);
    const std::vector<Real> lower = fields_on_sides(gas_, state_, sides);
    std::vector<Real> faults;
    for (Index i = 0; i < faces.count; ++i) {
      if (std::abs(upper[i] - lower[i]) <= tolerated) continue;
      faults.resize(cells_.count());
      faults[sides[i].row] = 1;
    }
    if (cells_.communicator().any(!faults.empty()))
      throw refusal("magnetic field does not repeat across a periodic side", largest(cells_, faults).cell);
  }

  Extreme worst(CheckGas::Measure measure) const {
    Array<Real> shown(device_, cells_.count());
    CheckGas check = gas_check(gas_, state_);
    check.shown = measure;
    check.shown_values = shown.view();
    reduce(device_, cells_.rows(), check);
    const std::vector<Real> values = shown.download();
    return largest(cells_, values, values);
  }

  const GasCells& gas_;
  const blocks::BlockCells& cells_;
  Device& device_;
  FieldView<Real> state_;
  CellCentres centres_;
  std::array<DeviceFunction, 3> primitives_;
  DeviceFunction field_;
  DeviceFunction potential_;
};

}  // namespace

void store_initial_gas(const GasCells& gas, FieldView<Real> state) {
  const InitialGas initial(gas, state);
  initial.store();
  initial.require_sound();
}

Real strongest_field(const GasCells& gas, FieldView<Real> state) {
  const Cells& cells = gas.cells();
  return std::sqrt(reduce(cells.device(), cells.communicator(), cells.rows(), gas_check(gas, state))
                       .maximum(CheckGas::squared_field));
}

std::vector<Real> fields_on_sides(const GasCells& gas, FieldView<Real> state, const std::vector<CellSide>& sides) {
  Device& device = gas.cells().device();
  const Array<CellSide> listed(device, sides);
  Array<Real> fields(device, listed.size());
  launch(device, {0, static_cast<Index>(sides.size())},
         GatherSideFields{listed.view(), whole_states(gas, state), fields.view()});
  return fields.download();
}

}  // namespace eddyline::compressible
