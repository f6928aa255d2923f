/// The operations that are the same on every grid.
#pragma once

#include <algorithm>
#include <utility>

#include "discretization/incompressible/body_force.hpp"
#include "discretization/incompressible/boundaries.hpp"
#include "discretization/incompressible/probes.hpp"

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
    return boundaries_.force_on(boundary, u, p);
  }
  bool has_probes() const final { return probes_.count() > 0; }
  std::vector<ProbeValue> sample_probes(FieldView<const Real> u, View<const Real> p) final {
    return probes_.sample(u, p);
  }

 protected:
  SharedOperators(Boundaries boundaries, BodyForce force, Probes probes)
      : boundaries_(std::move(boundaries)), force_(std::move(force)), probes_(std::move(probes)) {}

  const Boundaries& boundaries() const { return boundaries_; }
  const BodyForce& force() const { return force_; }

 private:
  Boundaries boundaries_;
  BodyForce force_;
  Probes probes_;
};

}  // namespace eddyline
