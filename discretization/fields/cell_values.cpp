#include "discretization/fields/cell_values.hpp"

#include "core/memory/large_vector.hpp"
#include "discretization/fields/cell_centres.hpp"

namespace eddyline {

std::vector<Real> values_on_cells(const Cells& cells, const ScalarFunction& function, std::string_view what) {
  if (!function) return std::vector<Real>(cells.count());
  Array<Real> values(cells.device(), cells.count());
  CellCentres(cells).evaluate({cells.device(), function}, what, FieldView<Real>{values.data()});
  return values.download();
}

std::vector<Real> fluid_weights(const Cells& cells) {
  return large_vector<Real>(
      cells.count(), [&](Index row) { return cells.fluid_share(row) * cells.volume_of(row) / cells.total_volume(); });
}

}  // namespace eddyline
