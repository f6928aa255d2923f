#pragma once

#include "discretization/fields/flow_fields.hpp"
#include "discretization/fields/selection.hpp"

namespace eddyline {

/// Q = -g_ij g_ji / 2
struct FindQCriterion {
  static constexpr std::string_view name = "q_criterion";
  static constexpr Family family = Family::axpy;
  int dimension;
  FieldView<const float> g;
  View<float> Q;

  Cost cost_per_row() const {
    return {.bytes = (square(dimension) + 1.0) * sizeof(float), .flops = 2.0 * square(dimension)};
  }

  HOST_DEVICE void operator()(Index row) const {
    float sum = 0;
    for (int i = 0; i < dimension; ++i) {
      for (int j = 0; j < dimension; ++j)
        sum += g.component(i * dimension + j)[row] * g.component(j * dimension + i)[row];
    }
    Q.store(row, -sum / 2);
  }
};

/// Appends "eddy_viscosity", which is zero if it is left out, and "Q".
void add_gradient_results(const Selection& selection, FieldView<const float> velocity_gradient,
                          View<const float> eddy_viscosity, FlowFields& fields);

}  // namespace eddyline
