#pragma once

#include <array>
#include <map>
#include <optional>

#include "drivers/solver_api/team.hpp"
#include "kernels/solvers/sequence_solver.hpp"

namespace eddyline {

/// What stands behind an `eddyline_solver`: the ranks of each group hand their arrays to their leader, and the leaders
/// solve. Calls that change it are collective, and throw a `SolverError` on all ranks.
class TeamSolver {
 public:
  explicit TeamSolver(const eddyline_options& options);

  bool is_talkative() const { return is_talkative_; }
  /// For checks of what a rank was given. See `Team::agree`.
  void agree(const std::function<void()>& action) const { team_.agree(action); }

  void set(const eddyline_csr& matrix);
  void set(const eddyline_ldu& matrix);
  void update(const Real* values);
  void update(const Real* diagonal, const Real* upper, const Real* coupling);

  eddyline_stop default_stop() const;
  SolverResult solve(const Real* b, const eddyline_stop& stop, Real* x);
  void dump(const Real* b, const eddyline_stop& stop, const Real* x, const char* folder);

  void* allocate(std::size_t bytes);
  void free(void* memory) { lent_.erase(memory); }

 private:
  enum class Format { none, csr, ldu };

  /// The arrays in which a rank gives its values: one for CSR, three for LDU.
  using ValueArrays = std::array<const Real*, 3>;
  struct Shape {
    Index rows = 0;
    std::array<Index, 3> values{};

    Offset value_count() const { return Offset{values[0]} + values[1] + values[2]; }
  };

  /// What a leader holds for a matrix.
  struct Held {
    SequenceSolver solver;
    Array<Real> b, x;
    Array<Real> staging;  ///< Pinned, for the followers' arrays.
  };

  /// Drops the matrix, and returns where each rank's rows of the next will begin.
  std::vector<GlobalIndex> begin_matrix(Index rows);
  /// For patterns on the host, which the ranks of a group hand to their leader.
  void hold_merged(Format format, CsrMatrix pattern);
  void hold(Format format, const std::function<SellMatrix<Real>()>& make_pattern);
  void take_values(Format format, const ValueArrays& arrays);
  void take_vectors(const Real* b, const eddyline_stop& stop, const Real* x);
  void gather(const Real* own, View<Real> merged);
  void scatter(View<const Real> merged, Real* own);
  /// Lets the leaders work, and drops the matrix if one runs out of memory.
  void on_leaders(const std::function<void()>& action);

  Team team_;
  bool is_talkative_;
  SolverSettings settings_;
  std::unique_ptr<Device> device_;
  std::map<void*, Array<std::byte>> lent_;
  Format format_ = Format::none;
  bool has_values_ = false;
  std::vector<Shape> shapes_;  ///< Of all ranks.
  std::optional<Held> held_;
};

}  // namespace eddyline
