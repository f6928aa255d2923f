#include "discretization/subgrid/gradient_results.hpp"

#include "core/memory/large_vector.hpp"

namespace eddyline {

/// Q = -g_ij g_ji / 2
void add_gradient_results(const Cells& cells, FieldView<const float> velocity_gradient,
                          View<const float> eddy_viscosity, FlowFields& fields) {
  const int D = cells.dimension();
  std::vector<Real> Q = large_vector<Real>(cells.count());
  std::vector<float> g_ij = large_vector<float>(cells.count());
  std::vector<float> g_ji = large_vector<float>(cells.count());
  for (int i = 0; i < D; ++i) {
    download_into(cells.device(), velocity_gradient.component(i * D + i), g_ij);
    parallel_for(cells.count(), [&](Index row) { Q[row] -= 0.5 * g_ij[row] * g_ij[row]; });
    for (int j = 0; j < i; ++j) {
      download_into(cells.device(), velocity_gradient.component(i * D + j), g_ij);
      download_into(cells.device(), velocity_gradient.component(j * D + i), g_ji);
      parallel_for(cells.count(), [&](Index row) { Q[row] -= Real{g_ij[row]} * g_ji[row]; });
    }
  }
  std::vector<float>& eddy = g_ij;
  if (eddy_viscosity) download_into(cells.device(), eddy_viscosity, eddy);
  const auto eddy_in = [&](Offset row) { return eddy_viscosity ? eddy[row] : 0; };
  fields.arrays.push_back({"eddy_viscosity", 1, large_vector<Real>(cells.count(), eddy_in)});
  fields.arrays.push_back({"Q", 1, std::move(Q)});
}

}  // namespace eddyline
