#pragma once

#include <optional>

#include "discretization/fields/cell_centres.hpp"

namespace eddyline {

/// A force at one time: a vector if it is uniform, and otherwise a field over the points of its `SampledForce`.
struct ForceSamples {
  Vec3 uniform{};
  Field<Real> field;
};

/// Evaluates a force, and splits it into the part that a pressure may oppose and the part that is free of that. No
/// pressure can oppose a force that points along a period of the grid, and does not vary along it.
///
/// In a leaf, only as many cells are evaluated as the formulas can tell apart. Every call but `store` is collective.
class SampledForce {
 public:
  struct Sizes {
    Real whole = 0;  ///< Less the baseline, where it is finite.
    Real opposed = 0;
    bool is_finite = true;
  };

  /// What `store` adds to the opposed part of a - b.
  enum class FreePart { dropped, of_a };

  SampledForce(const Cells& cells, const VectorFunction& function);

  bool is_uniform() const { return !centres_; }
  bool varies_in_time() const { return function_.varies_in_time(); }
  bool opposed_part_varies_in_time() const { return opposed_part_varies_in_time_; }
  /// Whether it has a free part that varies in space.
  bool has_free_field() const { return has_free_field_; }
  Vec3 opposed_part(const Vec3& force) const { return dot(opposed_, force); }

  /// Returns the largest on all ranks.
  Sizes evaluate(Real time, const ForceSamples& baseline, ForceSamples& samples) const;
  /// Throws if it is not finite: an `InputError` if a formula is not at t = 0 either, or else a `ComputationError`.
  Sizes evaluate(Real time, ForceSamples& samples) const;

  /// Into a field of cells, which began as zeros.
  template <class T>
  void store(const ForceSamples& a, const ForceSamples& b, FreePart free, FieldView<T> result, Field<T>& scratch) const;

 private:
  void find_opposed_part();
  void choose_points();

  const Cells& cells_;
  DeviceFunction function_;
  std::optional<CellCentres> centres_;
  Points points_;
  Array<Index> point_of_cell_;  ///< In a leaf. Empty if each cell has its own.
  Tensor<Real, 3> opposed_;     ///< A projection.
  bool opposed_part_varies_in_time_;
  bool has_free_field_ = false;
};

}  // namespace eddyline
