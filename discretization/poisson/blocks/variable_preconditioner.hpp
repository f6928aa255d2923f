/// Preconditioners for coefficients that change in every step. Every call is collective.
#pragma once

#include <memory>

#include "discretization/poisson/blocks/block_system.hpp"
#include "kernels/halo/halo.hpp"
#include "kernels/krylov/preconditioner.hpp"

namespace eddyline::blocks {

/// It can be applied after a first `update_coefficients` and `rebuild`.
class VariablePreconditioner : public Preconditioner {
 public:
  /// Takes new coefficients for all faces, on the device. Those that were zero stay so.
  virtual void update_coefficients(View<const Real> coefficients) = 0;
  /// Chooses its algebraic aggregates anew, for the last coefficients.
  virtual void rebuild() = 0;
  /// The rows that this takes for each cell.
  virtual double algebraic_rows_per_cell() const = 0;
};

/// The two-point coefficients of the sides of a rank's cells and of those that adjoin them, on the device.
class CellSides {
 public:
  CellSides(Device& device, const LeafTopology& topology)
      : device_(device),
        shape_(topology.shape()),
        rows_(topology.rows().owned()),
        sides_(device, topology.map().size(), shape_.sides()),
        halo_(device, topology.map(), shape_.sides()) {}

  template <class T>
  FieldView<const Real> gather(View<T> two_point) {
    const SidesOfCells<T> kernel{shape_, two_point, sides_.view()};
    launch(device_, {0, rows_}, kernel);
    halo_.overlap(sides_.view(), {}, {}, kernel, [] {});
    return sides_.view();
  }

 private:
  Device& device_;
  LeafShape shape_;
  Index rows_;
  Field<Real> sides_;
  Halo<Real> halo_;
};

/// Sums the entries of an assembled matrix anew.
class MatrixTerms {
 public:
  MatrixTerms(Device& device, const Ragged<MatrixTerm>& terms)
      : device_(device), start_(device, terms.start), terms_(device, terms.values), values_(device, terms.size()) {}

  View<const Real> sum(FieldView<const Real> sides);

 private:
  Device& device_;
  Array<Offset> start_;
  Array<MatrixTerm> terms_;
  Array<Real> values_;
};

/// Any but BlockMG, on a matrix with a row for each cell. The topology must outlive it.
std::unique_ptr<VariablePreconditioner> make_variable_algebraic(Device& device, const LeafTopology& topology,
                                                                const BlockSystem& system,
                                                                const SolverSettings& settings);

}  // namespace eddyline::blocks
