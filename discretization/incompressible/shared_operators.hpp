/// The operations that are the same on every grid.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "discretization/incompressible/body_force.hpp"
#include "discretization/incompressible/boundaries.hpp"
#include "discretization/incompressible/probes.hpp"
#include "discretization/les/face_terms.hpp"
#include "discretization/les/wall_model.hpp"

namespace eddyline {

class SharedOperators : public Operators {
 public:
  void set_time(Real time) override {
    boundaries_.set_time(time);
    force_.set_time(time);
  }
  Drives drives() const override { return {boundaries_.given_flow(), boundaries_.top_speed(), force_.largest()}; }
  Real driving_rate(Real later, Baseline baseline) const final {
    return std::max(boundaries_.driving_rate(later, baseline), force_.driving_rate(later, baseline));
  }

  Real backflow(View<const Real> f) final { return boundaries_.backflow(f); }
  Vec3 force_on(Index boundary, FieldView<const Real> u, View<const Real> p) override {
    return boundaries_.force_on(boundary, u, p) + wall_model_.added_force(boundary, u);
  }
  bool has_probes() const final { return probes_.count() > 0; }
  std::vector<ProbeValue> sample_probes(FieldView<const Real> u, View<const Real> p) final {
    return probes_.sample(u, p);
  }

  const Boundaries& boundaries() const final { return boundaries_; }
  BodyForce& force() final { return force_; }
  const WallModel& wall_model() const final { return wall_model_; }
  FaceTerms* face_terms() final { return face_terms_.get(); }

 protected:
  SharedOperators(Boundaries boundaries, BodyForce force, Probes probes)
      : boundaries_(std::move(boundaries)),
        force_(std::move(force)),
        probes_(std::move(probes)),
        wall_model_(boundaries_) {}

  void set_face_terms(std::unique_ptr<FaceTerms> terms) { face_terms_ = std::move(terms); }

  /// `update_viscosity` with one phase. It leaves the ghosts of u at the boundaries plainly mirrored.
  template <int D, class Transport>
  void renew_viscosity(Transport& transport, FieldView<Real> u) {
    boundaries_.mirror_velocity<D>(BoundaryValues::given, Backflow::extrapolated, u);
    if (transport.has_stress()) {
      wall_model_.set_ghosts_for_gradient(u);
      transport.update_gradient(u);
      if (face_terms_) face_terms_->adjust_eddy_viscosity(u);
      transport.update_stress();
    }
    if (!wall_model_.is_used()) return;
    if (!transport.has_stress()) renew_ghosts(u);
    wall_model_.update(u);
    boundaries_.mirror_velocity<D>(BoundaryValues::given, Backflow::extrapolated, u);
  }

  /// `evaluate` with one phase.
  template <int D, class Transport>
  void evaluate_with(Transport& transport, const Stage& stage) {
    boundaries_.mirror_velocity<D>(BoundaryValues::given, Backflow::at_rest, stage.u);
    wall_model_.set_ghosts_for_stress(stage.u);
    transport.evaluate(stage);
  }

 private:
  Boundaries boundaries_;
  BodyForce force_;
  Probes probes_;
  WallModel wall_model_;
  std::unique_ptr<FaceTerms> face_terms_;
};

}  // namespace eddyline
