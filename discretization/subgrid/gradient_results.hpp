#pragma once

#include "core/memory/view.hpp"
#include "discretization/fields/cells.hpp"
#include "discretization/fields/flow_fields.hpp"

namespace eddyline {

/// Appends the eddy viscosity, which is zero if it is left out, and Q = (|rotation|^2 - |strain|^2) / 2 in 1/s^2.
void add_gradient_results(const Cells& cells, FieldView<const float> velocity_gradient,
                          View<const float> eddy_viscosity, FlowFields& fields);

}  // namespace eddyline
