#include "discretization/unstructured/unstructured_operators.hpp"

#include <algorithm>

#include "discretization/incompressible/fractional_step.hpp"
#include "discretization/incompressible/shared_operators.hpp"
#include "discretization/unstructured/coupling.hpp"
#include "discretization/unstructured/face_gradient.hpp"
#include "discretization/unstructured/les/mesh_terms.hpp"
#include "discretization/unstructured/transport.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {
namespace {

WallSample outer_sample(const Stencil& stencil, Index cell, const Vec3& normal, const WallSample& own) {
  WallSample outer = own;
  for (const Index face : stencil.mesh().cell_faces[cell]) {
    const Link link = link_of(stencil.mesh(), cell, face);
    const Real distance = own.distance - dot(link.d, normal);
    if (!link.is_boundary() && distance > (1 + 1e-6) * outer.distance) {
      outer = {stencil.position_across(cell, face), distance};
    }
  }
  return outer;
}

Boundaries boundaries_of(const Stencil& stencil, const FlowSettings& settings) {
  const Mesh& mesh = stencil.mesh();
  std::vector<BoundaryFace> faces;
  for (Index ghost = stencil.first_boundary_ghost(); const BoundarySlot& slot : stencil.boundary_faces().values) {
    const Index cell = mesh.owner[slot.face];
    const Link link = link_of(mesh, cell, slot.face);
    const Real area = norm(link.S);
    const Vec3 normal = area > 0 ? link.S / area : Vec3{};
    const Real distance = area > 0 ? area / (2 * link.a) : norm(link.d) / 2;
    faces.push_back({.boundary = mesh.face_boundary[slot.face],
                     .cell = slot.row,
                     .ghost = ghost++,
                     .flux = {stencil.positions()[slot.entry]},
                     .centre = mesh.face_centre[slot.face],
                     .normal = normal,
                     .area = area,
                     .a = link.a,
                     .inverse_depth = area / mesh.cell_volume[cell],
                     .distance = distance,
                     .outer = outer_sample(stencil, cell, normal, {slot.row, distance})});
  }
  return {stencil.device(),  stencil.communicator(), mesh.dimension, mesh.boundary_names, settings.boundaries, faces,
          settings.viscosity};
}

BodyForce force_of(const Stencil& stencil, const FlowSettings& settings) {
  const Mesh& mesh = stencil.mesh();
  const std::vector<Index>& cells = stencil.subdomain().cells;
  Real inverse_width = 0;
  for (const Index cell : cells) {
    inverse_width = std::max(inverse_width, surface_of(mesh, cell) / (2 * mesh.cell_volume[cell]));
  }
  const auto centre_of = [&](Index row) { return mesh.cell_centre[cells[row]]; };
  return {stencil.device(), stencil.communicator(), stencil.layout(), centre_of, inverse_width, settings.force};
}

ProbeGrid probe_grid_of(const Stencil& stencil) {
  const Subdomain& subdomain = stencil.subdomain();
  const Mesh& mesh = stencil.mesh();
  ProbeGrid grid{.dimension = mesh.dimension};
  grid.locate = [&](const Vec3& point) {
    const std::optional<FoundCell> found = find_cell(subdomain, point, stencil.communicator());
    return found ? ProbeGrid::Step{found->number, found->centre - point} : ProbeGrid::Step{};
  };
  grid.row_of = [&](GlobalIndex number) {
    const Index cell = subdomain.own_cell(number);
    return cell == no_index ? no_index : static_cast<Index>(subdomain.row_of_cell[cell] - stencil.rows().first());
  };
  grid.neighbours = [&](Index row) {
    std::vector<ProbeGrid::Step> steps;
    for (const Index face : mesh.cell_faces[subdomain.cells[row]]) {
      const Link link = link_of(mesh, subdomain.cells[row], face);
      if (!link.is_boundary()) steps.push_back({subdomain.numbers[link.other], link.d});
    }
    return steps;
  };
  return grid;
}

template <int D>
class UnstructuredOperators final : public SharedOperators {
 public:
  UnstructuredOperators(Stencil stencil, const FlowSettings& settings, const std::vector<Vec3>& probes)
      : SharedOperators{boundaries_of(stencil, settings),
                        force_of(stencil, settings),
                        {stencil.device(), stencil.communicator(), probe_grid_of(stencil), probes}},
        stencil_(std::move(stencil)),
        metrics_(stencil_, {stencil_.mesh(), settings.boundaries}),
        tensors_(stencil_.device(), stencil_.layout().cells_and_ghosts, D * D + 1),
        transport_(stencil_, metrics_, boundaries(), force(), settings, tensors_),
        coupling_(stencil_, metrics_, boundaries(), settings.pressure_solver, tensors_.view()) {
    if (needs_face_terms(settings))
      set_face_terms(make_face_terms<D>({stencil_, metrics_, transport_, coupling_}, *this, settings));
  }

  Layout layout() const override { return stencil_.layout(); }
  Real total_volume() const override { return metrics_.total_volume; }
  LinearSolver& pressure_solver() override { return coupling_.solver(); }

  void update_viscosity(FieldView<Real> u) override { renew_viscosity<D>(transport_, u); }
  void evaluate(const Stage& stage) override { evaluate_with<D>(transport_, stage); }

  void map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) override {
    coupling_.map_to_faces(a, u, values, b, f);
  }
  FluxBalance subtract_face_gradient(Real a, View<Real> p, View<const Real> f, View<Real> result,
                                     View<Real> deficit) override {
    return coupling_.subtract_face_gradient(a, p, f, result, deficit);
  }
  void cell_gradient(View<Real> p, FieldView<Real> gradient) override { coupling_.cell_gradient(p, gradient); }
  Real correct_cells(const CellCorrection& correction) override {
    cell_gradient(correction.q, correction.grad_p_change);
    const CorrectCells<D> kernel{correction, metrics_.inverse_volume.view()};
    return reduce(stencil_.device(), {0, layout().cells}, kernel).sum(0);
  }

  FastestRates fastest_rates(FieldView<Real> u, View<const Real> f, RateWeights weights,
                             FieldView<Real> rates) override {
    return transport_.fastest_rates(u, f, weights, rates);
  }
  void derive_fields(FieldView<Real> u, FlowFields& fields) override { transport_.derive_fields(u, fields); }

  ProbeGrid probe_grid() const override { return probe_grid_of(stencil_); }
  void renew_ghosts(FieldView<Real> field) override { stencil_.renew_ghosts(field); }

  Real volume_of(Index row) const override { return stencil_.mesh().cell_volume[stencil_.subdomain().cells[row]]; }
  CellLabel label_of(Index row) const override {
    const Subdomain& subdomain = stencil_.subdomain();
    const Index cell = subdomain.cells[row];
    return {subdomain.numbers[cell], subdomain.mesh.cell_shape[cell], subdomain.mesh.cell_centre[cell]};
  }
  std::vector<Offset> flux_positions() const override {
    return {stencil_.positions().begin(), stencil_.positions().end()};
  }

 private:
  Stencil stencil_;
  Metrics metrics_;
  Field<Real> tensors_;
  Transport<D> transport_;
  Coupling<D> coupling_;
};

}  // namespace

std::unique_ptr<Operators> make_unstructured_operators(Device& device, const Communicator& communicator,
                                                       const Subdomain& subdomain, const FlowSettings& settings,
                                                       const std::vector<Vec3>& probes) {
  return with_dimension(subdomain.mesh.dimension, [&](auto D) -> std::unique_ptr<Operators> {
    return std::make_unique<UnstructuredOperators<D>>(Stencil(device, communicator, subdomain), settings, probes);
  });
}

std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const Subdomain& subdomain,
                                const FlowSettings& settings, const std::vector<Vec3>& probes) {
  return make_fractional_step(device, communicator,
                              make_unstructured_operators(device, communicator, subdomain, settings, probes), settings);
}

}  // namespace eddyline
