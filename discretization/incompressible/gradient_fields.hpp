#pragma once

#include <vector>

#include "core/memory/array.hpp"
#include "discretization/flow/flow.hpp"

namespace eddyline {

/// Fills in the eddy viscosity and Q from `tensors`, which holds the velocity gradient and then the eddy viscosity.
template <class T>
void download_gradient_fields(const Field<T>& tensors, int dimension, Index cells, FlowFields& fields) {
  const std::vector<T> eddy_viscosity = tensors.download(square(dimension), cells);
  fields.eddy_viscosity.assign(eddy_viscosity.begin(), eddy_viscosity.end());
  fields.q_criterion.assign(cells, 0);  // -tr(g g) / 2
  for (int i = 0; i < dimension; ++i) {
    for (int j = 0; j < dimension; ++j) {
      const std::vector<T> g_ij = tensors.download(i * dimension + j, cells);
      const std::vector<T> g_ji = tensors.download(j * dimension + i, cells);
      for (Index row = 0; row < cells; ++row) fields.q_criterion[row] -= 0.5 * g_ij[row] * g_ji[row];
    }
  }
}

}  // namespace eddyline
