#include "discretization/subgrid/gradient_results.hpp"

namespace eddyline {

void add_gradient_results(const Selection& selection, FieldView<const float> velocity_gradient,
                          View<const float> eddy_viscosity, FlowFields& fields) {
  const Cells& cells = selection.cells();
  Array<float> Q(cells.device(), cells.count());
  launch(cells.device(), cells.rows(), FindQCriterion{cells.dimension(), velocity_gradient, Q.view()});
  fields.arrays.push_back(
      {"eddy_viscosity", 1,
       eddy_viscosity ? selection.download(eddy_viscosity) : large_vector<Real>(selection.count())});
  fields.arrays.push_back({"Q", 1, selection.download(Q.view())});
}

}  // namespace eddyline
