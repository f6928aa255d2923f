#include "discretization/fields/cell_centres.hpp"

#include <fmt/core.h>

#include "core/device/launch.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/fields/diagnosis.hpp"
#include "discretization/fields/initial_kernels.hpp"

namespace eddyline {

CellCentres::CellCentres(const Cells& cells) : cells_(cells), points_{.count = cells.count()} {
  Device& device = cells.device();
  if (const Cells::Lattices lattices = cells.lattices(); !lattices.list.empty()) {
    lattices_ = {device, lattices.list};
    points_.lattices = lattices_.view();
    points_.frame = lattices.frame;
    for (int axis = 0; axis < 3; ++axis) {
      if (lattices.lines[axis].empty()) continue;
      lines_[axis] = {device, std::vector(lattices.lines[axis].begin(), lattices.lines[axis].end())};
      points_.frame.lines[axis] = lines_[axis].data();
    }
  } else {
    listed_ = {device, cells.count(), cells.dimension()};
    std::vector<std::vector<Real>> coordinates(cells.dimension());
    for (std::vector<Real>& values : coordinates) assign_on_threads(values, cells.count());
    const auto list = [&](Index row) {
      const Vec3 centre = cells.label_of(row).centre;
      for (std::size_t axis = 0; axis < coordinates.size(); ++axis) coordinates[axis][row] = centre.component[axis];
    };
    parallel_for(cells.count(), list, 4096);
    for (int axis = 0; axis < cells.dimension(); ++axis) listed_.upload(axis, coordinates[axis]);
    points_.listed = listed_.view();
  }
  if (!cells.has_solids()) return;
  const auto lacks_fluid = [&](Index row) { return static_cast<std::uint8_t>(cells.fluid_share(row) == 0); };
  is_solid_ = {device, tabulate(cells.count(), lacks_fluid, 4096)};
}

template <class T>
void CellCentres::evaluate(const DeviceFunction& function, std::string_view what, FieldView<T> values) const {
  function.evaluate(points_, 0, values);
  if (reduce(cells_.device(), cells_.communicator(), cells_.rows(), KeepToFluid<T>{is_solid(), values}).maximum(0) > 0)
    throw not_finite(function, what, values);
}

template <class T>
InputError CellCentres::not_finite(const DeviceFunction& function, std::string_view what, FieldView<T> values) const {
  Array<Real> faults(cells_.device(), cells_.count());
  reduce(cells_.device(), cells_.rows(), KeepToFluid<T>{is_solid(), values, faults.view()});
  const CellLabel cell = largest(cells_, faults.download()).cell;
  const std::string cause = fmt::format("{} is not finite in {}", what, to_string(cell));
  try {
    for (const Formula& formula : function.formulas()) formula.finite_at(cell.centre);
  } catch (const InputError& error) {
    return {error.place(), error.what(), "so " + cause};
  }
  return {{}, cause};
}

template void CellCentres::evaluate(const DeviceFunction&, std::string_view, FieldView<float>) const;
template void CellCentres::evaluate(const DeviceFunction&, std::string_view, FieldView<double>) const;

}  // namespace eddyline
