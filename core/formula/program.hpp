/// A compiled formula of position and time. Any number of threads may use it at once.
#pragma once

#include <vector>

#include "core/formula/expression.hpp"

namespace eddyline::formula {

class Program {
 public:
  /// For the value of the node `root`. Any expression that takes under a million operations to write down fits.
  Program(Expression expression, Index root);

  /// On the host.
  Real operator()(const Vec3& x, Real t) const;

  /// The set of those that it depends on.
  unsigned variables() const { return variables_; }

  /// For many points at one time. Its parts that depend on the time alone are parameters, as far as those go.
  const std::vector<Instruction>& for_points() const { return for_points_; }
  /// With the parameters of that time, and `for_points()` as it is stored at `instructions`.
  Code code_at(Real time, const Instruction* instructions) const;

 private:
  unsigned variables_;
  std::vector<Instruction> whole_;
  std::vector<Instruction> for_points_;
  std::vector<std::vector<Instruction>> parameters_;
};

}  // namespace eddyline::formula
