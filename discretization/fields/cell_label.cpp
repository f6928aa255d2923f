#include "discretization/fields/cell_label.hpp"

#include <fmt/core.h>

#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {

std::string to_string(const CellLabel& cell) {
  if (cell.level == no_index) return cell_text(cell.number, cell.shape, cell.centre);
  return fmt::format("cell {} (level {}) at {}", cell.number, cell.level,
                     position_text(cell.centre, dimension_of(cell.shape)));
}

}  // namespace eddyline
