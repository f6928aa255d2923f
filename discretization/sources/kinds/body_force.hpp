#pragma once

#include <fmt/core.h>

#include <optional>

#include "discretization/input/tables.hpp"
#include "discretization/sources/source.hpp"

namespace eddyline {

/// A force per unit mass that is given by position and time. It is evaluated on the host.
template <class T>
class BodyForceSource final : public Source<T> {
 public:
  BodyForceSource(const Cells& cells, VectorFunction function)
      : cells_(cells), inverse_width_(cells.communicator().max(cells.inverse_width())), function_(std::move(function)) {
    if (function_.varies_in_space) field_ = {cells.device(), cells.count(), cells.dimension()};
  }

  SourceTerms<T> terms() override { return {{function_.varies_in_space ? Vec3{} : forces_.front(), field_.view()}}; }

  void set_time(Real time) override {
    if (time_ && (time_ == time || !function_.varies_in_time)) return;
    forces_ = forces_at(time);
    time_ = time;
    upload_vectors(forces_, field_);
    Real own = 0;
    for (const Vec3& force : forces_) own = std::max(own, std::isnan(norm(force)) ? INFINITY : norm(force));
    largest_ = cells_.communicator().max(own);
    if (std::isinf(largest_)) throw ComputationError(fmt::format("the body force is not finite at t = {:.6g}", time));
  }

  Real largest() const override { return largest_; }

  /// sqrt(|force| / width), for the largest force and the narrowest cell.
  Real forcing_rate(Real later, Baseline baseline) const override {
    if (!function_.varies_in_time) return baseline == Baseline::rest ? std::sqrt(largest_ * inverse_width_) : 0;
    const std::vector<Vec3> forces = forces_at(later);
    Real own = 0;
    for (std::size_t i = 0; i < forces.size(); ++i) {
      const Real size = norm(baseline == Baseline::rest ? forces[i] : forces[i] - forces_[i]);
      if (std::isfinite(size)) own = std::max(own, size);
    }
    return std::sqrt(cells_.communicator().max(own) * inverse_width_);
  }

 private:
  /// One for each of the rank's cells, or one for all.
  std::vector<Vec3> forces_at(Real time) const {
    if (!function_.varies_in_space) return {function_.at({}, time)};
    std::vector<Vec3> forces(cells_.count());
    for (Index row = 0; row < cells_.count(); ++row) forces[row] = function_.at(cells_.label_of(row).centre, time);
    return forces;
  }

  const Cells& cells_;
  Real inverse_width_;
  VectorFunction function_;
  std::optional<Real> time_;
  std::vector<Vec3> forces_{Vec3{}};
  Field<T> field_;
  Real largest_ = 0;
};

struct BodyForce {
  VectorFunction force;

  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "fluid", .physics = Physics::one_phase, .keys = {
              {.name = "force", .type = KeyType::field, .unit = "m/s²", .otherwise = "zero", .meaning = "A body force per unit mass."}}}};
  }
  // clang-format on

  static std::vector<BodyForce> read(const Tables& tables) {
    const Section fluid = tables.one("fluid");
    if (!fluid.has("force")) return {};
    return {{fluid.cell_field("force")}};
  }

  template <class T>
  std::unique_ptr<Source<T>> make(const SourceContext<T>& context) const {
    return std::make_unique<BodyForceSource<T>>(context.geometry.cells(), force);
  }
};

}  // namespace eddyline
