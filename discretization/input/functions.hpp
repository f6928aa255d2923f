/// What a user gives as a function of position and time.
#pragma once

#include <functional>

#include "core/math/tensor.hpp"

namespace eddyline {

/// The two flags spare evaluations.
struct VectorFunction {
  std::function<Vec3(const Vec3& x, Real t)> at = [](const Vec3& /*x*/, Real /*t*/) { return Vec3{}; };
  bool varies_in_space = false;
  bool varies_in_time = false;
};

/// A number given by position and time. As a region, it stands for where it is negative.
struct UnsteadyFunction {
  std::function<Real(const Vec3& x, Real t)> at = [](const Vec3& /*x*/, Real /*t*/) { return 1.0; };
  bool varies_in_time = false;
};

/// A number given by position. It may be left empty.
using ScalarFunction = std::function<Real(const Vec3& x)>;

// Settings are read from these, by the keys that stand beside them.
class Section;
class Tables;
struct TableKeys;

}  // namespace eddyline
