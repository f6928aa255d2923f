#include "kernels/vectors/vector_operations.hpp"

#include "core/device/launch.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

void axpy(Device& device, Range rows, Real a, View<const Real> x, View<Real> y) {
  launch(device, rows, Axpy<Real>{{a, x}, {1, y}, y});
}

Real dot(Device& device, const Communicator& communicator, Range rows, View<const Real> x, View<const Real> y) {
  return reduce(device, communicator, rows, Dot<Real>{x, y}).sum(0);
}

}  // namespace eddyline
