/// Tpetra, Belos and MueLu as their own examples use them, on the host. C++17. Every call is collective.
#pragma once

#include <memory>
#include <vector>

#include "kernels/krylov/linear_system.hpp"
#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// Tpetra's SpMV, AXPY and DOT, on several pairs of vectors x and y.
class TpetraKernels {
 public:
  /// Each pair starts with the given values.
  TpetraKernels(int fortran_communicator, const CsrMatrix& matrix, const std::vector<Real>& x,
                const std::vector<Real>& y, int pairs);
  ~TpetraKernels();

  void multiply(int pair);      ///< y = A x
  void axpy(Real a, int pair);  ///< y += a x
  Real dot(int pair) const;
  std::vector<Real> y(int pair) const;

 private:
  struct Operands;
  std::unique_ptr<Operands> operands_;
};

/// What a solver's benchmark measures on one rank.
struct TimedSolve {
  int iterations = 0;
  double seconds_setup = 0;
  double seconds_solve = 0;
  std::vector<Real> x;
};

/// Belos CG on Tpetra's vectors, with MueLu's own cycle from the same list as ours. It starts from zero and ends at a
/// residual of `tolerance` times b.
TimedSolve solve_with_trilinos(int fortran_communicator, const LinearSystem& system, const SolverSettings& settings,
                               const std::vector<Real>& b, Real tolerance);

}  // namespace eddyline
