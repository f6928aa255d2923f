#include "discretization/monitors/change_watch.hpp"

#include <array>
#include <cmath>

#include "core/device/launch.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

Vec<Real, 4> ChangeWatch::compare(FieldView<const float> u, View<const float> scalar) {
  if (kept_.components() == 0) kept_ = {cells_.device(), cells_.count(), scalar ? 2 : 1};
  const auto sums_of = [&](FieldView<const float> x, int kept) {
    return reduce(cells_.device(), cells_.rows(), CompareWithKept{x, kept_.view().component(kept)});
  };
  const Totals<2> of_u = sums_of(u, 0);
  const Totals<2> of_scalar = scalar ? sums_of({scalar.data}, 1) : Totals<2>{};
  return {of_u.sum(0), of_u.sum(1), of_scalar.sum(0), of_scalar.sum(1)};
}

StepChange ChangeWatch::measure(FieldView<const float> u, View<const float> scalar, View<const float> p, Real dt) {
  const Vec<Real, 4> own = compare(u, scalar);
  const Real own_pressure = reduce(cells_.device(), cells_.rows(), Dot<float>{p, p}).sum(0);
  std::array sums{own[0], own[1], own[2], own[3], own_pressure, static_cast<Real>(cells_.count())};
  cells_.communicator().sum(sums);
  const Real count = sums.back();
  const auto root_mean = [&](int i) { return std::sqrt(sums[i] / count); };
  const Real width = std::pow(cells_.total_volume() / count, 1.0 / cells_.dimension());
  return {root_mean(0), root_mean(1), dt * root_mean(4) / width, root_mean(2), root_mean(3)};
}

}  // namespace eddyline
