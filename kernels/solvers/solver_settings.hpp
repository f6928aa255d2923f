/// The choice of Krylov method and preconditioner, as a Teuchos XML file gives it.
#pragma once

#include <optional>
#include <string>

namespace eddyline {

enum class KrylovMethod { cg, gmres };
enum class PreconditionerType { none, jacobi, muelu };

/// The defaults are the fastest that we know: CG with smoothed aggregation.
struct SolverSettings {
  std::string file;  ///< Where the settings came from, for messages; empty for the defaults.
  KrylovMethod method = KrylovMethod::cg;
  std::optional<double> tolerance;  ///< The file's "Convergence Tolerance".
  int max_iterations = 2000;
  int restart_length = 30;  ///< Of GMRES.
  PreconditionerType preconditioner = PreconditionerType::muelu;
  std::string muelu_list;  ///< The file's MueLu list, as XML; empty for our tuned one.
};

/// Reads a Stratimikos list or a bare MueLu list. Throws `InputError`; logs every valid option that has no effect.
SolverSettings read_solver_settings(const std::string& file);

/// Such as "Belos CG with MueLu".
std::string describe(const SolverSettings& settings);

}  // namespace eddyline
