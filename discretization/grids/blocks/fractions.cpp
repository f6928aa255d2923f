#include "discretization/grids/blocks/fractions.hpp"

#include <vector>

#include "core/device/launch.hpp"
#include "discretization/grids/blocks/fraction_kernels.hpp"

namespace eddyline::blocks {

RegionFractions::RegionFractions(Device& device, const UnsteadyFunction& region, const Points& boxes,
                                 const Coordinates& extent)
    : device_(&device),
      region_(device, region),
      boxes_(boxes),
      extent_(extent),
      nodes_(boxes.with_counts(boxes.frame.counts + extent)),
      node_values_(device, nodes_.count) {}

BoxCorners RegionFractions::corners() const { return {boxes_, extent_, node_values_.view()}; }

bool RegionFractions::find(Real time, View<Real> fractions) {
  region_.evaluate(nodes_, time, FieldView<Real>{node_values_.data()});
  if (region_.formulas().empty()) return find_on_host(time, fractions);
  // A function that is the same everywhere has no code, and its corners settle every box.
  const FindFractions<FormulaRegion> kernel{{region_.code_at(time).value_or(formula::Code{})}, corners(), fractions};
  return reduce(*device_, boxes_.all(), kernel).maximum(0) == 0;
}

bool RegionFractions::find_on_host(Real time, View<Real> fractions) const {
  std::vector<Lattice> lattices(boxes_.count / boxes_.frame.size());
  device_->copy(boxes_.lattices.data, lattices.size() * sizeof(Lattice), lattices.data(), Stream::main);
  const std::vector<Real> nodes = node_values_.download();
  std::vector<Real> found(boxes_.count);
  const auto function = [&](const Vec3& x) { return region_(x, time)[0]; };
  FindFractions<decltype(function)> kernel{function, {boxes_, extent_, {nodes.data()}}, {found.data()}};
  kernel.corners.boxes.lattices = {lattices.data()};
  Totals<0, 1> totals;
  for (Index box = 0; box < boxes_.count; ++box) kernel(box, totals);
  device_->copy(found.data(), found.size() * sizeof(Real), fractions.data, Stream::main);
  device_->wait(Stream::main);
  return totals.maximum(0) == 0;
}

}  // namespace eddyline::blocks
