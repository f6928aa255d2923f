#include "discretization/unstructured/unstructured_operators.hpp"

#include <algorithm>

#include "discretization/incompressible/fractional_step.hpp"
#include "discretization/unstructured/coupling.hpp"
#include "discretization/unstructured/probes.hpp"
#include "discretization/unstructured/transport.hpp"
#include "meshes/geometry.hpp"

namespace eddyline {
namespace {

template <int D>
class UnstructuredOperators final : public Operators {
 public:
  UnstructuredOperators(Device& device, const Communicator& communicator, const Mesh& mesh, const Subdomain& subdomain,
                        const FlowSettings& settings, const std::vector<Vec3>& probes)
      : stencil_(device, communicator, mesh, subdomain),
        boundaries_(stencil_, settings.boundaries),
        metrics_(stencil_, boundaries_.types()),
        force_(stencil_, settings.force),
        probes_(stencil_, probes),
        tensors_(device, stencil_.layout().cells_and_ghosts, D * D + 1),
        transport_(stencil_, metrics_, boundaries_, force_, settings, tensors_),
        coupling_(stencil_, metrics_, boundaries_, settings.pressure_solver, tensors_.view()) {}

  Layout layout() const override { return stencil_.layout(); }
  View<const Real> inverse_volumes() const override { return metrics_.inverse_volume.view(); }
  Real total_volume() const override { return metrics_.total_volume; }
  LinearSolver& pressure_solver() override { return coupling_.solver(); }

  void set_time(Real time) override {
    boundaries_.set_time(time);
    force_.set_time(time);
  }
  Drives drives() const override { return {boundaries_.given_flow(), boundaries_.top_speed(), force_.largest()}; }
  Real driving_rate(Real later, Baseline baseline) const override {
    return std::max(boundaries_.driving_rate(later, baseline), force_.driving_rate(later, baseline));
  }

  void update_viscosity(FieldView<Real> u) override { transport_.update_viscosity(u); }
  void evaluate(const Stage& stage) override { transport_.evaluate(stage); }

  void map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) override {
    coupling_.map_to_faces(a, u, values, b, f);
  }
  FluxBalance subtract_face_gradient(Real a, View<Real> p, View<Real> f, View<Real> deficit) override {
    return coupling_.subtract_face_gradient(a, p, f, deficit);
  }
  void cell_gradient(View<Real> p, FieldView<Real> gradient) override { coupling_.cell_gradient(p, gradient); }

  FastestRates fastest_rates(FieldView<Real> u, View<const Real> f, RateWeights weights,
                             FieldView<Real> rates) override {
    return transport_.fastest_rates(u, f, weights, rates);
  }
  Real backflow(View<const Real> f) override { return boundaries_.backflow(f); }
  Vec3 force_on(Index boundary, FieldView<const Real> u, View<const Real> p) override {
    return transport_.force_on(boundary, u, p);
  }
  std::vector<ProbeValue> sample_probes(FieldView<const Real> u, View<const Real> p) override {
    return probes_.sample(u, p);
  }
  void derive_fields(FieldView<Real> u, FlowFields& fields) override { transport_.derive_fields(u, fields); }

  Index cell_of_row(Index row) const override { return stencil_.subdomain().cells[row]; }
  Vec3 centre_of(Index cell) const override { return stencil_.mesh().cell_centre[cell]; }
  std::string describe_cell(Index cell) const override {
    return cell_text(cell, stencil_.mesh().cell_shape[cell], centre_of(cell));
  }
  std::span<const Offset> flux_positions() const override { return stencil_.positions(); }

 private:
  Stencil stencil_;
  Boundaries boundaries_;
  Metrics metrics_;
  BodyForce force_;
  Probes probes_;
  Field<Real> tensors_;
  Transport<D> transport_;
  Coupling<D> coupling_;
};

}  // namespace

std::unique_ptr<Operators> make_unstructured_operators(Device& device, const Communicator& communicator,
                                                       const Mesh& mesh, const Subdomain& subdomain,
                                                       const FlowSettings& settings, const std::vector<Vec3>& probes) {
  if (mesh.dimension == 2) {
    return std::make_unique<UnstructuredOperators<2>>(device, communicator, mesh, subdomain, settings, probes);
  }
  return std::make_unique<UnstructuredOperators<3>>(device, communicator, mesh, subdomain, settings, probes);
}

std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const Mesh& mesh,
                                const Subdomain& subdomain, const FlowSettings& settings,
                                const std::vector<Vec3>& probes) {
  return make_fractional_step(device, communicator,
                              make_unstructured_operators(device, communicator, mesh, subdomain, settings, probes),
                              settings);
}

}  // namespace eddyline
