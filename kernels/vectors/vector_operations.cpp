#include "kernels/vectors/vector_operations.hpp"

#include "core/device/launch.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

void axpy(Device& device, Range rows, Real a, View<const Real> x, View<Real> y) {
  launch(device, rows, Axpy<Real>{{a, x}, {1, y}, y});
}

void queue_dot(Device& device, Range rows, View<const Real> x, View<const Real> y) {
  launch(device, rows, Dot<Real>{x, y});
}

Real fetch_dot(Device& device, const Communicator& communicator, Range rows) {
  Dot<Real>::Result totals;
  add_totals(device, rows, Stream::main, totals);
  return communicator.sum(totals.sum(0));
}

Real dot(Device& device, const Communicator& communicator, Range rows, View<const Real> x, View<const Real> y) {
  queue_dot(device, rows, x, y);
  return fetch_dot(device, communicator, rows);
}

}  // namespace eddyline
