/// Heat conduction in an insulated unit square, with Eddyline's operators and a kernel of its own. It runs on any
/// number of ranks, and on GPUs if there are any. The wave cos(pi x) decays as exp(-pi^2 t).
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "core/device/launch.hpp"
#include "core/parallel/mpi_session.hpp"
#include "discretization/unstructured/unstructured_operators.hpp"
#include "heat_kernel.hpp"
#include "meshes/shares/box_share.hpp"

using namespace eddyline;

int main() {
  const MpiSession session;
  const Communicator world = Communicator::world();
  const auto device = open_device(gpu_count() > 0 ? DeviceKind::gpu : DeviceKind::cpu, world.node_rank());

  constexpr int n = 32;
  const Box box{.dimension = 2, .cells = {n, n, 1}};
  const Subdomain part = make_subdomain(box_share(box, world.rank(), world.size()), world);
  const FlowSettings settings{.boundaries = std::vector<BoundaryCondition>(4)};  // Walls.
  const auto operators = make_unstructured_operators(*device, world, part, settings);
  const Layout layout = operators->layout();

  std::vector<Real> start;
  for (const Index cell : part.cells) start.push_back(std::cos(std::numbers::pi * part.mesh.cell_centre[cell][0]));
  Array<Real> T(*device, layout.cells_and_ghosts);
  T.upload(start);
  Array<Real> no_flux(*device, layout.fluxes);
  Array<Real> loss(*device, layout.cells);

  constexpr Real volume = 1.0 / (n * n);
  constexpr Real dt = volume / 6;
  constexpr int steps = 600;
  Totals<1> squares;
  for (int step = 0; step < steps; ++step) {
    operators->subtract_face_gradient(-1, T.view(), no_flux.view(), {}, loss.view());               // loss = -M G T
    squares = reduce(*device, world, {0, layout.cells}, Cool{dt / volume, loss.view(), T.view()});  // T -= dt loss / V
  }
  if (world.is_root()) {
    fmt::print("On {}: amplitude {:.5f}, exact {:.5f}\n", device->description(), std::sqrt(2 * volume * squares.sum(0)),
               std::exp(-square(std::numbers::pi) * steps * dt));
  }
}
