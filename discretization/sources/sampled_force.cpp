#include "discretization/sources/sampled_force.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "core/device/launch.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/sources/force_kernels.hpp"

namespace eddyline {
namespace {

constexpr Tensor<Real, 3> identity_tensor{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

}  // namespace

SampledForce::SampledForce(const Cells& cells, const VectorFunction& function)
    : cells_(cells),
      function_(cells.device(), function),
      opposed_(identity_tensor),
      opposed_part_varies_in_time_(function.varies_in_time) {
  if (function.varies_in_space) choose_points();
  find_opposed_part();
}

void SampledForce::choose_points() {
  points_ = centres_.emplace(cells_).points();
  if (!points_.lattices || cells_.has_solids()) return;
  const LatticeFrame of_cells = points_.frame;
  const unsigned axes = function_.axes_of(0) | function_.axes_of(1) | function_.axes_of(2);
  Vec<Index, 3> counts{};
  for (int axis = 0; axis < 3; ++axis) counts[axis] = (axes >> axis & 1) != 0 ? of_cells.counts[axis] : 1;
  points_ = points_.with_counts(counts);
  if (points_.count == cells_.count()) return;
  const auto point_of = [&](Index cell) {
    const Vec<Index, 3> place = of_cells.place_of(cell);
    return points_.frame.number_of({place[0] % counts[0], place[1] % counts[1], place[2] % counts[2]});
  };
  point_of_cell_ = {cells_.device(), tabulate(of_cells.size(), point_of)};
}

void SampledForce::find_opposed_part() {
  const std::vector<Formula>& formulas = function_.formulas();
  if (!is_uniform() && formulas.empty()) return;
  for (const Vec3& period : cells_.communicator().all_gather_lists(cells_.periods()).values) {
    const Vec3 rest = opposed_part(period);
    if (norm(rest) > 1e-3 * norm(period)) opposed_ -= outer(rest / norm(rest), rest / norm(rest));
  }
  if (is_uniform()) return;
  opposed_part_varies_in_time_ = false;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_free = norm(opposed_[axis]) < 1e-9 && (function_.axes_of(axis) >> axis & 1) == 0;
    opposed_[axis] = is_free ? Vec3{} : identity_tensor[axis];
    has_free_field_ |= is_free && !function_.is_zero(axis);
    opposed_part_varies_in_time_ |= !is_free && formulas[axis].varies_in_time();
  }
}

SampledForce::Sizes SampledForce::evaluate(Real time, const ForceSamples& baseline, ForceSamples& samples) const {
  if (is_uniform()) {
    const Vec3 force = samples.uniform = function_({}, time);
    if (!std::isfinite(norm(force))) return {.is_finite = false};
    return {norm(force - baseline.uniform), norm(opposed_part(force))};
  }
  if (samples.field.components() == 0) samples.field = {cells_.device(), points_.count, cells_.dimension()};
  const FieldView<Real> field = samples.field.view();
  if (function_.formulas().empty()) function_.evaluate(points_, time, field);
  for (int i = 0; i < field.components && !function_.formulas().empty(); ++i) {
    if (!function_.is_zero(i)) function_.evaluate(points_, time, FieldView<Real>{field.component(i).data}, i);
  }
  const auto totals = reduce(cells_.device(), cells_.communicator(), points_.all(),
                             MeasureForce{centres_->is_solid(), opposed_, baseline.field.view(), field});
  return {std::sqrt(totals.maximum(0)), std::sqrt(totals.maximum(1)), totals.maximum(2) == 0};
}

SampledForce::Sizes SampledForce::evaluate(Real time, ForceSamples& samples) const {
  const Sizes sizes = evaluate(time, {}, samples);
  if (sizes.is_finite) return sizes;
  if (centres_ && !function_.formulas().empty()) {
    Field<Real> in_cells(cells_.device(), cells_.count(), cells_.dimension());
    centres_->evaluate(function_, "the body force", in_cells.view());
  }
  throw ComputationError(fmt::format("the body force is not finite at t = {:.6g}", time));
}

template <class T>
void SampledForce::store(const ForceSamples& a, const ForceSamples& b, FreePart free, FieldView<T> result,
                         Field<T>& scratch) const {
  Device& device = cells_.device();
  CombineForces<T> combine{.uniform = opposed_part(a.uniform - b.uniform),
                           .free = free == FreePart::of_a ? identity_tensor - opposed_ : Tensor<Real, 3>{},
                           .opposed = opposed_,
                           .a = a.field.view(),
                           .b = b.field.view(),
                           .result = result};
  if (point_of_cell_.size() == 0) return launch(device, cells_.rows(), combine);

  if (scratch.components() == 0) scratch = {device, points_.count, result.components};
  combine.result = scratch.view();
  launch(device, points_.all(), combine);
  const int cell_bits = std::countr_zero(static_cast<unsigned>(point_of_cell_.size()));
  for (int i = 0; i < result.components; ++i) {
    if (function_.is_zero(i)) continue;
    launch(device, cells_.rows(),
           SpreadOverLeaves<T>{cell_bits, points_.frame.size(), point_of_cell_.view(), scratch.view().component(i),
                               result.component(i)});
  }
}

template void SampledForce::store(const ForceSamples&, const ForceSamples&, FreePart, FieldView<float>,
                                  Field<float>&) const;
template void SampledForce::store(const ForceSamples&, const ForceSamples&, FreePart, FieldView<double>,
                                  Field<double>&) const;

}  // namespace eddyline
