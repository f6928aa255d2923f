#pragma once

#include <optional>

#include "discretization/unstructured/stencil.hpp"

namespace eddyline {

/// The force per unit mass: one vector, or a field if it varies in space.
class BodyForce {
 public:
  BodyForce(const Stencil& stencil, VectorFunction function);

  void set_time(Real time);

  const Vec3& uniform() const { return uniform_; }
  FieldView<const Real> field() const { return field_.view(); }
  /// The largest sqrt(|force| / width) of a cell. Collective.
  Real driving_rate() const;

 private:
  const Stencil& stencil_;
  VectorFunction function_;
  std::optional<Real> time_;
  Vec3 uniform_{};
  Field<Real> field_;
  Real narrowest_width_;
  Real largest_force_ = 0;
};

}  // namespace eddyline
