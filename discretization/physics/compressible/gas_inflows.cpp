#include "discretization/physics/compressible/gas_inflows.hpp"

#include "core/device/launch.hpp"

namespace eddyline::compressible {

GasInflows::GasInflows(const GasCells& gas, const std::vector<BoundaryCondition>& conditions,
                       const std::vector<Ghost>& ghosts)
    : gas_(gas) {
  if (ghosts.empty()) return;
  std::vector<InflowGhost> listed;
  std::vector<Vec3> points;
  std::vector<Real> weights;
  std::vector<Range> points_of(conditions.size());
  for (const auto& [boundary, centre, axis, wall_axes] : ghosts) {
    const auto first = static_cast<Index>(points.size());
    for (const auto& [offset, weight] : gas.face_points(axis)) {
      points.push_back(centre + offset);
      weights.push_back(weight);
    }
    const Range own{first, static_cast<Index>(points.size())};
    listed.push_back({boundary, own, wall_axes});
    points_of[boundary] = {points_of[boundary].size() > 0 ? points_of[boundary].begin : own.begin, own.end};
  }
  Device& device = gas.cells().device();
  ghosts_ = {device, listed};
  weights_ = {device, weights};
  const bool is_magnetic = gas.settings().is_magnetic();
  FaceValues& values = values_.emplace(device, points, is_magnetic ? WholeGas::count : WholeGas::field);
  for (std::size_t boundary = 0; boundary < conditions.size(); ++boundary) {
    const BoundaryCondition& inflow = conditions[boundary];
    const Range own = points_of[boundary];
    values.add({device, inflow.density}, own, {0, 1});
    values.add({device, inflow.velocity}, own, {1, WholeGas::energy});
    values.add({device, inflow.absolute_pressure}, own, {WholeGas::energy, WholeGas::field});
    if (is_magnetic) values.add({device, inflow.magnetic_field}, own, {WholeGas::field, WholeGas::count});
  }
}

void GasInflows::evaluate(Real time, FieldView<Real> states, SetInflowStates::Result& totals) {
  if (!values_) return;
  Device& device = gas_.cells().device();
  const Range rows{0, static_cast<Index>(ghosts_.size())};
  launch(device, rows,
         SetInflowStates{WholeGas(gas_.settings().gamma), gas_.inverse_size(), ghosts_.view(), weights_.view(),
                         values_->at(time), whole_states(gas_, states)});
  add_totals(device, rows, Stream::main, totals);
}

}  // namespace eddyline::compressible
